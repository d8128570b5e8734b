using YamlDotNet.Core;
using YamlDotNet.Serialization;
using YamlDotNet.Serialization.NamingConventions;

static class Yaml
{
    public static void Run()
    {
        var reader = new DeserializerBuilder().WithNamingConvention(HyphenatedNamingConvention.Instance).Build();
        string text = new SerializerBuilder().WithNamingConvention(HyphenatedNamingConvention.Instance).Build().Serialize(Sample.Orders(1000));
        Sample.Print(text);
        Console.WriteLine(reader.Deserialize<List<Order>>(text).Total());

        object? merged = reader.Deserialize(new MergingParser(new Parser(new StringReader("""
            base: &base {retries: 3, hosts: [a, b]}
            job:
              <<: *base
              script: |
                make
                make test
            """))));
        Console.Write(new SerializerBuilder().JsonCompatible().Build().Serialize(merged));
        Sample.PrintFailure<YamlException>(() => reader.Deserialize<Order>("id: 1\nunknown: 2"));
    }
}
