// Checks GC.GetGeneration, collection counts, and which collection frees an object of each generation.
using System;
using System.Runtime.CompilerServices;

static class Program
{
    static object held;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static WeakReference Hold() => new WeakReference(held = new object());

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int GenerationOfHeld() => GC.GetGeneration(held);

    static void Main()
    {
        var local = new object();
        for (int round = 0; round < 4; round++)
        {
            Console.WriteLine($"after {round} full collections: {GC.GetGeneration(local)}");
            GC.Collect();
        }

        WeakReference probe = Hold();
        GC.Collect(0);
        GC.Collect(0);
        Console.WriteLine($"after two of generation 0: {GenerationOfHeld()}");
        held = null;
        GC.Collect(0);
        Console.WriteLine($"generation 0 leaves it: {probe.IsAlive}");
        GC.Collect(1);
        Console.WriteLine($"generation 1 frees it: {!probe.IsAlive}");

        for (int generation = 0; generation <= GC.MaxGeneration; generation++)
        {
            int young = GC.CollectionCount(0), middle = GC.CollectionCount(1), old = GC.CollectionCount(2);
            GC.Collect(generation);
            Console.WriteLine($"Collect({generation}) counts as {GC.CollectionCount(0) - young} "
                + $"{GC.CollectionCount(1) - middle} {GC.CollectionCount(2) - old}");
        }
        Console.WriteLine($"count of no generation: {GC.CollectionCount(3)}");
        Console.WriteLine($"84,999 and 85,000 bytes: {GC.GetGeneration(new byte[84975])} {GC.GetGeneration(new byte[84976])}");
        Console.WriteLine($"pinned array: {GC.GetGeneration(GC.AllocateArray<byte>(1, pinned: true))}");
        Console.WriteLine($"literal and type: {GC.GetGeneration("text")} {GC.GetGeneration(typeof(Program))}");
    }
}
