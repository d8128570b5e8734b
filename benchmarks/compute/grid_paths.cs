// Stresses a binary heap of structs, a dynamic-programming table and a cellular automaton on flat and jagged arrays.
using System;
using System.Collections.Generic;
using System.Globalization;

static class Program
{
    const int Size = 160;

    static int ShortestPath(byte[] costs)
    {
        var best = new int[costs.Length];
        Array.Fill(best, int.MaxValue);
        var frontier = new PriorityQueue<(int X, int Y), int>();
        frontier.Enqueue((0, 0), best[0] = 0);
        ReadOnlySpan<(int, int)> steps = [(1, 0), (0, 1), (-1, 0), (0, -1)];
        while (frontier.TryDequeue(out var at, out int distance))
        {
            foreach (var (dx, dy) in steps)
            {
                int x = at.X + dx, y = at.Y + dy;
                if ((uint)x < Size && (uint)y < Size && distance + costs[y * Size + x] < best[y * Size + x])
                    frontier.Enqueue((x, y), best[y * Size + x] = distance + costs[y * Size + x]);
            }
        }
        return best[^1];
    }

    static int EditDistance(ReadOnlySpan<byte> a, ReadOnlySpan<byte> b)
    {
        int[] previous = new int[b.Length + 1], current = new int[b.Length + 1];
        for (int j = 0; j <= b.Length; j++)
            previous[j] = j;
        for (int i = 1; i <= a.Length; i++)
        {
            current[0] = i;
            for (int j = 1; j <= b.Length; j++)
                current[j] = Math.Min(Math.Min(previous[j], current[j - 1]) + 1, previous[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1));
            (previous, current) = (current, previous);
        }
        return previous[b.Length];
    }

    static int Life(byte[] costs)
    {
        byte[][] cells = new byte[Size][], next = new byte[Size][];
        for (int y = 0; y < Size; y++)
        {
            next[y] = new byte[Size];
            cells[y] = Array.ConvertAll(costs[(y * Size)..((y + 1) * Size)], cost => (byte)(cost & 1));
        }
        int alive = 0;
        for (int generation = 0; generation < 20; generation++)
        {
            for (int y = 1; y < Size - 1; y++)
            {
                byte[] above = cells[y - 1], row = cells[y], below = cells[y + 1];
                for (int x = 1; x < Size - 1; x++)
                {
                    int around = above[x - 1] + above[x] + above[x + 1] + row[x - 1] + row[x + 1] + below[x - 1] + below[x] + below[x + 1];
                    alive += next[y][x] = (byte)(around == 3 || (around == 2 && row[x] == 1) ? 1 : 0);
                }
            }
            (cells, next) = (next, cells);
        }
        return alive;
    }

    static void Main(string[] args)
    {
        double scale = args.Length > 0 ? double.Parse(args[0], CultureInfo.InvariantCulture) : 1;
        var random = new Random(9);
        var costs = new byte[Size * Size];
        long checksum = 0;
        for (int round = 0; round < Math.Max(1, 220 * scale); round++)
        {
            for (int i = 0; i < costs.Length; i++)
                costs[i] = (byte)(1 + random.Next(9));
            checksum = checksum * 31 + ShortestPath(costs) + EditDistance(costs.AsSpan(0, 1000), costs.AsSpan(1000, 1000)) + Life(costs);
        }
        Console.WriteLine("checksum " + checksum);
    }
}
