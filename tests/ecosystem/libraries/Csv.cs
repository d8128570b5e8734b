using System.Globalization;
using CsvHelper;

[CsvRecord]
public partial record Sale(int Id, [property: CsvColumn("Kunde")] string Customer,
    [property: CsvFormat("yyyy-MM-dd HH:mm")] DateTime Placed, Status Status, double? Discount);

static class Csv
{
    public static void Run()
    {
        var german = new CultureInfo("de-DE");
        var text = new StringWriter();
        using (var writer = CsvWriter.Create(text, new() { Separator = ';', FormatProvider = german }))
            writer.WriteRecords(Sample.Orders(20_000).Select(order =>
                new Sale(order.Id, order.Customer, order.Placed, order.Status, order.Discount)));
        Sample.Print(text.ToString());

        var options = new CsvReaderOptions { Separator = ';', FormatProvider = german };
        using var typed = CsvReader.FromText(text.ToString(), options);
        Console.WriteLine(typed.GetRecords<Sale>().Where(sale => sale.Status == Status.Paid).Sum(sale => sale.Discount));
        using var untyped = CsvReader.FromText(text.ToString(), options);
        Console.WriteLine(untyped.GetRecords<dynamic>().Count(row => row.Kunde.Length > 8));
        using var broken = CsvReader.FromText("Id;Kunde;Placed;Status;Discount\nmany;a;2020-01-01 00:00;Paid;", options);
        Sample.PrintFailure<FormatException>(() => _ = broken.GetRecords<Sale>().ToList());
    }
}
