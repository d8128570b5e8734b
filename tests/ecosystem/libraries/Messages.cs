using Google.Protobuf;
using Google.Protobuf.Reflection;
using Google.Protobuf.WellKnownTypes;

// The library's own generated messages stand in for those of protoc.
static class Messages
{
    static Value ToValue(Order order) => Value.ForStruct(new Struct
    {
        Fields =
        {
            ["customer"] = Value.ForString(order.Customer),
            ["placed"] = Value.ForString(Timestamp.FromDateTime(order.Placed).ToString()),
            ["discount"] = order.Discount is { } discount ? Value.ForNumber(discount) : Value.ForNull(),
            ["quantities"] = Value.ForList([.. order.Lines.Select(line => Value.ForNumber(line.Quantity))]),
        },
    });

    public static void Run()
    {
        var list = new ListValue { Values = { Sample.Orders(10_000).Select(ToValue) } };
        byte[] bytes = list.ToByteArray();
        Sample.Print(Convert.ToBase64String(bytes));
        string json = new JsonFormatter(new(true, TypeRegistry.FromMessages(ListValue.Descriptor))).Format(Any.Pack(list));
        Sample.Print(json);
        Console.WriteLine(ListValue.Parser.ParseFrom(bytes).Equals(JsonParser.Default.Parse<ListValue>(list.ToString())));

        var schema = FileDescriptorProto.Parser.ParseFrom(DescriptorReflection.Descriptor.SerializedData);
        foreach (var field in FileDescriptorProto.Descriptor.Fields.InFieldNumberOrder())
            Console.WriteLine($"{field.Name} {field.FieldType} {field.Accessor.GetValue(schema)?.ToString()?.Length}");
        Sample.PrintFailure<InvalidProtocolBufferException>(() => ListValue.Parser.ParseFrom(bytes[..100]));
    }
}
