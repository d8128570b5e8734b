// C# 15's unions and closed hierarchies.
using System;
using System.Reflection;
using System.Runtime.CompilerServices;

foreach (Answer answer in new Answer[] { 42, "many", new Circle(2), default })
    Console.WriteLine(answer switch { int number => $"number {number}", string text => $"text {text}", Shape shape => $"area {Area(shape)}", null => "nothing" });

Console.WriteLine($"{Unsafe.SizeOf<Answer>()} {((IUnion)(Answer)7).Value} {typeof(Answer).IsDefined(typeof(UnionAttribute))}");
long before = GC.GetAllocatedBytesForCurrentThread();
Kept.Answer = 5;
Console.WriteLine($"a number in a union takes {GC.GetAllocatedBytesForCurrentThread() - before} bytes");
Console.WriteLine($"{typeof(Shape).IsAbstract} {string.Join(' ', typeof(Shape).GetCustomAttribute<IsClosedTypeAttribute>().DerivedTypes)}");

static int Area(Shape shape) => shape switch { Circle circle => 3 * circle.Radius * circle.Radius, Square square => square.Side * square.Side };

union Answer(int, string, Shape);

closed record Shape;
record Circle(int Radius) : Shape;
record Square(int Side) : Shape;

static class Kept
{
    public static Answer Answer;
}
