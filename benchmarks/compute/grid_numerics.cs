// Stresses loops over rectangular and jagged arrays of doubles: heat diffusion, elimination and nearest centres.
using System;
using System.Globalization;

static class Program
{
    static double Diffuse(int size, int steps)
    {
        double[,] now = new double[size, size], next = new double[size, size];
        for (int x = 0; x < size; x++)
            now[0, x] = next[0, x] = 100;
        for (int step = 0; step < steps; step++)
        {
            for (int y = 1; y < size - 1; y++)
                for (int x = 1; x < size - 1; x++)
                    next[y, x] = 0.25 * (now[y - 1, x] + now[y + 1, x] + now[y, x - 1] + now[y, x + 1]);
            (now, next) = (next, now);
        }
        return now[5, size / 2];
    }

    static double[][] RandomRows(Lcg random, int count, int length)
    {
        var rows = new double[count][];
        for (int i = 0; i < count; i++)
        {
            rows[i] = new double[length];
            for (int j = 0; j < length; j++)
                rows[i][j] = random.Next(1000) / 1000.0;
        }
        return rows;
    }

    static double LastUnknown(double[][] rows)
    {
        int count = rows.Length;
        for (int k = 0; k < count; k++)
        {
            int pivot = k;
            for (int i = k + 1; i < count; i++)
                if (Math.Abs(rows[i][k]) > Math.Abs(rows[pivot][k]))
                    pivot = i;
            (rows[k], rows[pivot]) = (rows[pivot], rows[k]);
            for (int i = k + 1; i < count; i++)
            {
                double factor = rows[i][k] / rows[k][k];
                for (int j = k; j <= count; j++)
                    rows[i][j] -= factor * rows[k][j];
            }
        }
        return rows[count - 1][count] / rows[count - 1][count - 1];
    }

    static int Nearest(double[][] centres, double[] point)
    {
        int best = 0;
        double least = double.MaxValue;
        for (int k = 0; k < centres.Length; k++)
        {
            double distance = 0;
            for (int j = 0; j < point.Length; j++)
                distance += (point[j] - centres[k][j]) * (point[j] - centres[k][j]);
            if (distance < least)
                (least, best) = (distance, k);
        }
        return best;
    }

    static void Main(string[] args)
    {
        double scale = args.Length > 0 ? double.Parse(args[0], CultureInfo.InvariantCulture) : 1;
        var random = new Lcg(211);
        double[][] points = RandomRows(random, 20000, 12);
        long checksum = 0;
        for (int round = 0; round < Math.Max(1, 100 * scale); round++)
        {
            checksum += (long)(1000 * Diffuse(200, 80 + round % 10));
            checksum += (long)(1000 * LastUnknown(RandomRows(random, 260, 261)));
            double[][] centres = RandomRows(random, 24, 12);
            foreach (double[] point in points)
                checksum += Nearest(centres, point);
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
