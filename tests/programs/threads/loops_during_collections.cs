// Loops keep references, byrefs and vectors in registers, store and allocate, while another thread keeps collecting.
using System;
using System.Runtime.CompilerServices;
using System.Threading;

sealed class Node
{
    public Node Next;
    public long Value;
}

static class Program
{
    static volatile bool isDone;
    static int collections;
    static readonly Node[] Old = new Node[512];

    [MethodImpl(MethodImplOptions.NoInlining)]
    static double[][] NewRows()
    {
        double[][] rows = [new double[2000], new double[2000]];
        Array.Fill(rows[1], 0.5);
        return rows;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static Node NewChain()
    {
        Node head = null;
        for (int i = 1; i <= 500; i++)
            head = new Node { Next = head, Value = i };
        return head;
    }

    static bool AddsRows(double[][] rows, double factor)
    {
        for (int round = 0; round < 20; round++)
            for (int i = 1; i < 1999; i++)
                rows[0][i] += factor * rows[1][i - 1];
        return rows[0][1] == 10 * factor && rows[0][1998] == 10 * factor;
    }

    // Only the byref keeps the array alive.
    static bool WalksBackwards(Span<double> cells)
    {
        double sum = 0;
        for (int round = 0; round < 10; round++)
            for (int i = cells.Length - 1; i >= 0; i--)
                sum += cells[i];
        return sum == 5.0 * cells.Length;
    }

    // Nothing but the old array is left to refer to the young nodes.
    static void MovesChain(Node node)
    {
        for (int i = 0; node != null; i++)
        {
            Old[i] = node;
            (node, Old[i].Next) = (node.Next, null);
        }
    }

    static bool AllocatesAroundLoop(Node chain)
    {
        var before = new Node { Value = 1 };
        long sum = 0;
        for (int round = 0; round < 20; round++)
            for (Node node = chain; node != null; node = node.Next)
                sum += node.Value;
        Old[511] = new Node { Next = before, Value = sum };
        return Old[511].Next.Value + Old[511].Value == 1 + 20 * 125250;
    }

    static bool HoldsChain()
    {
        for (int i = 0; i < 500; i++)
            if (Old[i].Value != 500 - i)
                return false;
        return true;
    }

    static void Main()
    {
        var collector = new Thread(() =>
        {
            while (!isDone)
            {
                GC.Collect(Interlocked.Increment(ref collections) % 50 == 0 ? 2 : 0);
                NewChain();
            }
        });
        collector.Start();
        int[] failures = new int[4];
        for (int round = 0; round < 300 || Volatile.Read(ref collections) < 300; round++)
        {
            MovesChain(NewChain());
            failures[0] += AddsRows(NewRows(), round) ? 0 : 1;
            failures[1] += WalksBackwards(NewRows()[1].AsSpan(100)) ? 0 : 1;
            failures[2] += AllocatesAroundLoop(NewChain()) ? 0 : 1;
            failures[3] += HoldsChain() ? 0 : 1;
        }
        isDone = true;
        collector.Join();
        Console.WriteLine(string.Join(" ", failures));
    }
}
