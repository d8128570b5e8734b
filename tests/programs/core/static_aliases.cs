// A static field that a loop reads, and also changes by another way than its name.
using System;
using System.Runtime.CompilerServices;
using System.Threading;

struct Pair
{
    public int First, Second;
}

static unsafe class Program
{
    static int limit;
    static long total;
    static int[] cells;
    static Pair pair;
    [ThreadStatic] static int own;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Turns(ref int changed)
    {
        (limit, own, pair.Second) = (40, 40, 40);
        int turns = 0;
        for (; turns < limit && turns < own && turns < pair.Second; turns++)
            changed -= 3;
        return turns;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Sum(Span<byte> bytes, long* word)
    {
        long sum = total = 0;
        for (int i = 0; i < bytes.Length; i++)
        {
            bytes[i] = 1;
            sum += total;
            *word += 2;
            sum += total;
        }
        return sum;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Swap(Span<int[]> place, int[] other)
    {
        cells = [1, 2, 3, 4];
        int sum = 0;
        for (int i = 0; i < cells.Length; i++)
        {
            sum += cells[i];
            place[0] = other;
        }
        return sum;
    }

    static int Count()
    {
        int sum = limit = 0;
        for (int i = 0; i < 10; i++)
            sum += Interlocked.Increment(ref limit) * limit;
        return sum;
    }

    static void Main()
    {
        int local = 0;
        Console.WriteLine($"{Turns(ref limit)} {Turns(ref own)} {Turns(ref pair.Second)} {Turns(ref local)}");
        fixed (long* word = &total)
            Console.WriteLine(Sum(new Span<byte>(word, sizeof(long)), word));
        Console.WriteLine($"{Swap(new Span<int[]>(ref cells), [10, 20])} {Count()}");
    }
}
