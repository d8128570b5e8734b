using System.Globalization;
using CsvHelper;
using CsvHelper.Configuration;

static class Csv
{
    sealed class OrderMap : ClassMap<Order>
    {
        public OrderMap()
        {
            AutoMap(CultureInfo.InvariantCulture);
            Map(order => order.Customer).Name("Kunde");
            Map(order => order.Placed).TypeConverterOption.Format("yyyy-MM-dd HH:mm");
        }
    }

    public static void Run()
    {
        var german = new CsvConfiguration(new CultureInfo("de-DE"));
        var text = new StringWriter();
        using (var writer = new CsvWriter(text, german))
        {
            writer.Context.RegisterClassMap<OrderMap>();
            writer.WriteRecords(Sample.Orders(20_000));
        }
        Sample.Print(text.ToString());

        using var typed = new CsvReader(new StringReader(text.ToString()), german);
        typed.Context.RegisterClassMap<OrderMap>();
        Console.WriteLine(typed.GetRecords<Order>().Where(order => order.Status == Status.Paid).Sum(order => order.Discount));
        using var untyped = new CsvReader(new StringReader(text.ToString()), german);
        Console.WriteLine(untyped.GetRecords<dynamic>().Count(row => row.Kunde.Length > 8));
        using var broken = new CsvReader(new StringReader("Product;Quantity;Price\na;many;1"), german);
        Sample.PrintFailure<CsvHelperException>(() => _ = broken.GetRecords<Line>().ToList());
    }
}
