// Heaps that should cost in proportion to what is live.
//
//     heap.dll live MEGABYTES      builds that much, then replaces it twice over
//     heap.dll pins ROUNDS         allocates under a deep stack and among pins, and prints the largest heap in MB
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

sealed class Cell(Cell next)
{
    public const int Size = 32;
    public readonly Cell Next = next;
    public long Value = 1;
}

static class Program
{
    const int ChainLength = 32;
    static Cell litter;

    static Cell Chain()
    {
        Cell chain = null;
        for (int count = 0; count < ChainLength; count++)
            chain = new Cell(chain);
        return chain;
    }

    static long Live(int megabytes)
    {
        var chains = new Cell[megabytes * ((1 << 20) / Cell.Size / ChainLength)];
        var random = new Random(1);
        for (int index = 0; index < 3 * chains.Length; index++)
            chains[index < chains.Length ? index : random.Next(chains.Length)] = Chain();
        long bytes = 0;
        foreach (Cell chain in chains)
            for (Cell cell = chain; cell != null; cell = cell.Next)
                bytes += cell.Value * Cell.Size;
        return bytes >> 20;
    }

    // Each frame holds an object from another part of the nursery.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Deep(int depth)
    {
        Cell held = new(null);
        for (int count = 0; count < 8; count++)
            litter = Chain();
        return (depth == 0 ? 0 : Deep(depth - 1)) + held.Value;
    }

    static long Pins(int rounds)
    {
        var pins = new GCHandle[2000];
        long largest = 0;
        for (int index = 0; index < rounds * pins.Length; index++)
        {
            ref GCHandle pin = ref pins[index % pins.Length];
            if (pin.IsAllocated)
                pin.Free();
            pin = GCHandle.Alloc(new byte[16], GCHandleType.Pinned);
            Deep(index % pins.Length == 0 ? 10000 : 0);
            if (index % 100 == 0)
                largest = Math.Max(largest, GC.GetGCMemoryInfo().TotalCommittedBytes);
        }
        return largest >> 20;
    }

    static void Main(string[] arguments) => Console.WriteLine(arguments[0] == "live" ? Live(int.Parse(arguments[1])) : Pins(int.Parse(arguments[1])));
}
