// Counted loops whose checks are made ahead of time: each must do the same work, and throw in the same turn.
using System;
using System.Collections.Generic;

static class Program
{
    delegate void Loop(int[] cells, int from, int to, int shift);

    sealed class Holder
    {
        public int[] Cells;
        public int Limit;
    }

    static readonly int[] Edges = [int.MinValue, int.MinValue + 3, -9, -1, 0, 1, 5, 38, 39, 40, 41, int.MaxValue - 3, int.MaxValue];

    static void Rising(int[] cells, int from, int to, int shift) { for (int i = from; i < to; i++) cells[i + shift] += i; }
    static void Inclusive(int[] cells, int from, int to, int shift) { for (int i = from; i <= to; i++) cells[i - shift] = i; }
    static void Falling(int[] cells, int from, int to, int shift) { for (int i = from; i >= to; i--) cells[i + shift] ^= i; }
    static void ByThrees(int[] cells, int from, int to, int shift) { for (int i = from; i < to; i += 3) cells[shift - i]++; }
    static void DownByTwos(int[] cells, int from, int to, int shift) { for (int i = from; i > to; i -= 2) cells[~i + shift]--; }
    static void UntilEqual(int[] cells, int from, int to, int shift) { for (int i = from; i != to; i++) cells[i + shift] = 7; }
    static void Unsigned(int[] cells, int from, int to, int shift) { for (uint i = (uint)from; i < (uint)to; i++) cells[(int)i + shift] += 2; }
    static void Strided(int[] cells, int from, int to, int shift) { for (int i = from; i < Math.Min(to, from + 60L); i++) cells[i * shift + 1]++; }
    static void Wrapping(int[] cells, int from, int to, int shift) { for (int i = 0; i <= (to & 7); i++) cells[(i << 30) + (shift & 15)] += from; }
    static void Paired(int[] cells, int from, int to, int shift) { for (int i = from, j = shift; i < to; i++, j--) cells[i] = cells[j] + 1; }
    static void TestedLast(int[] cells, int from, int to, int shift) { int i = from; do cells[i + shift] = 3; while (++i < to); }
    static void Chained(int[] cells, int from, int to, int shift) { for (int i = from; i < to; i++) cells[i] += cells[i - 1] + shift; }
    static void Indirect(int[] cells, int from, int to, int shift) { for (int i = from; i < to; i++) cells[cells[i] + shift] = cells[i + 1] & 31; }
    static void Divided(int[] cells, int from, int to, int shift) { for (int i = from; i < to; i++) cells[(i + shift) / 3] += i; }
    static void Halved(int[] cells, int from, int to, int shift) { for (int i = from; i >= to; i--) cells[(i + shift) >>> 1] += i; }
    static void Bits(int[] cells, int from, int to, int shift) { for (int i = from; i < to; i++) cells[(i * 29 + shift) >> 5] &= ~(1 << i); }
    static void Widened(int[] cells, int from, int to, int shift) { for (int i = from; i < to; i++) cells[i + shift] = (int)(((long)i + (uint)i) >> 31); }

    // A step of any size and sign. The second index ends a loop whose step is zero.
    static void UpBy(int[] cells, int from, int to, int shift) { for (int i = from, j = 0; i < to; i += shift) cells[j++] += i; }
    static void DownBy(int[] cells, int from, int to, int shift) { for (int i = from, j = 0; i >= to; i += shift) cells[i] += cells[j++]; }
    static void UnsignedBy(int[] cells, int from, int to, int shift) { for (uint i = (uint)from, j = 0; i <= (uint)to; i += (uint)shift) cells[j++] ^= (int)i; }

    static void OnSpan(int[] cells, int from, int to, int shift)
    {
        Span<int> part = cells.AsSpan(3, 30);
        for (int i = from; i < to; i++)
            part[i + shift] -= i;
    }

    static void OnList(int[] cells, int from, int to, int shift)
    {
        var list = new List<int>(cells);
        for (int i = from; i < to; i++)
            cells[0] += list[i + shift];
    }

    static void OnRows(int[] cells, int from, int to, int shift)
    {
        int[][] rows = [cells, null, new int[20], cells];
        for (int i = from; i < to; i++)
        {
            cells[i]++;
            rows[shift & 3][i] += rows[shift >> 1 & 7][i + 1];
        }
    }

    static void OnGrid(int[] cells, int from, int to, int shift)
    {
        var grid = (int[,])Array.CreateInstance(typeof(int), [8, 42], [-1, -2]);
        for (int i = from; i < to; i++)
            cells[i & 31] += grid[shift, i] = grid[shift, i - 1] + 1;
    }

    // The array and the bound are fields that the loop itself changes.
    static void Swapping(int[] cells, int from, int to, int shift)
    {
        var holder = new Holder { Cells = cells, Limit = to };
        int[] shorter = new int[10];
        for (int i = from; i < holder.Limit; i++)
        {
            holder.Cells[i]++;
            ref int[] field = ref holder.Cells;
            field = i == shift ? shorter : field;
        }
    }

    static void Main()
    {
        Loop[] loops = [Rising, Inclusive, Falling, ByThrees, DownByTwos, UntilEqual, Unsigned, Strided, Wrapping, Paired,
            TestedLast, Chained, Indirect, OnSpan, OnList, OnRows, OnGrid, Swapping, Divided, Halved, Bits, Widened, UpBy, DownBy,
            UnsignedBy];
        var random = new Random(7);
        int[] cells = new int[40];
        foreach (Loop loop in loops)
        {
            long checksum = 0;
            int completed = 0;
            for (int trial = 0; trial < 150; trial++)
            {
                for (int i = 0; i < cells.Length; i++)
                    cells[i] = i;
                int Pick() => trial % 3 == 0 ? Edges[random.Next(Edges.Length)] : random.Next(-1, 42);
                int from = Pick(), to = Pick(), shift = trial % 2 == 0 ? random.Next(-2, 4) : trial % 4 == 1 ? -from : Pick();
                try
                {
                    loop(cells, from, to, shift);
                    completed++;
                }
                catch (Exception exception)
                {
                    checksum += exception.GetType().Name.Length;
                }
                foreach (int cell in cells)
                    checksum = checksum * 31 + cell;
            }
            Console.WriteLine($"{loop.Method.Name}: {completed} {checksum}");
        }
    }
}
