// Checks that passing the heap's limit throws OutOfMemoryException, and that the program can go on afterwards.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;

static class Program
{
    const long Limit = 64 << 20;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Fill(int size)
    {
        var kept = new List<byte[]>(100000);
        try
        {
            while (true)
                kept.Add(new byte[size]);
        }
        catch (OutOfMemoryException)
        {
            long bytes = (long)kept.Count * size;
            kept.Clear();
            Console.WriteLine($"arrays of {size} bytes stop within the limit: {bytes > Limit / 16 && bytes <= Limit}");
        }
    }

    static void Main()
    {
        Console.WriteLine("setting the limit");
        AppContext.SetData("GCHeapHardLimit", (ulong)Limit);
        GC.RefreshMemoryLimit();
        Console.WriteLine($"available: {GC.GetGCMemoryInfo().TotalAvailableMemoryBytes}");
        Fill(1000);
        Fill(1000000);
        long total = 0;
        for (int i = 0; i < 300; i++)
            total += new byte[i % 2 == 0 ? 1000000 : 50000].Length;
        Console.WriteLine($"garbage does not count: {total}");
    }
}
