// Stresses generated code: it compiles a thousand expression trees, then runs a few of them hot.
using System;
using System.Linq.Expressions;

sealed class Parcel
{
    public int Weight { get; set; }
    public string Region { get; set; }
}

static class Program
{
    static Func<Parcel, long> CompileRule(int number)
    {
        ParameterExpression parcel = Expression.Parameter(typeof(Parcel));
        Expression weight = Expression.Property(parcel, "Weight"), region = Expression.Property(parcel, "Region");
        Expression applies = Expression.OrElse(Expression.GreaterThan(weight, Expression.Constant(number % 90)),
            Expression.Equal(region, Expression.Constant(number % 2 == 0 ? "north" : "south")));
        Expression price = Expression.Multiply(Expression.Convert(weight, typeof(long)), Expression.Constant(number + 1L));
        return Expression.Lambda<Func<Parcel, long>>(Expression.Condition(applies, price, Expression.Constant(1L)), parcel).Compile();
    }

    static void Main(string[] arguments)
    {
        int scale = arguments.Length > 0 ? int.Parse(arguments[0]) : 1;
        var rules = new Func<Parcel, long>[1000 * scale];
        var parcel = new Parcel { Region = "north" };
        long sum = 0;
        for (int i = 0; i < rules.Length; i++)
            sum += (rules[i] = CompileRule(i))(parcel);
        for (int i = 0; i < 100_000_000L * scale; i++)
        {
            parcel.Weight = i & 127;
            sum += rules[i & 7](parcel);
        }
        Console.WriteLine(sum);
    }
}
