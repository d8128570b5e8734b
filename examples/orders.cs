// A week of a shop's orders, priced and added up by region. docs/profile.md finds and removes most of its garbage.
var prices = new Dictionary<Size, decimal>();
for (int width = 10; width <= 50; width += 10)
    for (int height = 10; height <= 50; height += 10)
        prices[new Size(width, height)] = width * height / 20m;

List<string> orders = Orders.Invent(200_000);
foreach (var (region, total) in Orders.TotalByRegion(orders, prices).OrderBy(pair => pair.Key))
    Console.WriteLine($"{region,-6}{total,14:F2}");

struct Size(int width, int height)
{
    public readonly int Width = width, Height = height;
}

static class Orders
{
    static readonly string[] Regions = ["North", "East", "South", "West"];

    // Each order reads "region,width,height".
    public static List<string> Invent(int count)
    {
        var random = new Random(7);
        var orders = new List<string>(count);
        for (int i = 0; i < count; i++)
            orders.Add($"{Regions[random.Next(4)]},{random.Next(1, 6) * 10},{random.Next(1, 6) * 10}");
        return orders;
    }

    public static Dictionary<string, decimal> TotalByRegion(List<string> orders, Dictionary<Size, decimal> prices)
    {
        var totals = Regions.ToDictionary(region => region, _ => 0m);
        foreach (string order in orders)
        {
            string[] fields = order.Split(',');
            var size = new Size(int.Parse(fields[1]), int.Parse(fields[2]));
            totals[fields[0]] += PriceOf(size, prices);
        }
        return totals;
    }

    static decimal PriceOf(Size size, Dictionary<Size, decimal> prices)
    {
        return prices.TryGetValue(size, out decimal price) ? price : 0;
    }
}
