// The parts of the class library that generate code take that path, and then allocate what they do on CoreCLR.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Linq.Expressions;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Text.Json;
using System.Text.RegularExpressions;
using System.Xml.Serialization;

public interface IGreeter { string Name { get; } string Greet<T>(T whom, ref int times); event Action Done; }
public class Logger : DispatchProxy
{
    protected override object Invoke(MethodInfo method, object[] arguments)
    {
        if (arguments.Length == 2) arguments[1] = 3;
        return $"{method.Name}({string.Join(", ", arguments)})";
    }
}
public enum State { Open, Closed }
public class Order { [XmlAttribute] public int Id { get; set; } public State State { get; set; } public List<string> Items { get; set; } = []; public double? Price { get; set; } }

class Program
{
    public static int Add(int a, int b) => a + b;

    static long Bytes(Action action)
    {
        for (int i = 0; i < 3; i++) action();
        long before = GC.GetAllocatedBytesForCurrentThread();
        action();
        return GC.GetAllocatedBytesForCurrentThread() - before;
    }

    static void Main()
    {
        Console.WriteLine($"{RuntimeFeature.IsDynamicCodeSupported} {RuntimeFeature.IsDynamicCodeCompiled}");

        Regex pattern = new(@"(?<user>\w+)@(?<host>[a-z]+(?:\.[a-z]+)*?)\.(org|net)\b", RegexOptions.Compiled | RegexOptions.IgnoreCase);
        Console.WriteLine($"{pattern.Replace("to Ada@mail.example.ORG now", "${host}:${user}")} {typeof(Regex).GetField("factory", BindingFlags.NonPublic | BindingFlags.Instance).GetValue(pattern).GetType().Name}");
        Console.WriteLine($"regex allocates {Bytes(() => pattern.IsMatch("ada@example.net"))}");

        int scale = 3;
        Expression<Func<int, int, long>> product = (a, b) => (long)a * b * scale;
        Func<int, int, long> compiled = product.Compile();
        Console.WriteLine($"{compiled(4, 5)} {compiled.Target.GetType().Name} allocates {Bytes(() => compiled(1, 2))}");
        ParameterExpression cell = Expression.Parameter(typeof(int).MakeByRefType());
        object[] cells = [1];
        Expression.Lambda(Expression.PreIncrementAssign(cell), cell).Compile().DynamicInvoke(cells);
        Console.WriteLine($"{cells[0]} {new[] { 3, 1, 2 }.AsQueryable().Where(x => x > 1).OrderBy(x => x).Select(x => new { x }).First()}");

        MethodInfo add = typeof(Program).GetMethod("Add");
        object[] operands = [1, 2];
        Console.WriteLine($"invoke allocates {Bytes(() => add.Invoke(null, operands))}");

        IGreeter greeter = DispatchProxy.Create<IGreeter, Logger>();
        int times = 1;
        greeter.Done += null;
        Console.WriteLine($"{greeter.Name} {greeter.Greet(1.5, ref times)} {times} {greeter.GetType().Assembly.IsDynamic}");

        Order order = new() { Id = 7, State = State.Closed, Items = ["tea"], Price = 2.5 };
        Console.WriteLine(JsonSerializer.Serialize(JsonSerializer.Deserialize<Order>(JsonSerializer.Serialize(order))));
        Console.WriteLine($"JSON allocates {Bytes(() => JsonSerializer.Serialize(order))}");

        XmlSerializer serializer = new(typeof(Order));
        StringWriter xml = new();
        serializer.Serialize(xml, order);
        Console.WriteLine($"{xml.ToString().Length} {((Order)serializer.Deserialize(new StringReader(xml.ToString()))).Items[0]}");
        Console.WriteLine(AppDomain.CurrentDomain.GetAssemblies().Any(assembly => assembly.GetName().Name == "Microsoft.GeneratedCode"));
    }
}
