// A null `this`, a null pointer that is read in vain, and stack memory of no size.
using System;
using System.Runtime.CompilerServices;

unsafe class Program
{
    int field = 3;

    public bool IsNull() => this == null;
    public int Read() => field;

    public int ReadOrElse()
    {
        try { return field; }
        catch (NullReferenceException) { return -1; }
    }

    [MethodImpl(MethodImplOptions.NoInlining)] static int Probe(int* place) { _ = *place; return 1; }
    [MethodImpl(MethodImplOptions.NoInlining)] static bool LiesAtNull(int count) { int* place = stackalloc int[count]; return place == null; }

    static void Show<T>(string name, Func<T> compute)
    {
        try
        {
            Console.WriteLine($"{name}: {compute()}");
        }
        catch (NullReferenceException)
        {
            Console.WriteLine($"{name}: NullReferenceException");
        }
    }

    static void CallOnNull<T>(string name)
    {
        Show($"{name}, closed", typeof(Program).GetMethod(name).CreateDelegate<Func<T>>(null));
        Show($"{name}, open", () => typeof(Program).GetMethod(name).CreateDelegate<Func<Program, T>>()(null));
    }

    static void Main()
    {
        CallOnNull<bool>(nameof(IsNull));
        CallOnNull<int>(nameof(Read));
        CallOnNull<int>(nameof(ReadOrElse));
        Show("a dropped read", () => Probe(null));
        Show("stack memory", () => (LiesAtNull(0), LiesAtNull(1)));
    }
}
