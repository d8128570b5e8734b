// What tests/embedding/host.c calls.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;
using System.Threading;

public enum Level : byte { Low, High = 200 }

public struct Point
{
    public int X, Y;
    public Point(int x, int y) => (X, Y) = (x, y);
    public void Shift(int by) => X += by;
}

public record struct Label(string Text);

public abstract class Animal
{
    public virtual string Sound() => "silence";
    public int Legs { get; set; } = 4;
}

public class Dog : Animal
{
    public override string Sound() => "woof";
}

class Faulty
{
    ~Faulty() => throw new FormatException("finalizer");
}

public class Liar : Exception
{
    public override string Message => throw new NotSupportedException();
}

public static class Unready
{
    static Unready() => throw new FormatException("class");
    public static void Touch() { }
}

public static class Guest
{
    [DllImport("__Internal")] static extern int host_twice(int number);
    [DllImport("__Internal")] static extern void host_absent();
    [DllImport("__Internal")] static extern void host_at_exit();

    public static int Add(int left, int right) => left + right;
    public static double Add(double left, float right) => left + right;
    public static uint Largest() => uint.MaxValue;
    public static sbyte Negate(sbyte number) => (sbyte)-number;
    public static Level Raise(Level level) => level + 200;
    public static bool Not(bool truth) => !truth;
    public static string Join(string left, object right) => left + "|" + right;
    public static Point Mirror(Point point) => new(point.Y, point.X);
    public static void Bump(ref int number) => number++;
    public static int? Half(int? number) => number / 2;
    public static void Name(out string name) => name = "";
    public static Span<int> Stretch() => default;
    public static Label[] Labels() => [new("a"), new("b")];
    public static int Sum(int[] numbers) => numbers.Sum();
    public static string Zeros() => "é\0\0z\0";

    public static int Twice(int number) => host_twice(number);
    public static void Absent() => host_absent();
    public static void WatchExit() => AppDomain.CurrentDomain.ProcessExit += (_, _) => { host_at_exit(); throw new FormatException("exit"); };

    public static int Parse(string text) => int.Parse(text);
    public static int Length(string text) => text.Length;
    public static void Lie() => throw new Liar();
    public static int Recurse(int depth) => Recurse(depth + 1) + 1;
    public static object Hoard(object kept) => Hoard(new object[] { kept, new byte[500] }) ?? kept;
    public static void Exit() => Environment.Exit(7);
    public static void Fail() => Environment.FailFast("no way on");

    [UnmanagedCallersOnly]
    public static double Divide(int left, int right) => left / right;

    public static void ThrowOnThread() => RunThread(() => throw new FormatException("thread"));
    public static void OverflowOnThread() => RunThread(() => Recurse(0));

    static void RunThread(ThreadStart body)
    {
        var thread = new Thread(body);
        thread.Start();
        thread.Join();
    }

    public static void ThrowInPool() => ThreadPool.QueueUserWorkItem(_ => throw new FormatException("pool"));
    public static void MakeFaulty() => new Faulty();

    public static void Collect()
    {
        GC.Collect();
        GC.WaitForPendingFinalizers();
    }

    public static int Churn(int count)
    {
        var kept = new List<object>();
        for (int index = 0; index < count; index++)
            kept.Add(index.ToString());
        return kept.Count;
    }
}
