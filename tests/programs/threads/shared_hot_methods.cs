// Methods that several threads heat at once, and hot methods that the optimising tier declines, change code safely.
using System;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;

static class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Triangle(int count)
    {
        var sum = new long[1];
        for (int i = 0; i < count; i++)
            sum[0] += i;
        return sum[0];
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Filtered(int count, int[] table)
    {
        long sum = 0;
        for (int i = 0; i < count; i++)
        {
            try
            {
                sum += table[i % 100_000];
            }
            catch (IndexOutOfRangeException) when (count > 1000)
            {
                sum += 1_000_000;
            }
        }
        return sum;
    }

    static long Work(int[] table)
    {
        long sum = 0;
        for (int round = 0; round < 100_000; round++)
        {
            sum += Triangle(round % 5) + Filtered(round % 3, table);
            if (round % 2000 == 0)
                Thread.Yield();
        }
        return sum + Triangle(3_000_000) + Filtered(3_000_000, table);
    }

    static void Main()
    {
        int[] table = Enumerable.Range(0, 99_999).ToArray();
        var sums = new long[4];
        var threads = Enumerable.Range(0, sums.Length).Select(i => new Thread(() => sums[i] = Work(table))).ToList();
        threads.ForEach(thread => thread.Start());
        threads.ForEach(thread => thread.Join());
        Console.WriteLine(string.Join(' ', sums));
    }
}
