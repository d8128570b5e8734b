// Stresses integer tables with data-dependent indices: a heap sort, a Fenwick tree, an edit distance and a CRC.
using System;
using System.Globalization;

sealed class PrefixSums(int count)
{
    readonly long[] tree = new long[count + 1];

    public void Add(int index, long amount)
    {
        for (index++; index < tree.Length; index += index & -index)
            tree[index] += amount;
    }

    public long Before(int index)
    {
        long sum = 0;
        for (; index > 0; index -= index & -index)
            sum += tree[index];
        return sum;
    }
}

static class Program
{
    static void Sink(int[] heap, int parent, int count)
    {
        for (int child; (child = 2 * parent + 1) < count; parent = child)
        {
            if (child + 1 < count && heap[child + 1] > heap[child])
                child++;
            if (heap[parent] >= heap[child])
                return;
            (heap[parent], heap[child]) = (heap[child], heap[parent]);
        }
    }

    static void HeapSort(int[] items)
    {
        for (int i = items.Length / 2; i >= 0; i--)
            Sink(items, i, items.Length);
        for (int count = items.Length - 1; count > 0; count--)
        {
            (items[0], items[count]) = (items[count], items[0]);
            Sink(items, 0, count);
        }
    }

    static int EditDistance(ReadOnlySpan<int> first, ReadOnlySpan<int> second)
    {
        int[] above = new int[second.Length + 1], row = new int[second.Length + 1];
        for (int j = 0; j <= second.Length; j++)
            above[j] = j;
        for (int i = 1; i <= first.Length; i++)
        {
            row[0] = i;
            for (int j = 1; j <= second.Length; j++)
            {
                int change = first[i - 1] % 4 == second[j - 1] % 4 ? 0 : 1;
                row[j] = Math.Min(Math.Min(row[j - 1], above[j]) + 1, above[j - 1] + change);
            }
            (above, row) = (row, above);
        }
        return above[second.Length];
    }

    static uint[] CrcTable()
    {
        var table = new uint[256];
        for (uint i = 0; i < table.Length; i++)
        {
            table[i] = i;
            for (int bit = 0; bit < 8; bit++)
                table[i] = (table[i] & 1) != 0 ? 0xEDB88320 ^ table[i] >> 1 : table[i] >> 1;
        }
        return table;
    }

    static void Main(string[] args)
    {
        double scale = args.Length > 0 ? double.Parse(args[0], CultureInfo.InvariantCulture) : 1;
        var random = new Lcg(223);
        uint[] table = CrcTable();
        int[] items = new int[50000];
        long checksum = 0;
        for (int round = 0; round < Math.Max(1, 130 * scale); round++)
        {
            var sums = new PrefixSums(items.Length);
            uint crc = 0;
            for (int i = 0; i < items.Length; i++)
            {
                items[i] = random.Next(items.Length);
                sums.Add(items[i], i);
                checksum += sums.Before(random.Next(items.Length));
            }
            checksum += EditDistance(items.AsSpan(0, 1200), items.AsSpan(1200, 1200));
            HeapSort(items);
            foreach (int item in items)
                for (int shift = 0; shift < 32; shift += 8)
                    crc = table[(crc ^ (uint)item >> shift) & 255] ^ crc >> 8;
            checksum += crc;
        }
        Console.WriteLine("checksum " + checksum);
    }
}

sealed class Lcg
{
    ulong state;

    public Lcg(ulong seed)
    {
        state = seed;
    }

    public int Next(int bound)
    {
        state = state * 6364136223846793005UL + 1442695040888963407UL;
        return (int)(state >> 33) % bound;
    }
}
