using Newtonsoft.Json;
using Newtonsoft.Json.Converters;
using Newtonsoft.Json.Linq;
using Newtonsoft.Json.Serialization;

static class Json
{
    record Node([property: JsonProperty("label")] string Name, object Value)
    {
        public Node? Next { get; set; }
    }

    public static void Run()
    {
        var settings = new JsonSerializerSettings
        {
            Formatting = Formatting.Indented, Converters = { new StringEnumConverter() }, ContractResolver = new CamelCasePropertyNamesContractResolver(),
        };
        string text = JsonConvert.SerializeObject(Sample.Orders(5000), settings);
        Sample.Print(text);
        Console.WriteLine(JsonConvert.DeserializeObject<List<Order>>(text, settings)!.Total());

        var tree = JArray.Parse(text);
        Console.WriteLine(tree.SelectTokens("$[?(@.status == 'Paid')].lines[?(@.quantity > 7)].price").Sum(price => (decimal)price));
        dynamic first = tree[0];
        first.note = first.customer + "!" + (first.id + 1);
        Console.WriteLine((string)first.note);
        Sample.Print(JsonConvert.DeserializeXNode(tree[1].ToString(), "order")!.ToString());

        var typed = new JsonSerializerSettings { TypeNameHandling = TypeNameHandling.Auto, PreserveReferencesHandling = PreserveReferencesHandling.Objects };
        text = JsonConvert.SerializeObject(new Node("a", new Dictionary<Guid, int[]> { [Guid.Empty] = [1] }) { Next = new("b", 1.5) }, typed);
        Console.WriteLine($"{text}\n{JsonConvert.DeserializeObject<Node>(text, typed)}");
        Sample.PrintFailure<JsonException>(() => JsonConvert.DeserializeObject<Order>("{\"Id\": \"x\"}"));
    }
}
