// Stresses reflection as a mapper or container uses it: Invoke, properties, fields, Activator, attributes and generics.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Reflection;

[AttributeUsage(AttributeTargets.Property)]
sealed class ColumnAttribute : Attribute
{
    public ColumnAttribute(string name) { Name = name; }
    public string Name { get; }
}

sealed class Invoice
{
    public long Checksum;
    [Column("id")] public int Id { get; set; }
    [Column("customer")] public string Customer { get; set; }
    [Column("total")] public double Total { get; set; }
    [Column("due")] public DayOfWeek Due { get; set; }

    public long Weigh(int factor, string suffix) => (long)Id * factor + Customer.Length + suffix.Length;
}

static class Program
{
    static long MapBatch(int first, int count)
    {
        Type type = Type.GetType("Invoice");
        PropertyInfo[] properties = type.GetProperties();
        MethodInfo weigh = type.GetMethod("Weigh");
        FieldInfo checksum = type.GetField("Checksum");
        var batch = (IList)Activator.CreateInstance(typeof(List<>).MakeGenericType(type));
        long sum = 0;
        foreach (PropertyInfo property in properties)
            sum += property.GetCustomAttribute<ColumnAttribute>().Name.Length;
        for (int id = first; id < first + count; id++)
        {
            object[] row = { id, "customer", id * 0.5, (DayOfWeek)(id % 7) };
            object invoice = Activator.CreateInstance(type);
            for (int i = 0; i < properties.Length; i++)
                properties[i].SetValue(invoice, row[i]);
            checksum.SetValue(invoice, weigh.Invoke(invoice, new object[] { 3, "net" }));
            sum += (long)checksum.GetValue(invoice) + (int)properties[0].GetValue(invoice);
            batch.Add(invoice);
        }
        return sum + batch.Count;
    }

    static void Main(string[] arguments)
    {
        int scale = arguments.Length > 0 ? int.Parse(arguments[0]) : 1;
        long sum = 0;
        for (int batch = 0; batch < 60_000 * scale; batch++)
            sum += MapBatch(batch, 50);
        Console.WriteLine(sum);
    }
}
