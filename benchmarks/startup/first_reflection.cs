// The cost of a program's first reflection: an attribute, a method invoked three times, and a compiled expression.
using System;
using System.Linq.Expressions;
using System.Reflection;

static class Program
{
    [Obsolete("use Sum")]
    public static int Add(int left, int right) => left + right;

    static void Main()
    {
        MethodInfo add = typeof(Program).GetMethod("Add");
        Console.WriteLine(add.GetCustomAttribute<ObsoleteAttribute>().Message);
        for (int i = 0; i < 3; i++)
            Console.WriteLine(add.Invoke(null, new object[] { i, 10 }));
        Expression<Func<int, int>> twice = value => 2 * value;
        Console.WriteLine(twice.Compile()(21));
    }
}
