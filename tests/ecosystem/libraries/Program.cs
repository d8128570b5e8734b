// Does some real work with the library that the argument names. What it prints must equal what it prints on dotnet.
using System.Security.Cryptography;
using System.Text;

Action run = args[0] switch
{
    "anglesharp" => Html.Run,
    "csvhelper" => Csv.Run,
    "jint" => Script.Run,
    "markdig" => Markup.Run,
    "newtonsoft" => Json.Run,
    "protobuf" => Messages.Run,
    "sqlite" => Database.Run,
    "yamldotnet" => Yaml.Run,
    _ => throw new ArgumentException(args[0]),
};
run();

public enum Status { Open, Paid, Shipped }

public class Line
{
    public string Product { get; set; } = "";
    public int Quantity { get; set; }
    public decimal Price { get; set; }
}

public class Order
{
    public int Id { get; set; }
    public string Customer { get; set; } = "";
    public DateTime Placed { get; set; }
    public Status Status { get; set; }
    public double? Discount { get; set; }
    public List<Line> Lines { get; set; } = [];
}

static class Sample
{
    static readonly string[] Names = ["Ada", "Zoë \"Z\" O'Neil", "山田, 太郎", "line\nbreak", "<b>&</b>"];

    public static List<Order> Orders(int count)
    {
        var random = new Random(1);
        return [.. Enumerable.Range(1, count).Select(id => new Order
        {
            Id = id,
            Customer = Names[random.Next(Names.Length)],
            Placed = new DateTime(2020, 1, 1, 0, 0, 0, DateTimeKind.Utc).AddMinutes(random.Next(1_000_000)),
            Status = (Status)random.Next(3),
            Discount = id % 3 == 0 ? null : Math.Round(random.NextDouble(), 4),
            Lines = [.. Enumerable.Range(0, random.Next(1, 4)).Select(_ => new Line
            {
                Product = $"P{random.Next(50)}", Quantity = random.Next(1, 9), Price = random.Next(10_000) / 100m,
            })],
        })];
    }

    public static decimal Total(this IEnumerable<Order> orders) => orders.SelectMany(order => order.Lines).Sum(line => line.Quantity * line.Price);

    /// <summary>Prints the start of a long text, and a hash of all of it.</summary>
    public static void Print(string text) =>
        Console.WriteLine($"{text[..Math.Min(text.Length, 400)]}\n{text.Length} {Convert.ToHexString(SHA256.HashData(Encoding.UTF8.GetBytes(text)))}");

    public static void PrintFailure<T>(Action action) where T : Exception
    {
        try { action(); }
        catch (T exception) { Console.WriteLine($"{exception.GetType().Name}: {exception.Message}"); }
    }
}
