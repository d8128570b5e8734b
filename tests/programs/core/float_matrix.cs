// Checks floating-point arithmetic, rounding and branches on zeros, infinities, NaN and ties, bit for bit.
using System;
using System.Numerics;

class Program
{
    static long hash;

    static void Add<T>(T value) where T : IFloatingPointIeee754<T> =>
        hash = hash * 1000003 + (T.IsNaN(value) ? 1 : BitConverter.DoubleToInt64Bits(double.CreateTruncating(value)) % 1000000007);

    static void Test<T>() where T : IFloatingPointIeee754<T>
    {
        double[] values = [0, -0.0, 0.5, -0.5, 2.5, -3.5, 0.1, 0.49999999999999994, 16777217, 4503599627370497, 1e38, 1e-45,
            double.Epsilon, double.PositiveInfinity, double.NegativeInfinity, double.NaN];
        hash = 0;
        foreach (double first in values)
        {
            T a = T.CreateTruncating(first);
            Add(-a); Add(T.Abs(a)); Add(T.Sqrt(a)); Add(T.Floor(a)); Add(T.Ceiling(a)); Add(T.Truncate(a)); Add(T.Round(a));
            Add(T.Round(a, MidpointRounding.AwayFromZero)); Add(T.BitIncrement(a));
            Add(a + T.Zero); Add(a * T.Zero); Add(T.Zero - a); Add(a - a);
            foreach (double second in values)
            {
                T b = T.CreateTruncating(second);
                Add(a + b); Add(a - b); Add(a * b); Add(a / b); Add(a % b); Add(a * b + a);
                Add(T.Min(a, b)); Add(T.Max(a, b)); Add(T.MinNumber(a, b)); Add(T.MaxMagnitude(a, b));
                Add(T.FusedMultiplyAdd(a, b, a)); Add(T.IsNaN(b) ? a : T.CopySign(a, b));
            }
        }
        Console.WriteLine($"{typeof(T).Name}: {hash:x}");
    }

    static int Bit(bool value) => value ? 1 : 0;

    static string Compare(double a, float b)
    {
        int branches = 0;
        if (a < b) branches |= 1;
        if (a <= b) branches |= 2;
        if (a > b) branches |= 4;
        if (a >= b) branches |= 8;
        if (a == b) branches |= 16;
        if (a != b) branches |= 32;
        if (!((float)a < b)) branches |= 64;
        if (!((float)a <= b)) branches |= 128;
        if (!((float)a > b)) branches |= 256;
        if (!((float)a >= b)) branches |= 512;
        return $"{branches:x} {Bit(a < b)}{Bit(a <= b)}{Bit(a > b)}{Bit(a >= b)}{Bit(a == b)}{Bit(a != b)} {a.CompareTo(b)}";
    }

    static void Main()
    {
        Test<float>(); Test<double>(); Test<Half>();
        foreach (var (a, b) in ((double, float)[])[(1, 2), (2, 1), (0, -0f), (0.1, 0.1f), (double.NaN, 1), (1, float.NaN)])
            Console.WriteLine($"{a} and {b}: {Compare(a, b)}");

        float sum = 16777216, step = 1;
        Console.WriteLine($"each step rounds to single: {sum + step + step:R} {sum + (step + step):R} {(double)sum + step:R}");
        Console.WriteLine($"either width meets at a join: {(step > 0 ? 0.1f : 0.1):R} {(step < 0 ? 0.1f : 0.1):R}");
        int payload = 0x7FA00001;
        Console.WriteLine($"a signalling NaN survives a move: {BitConverter.SingleToInt32Bits(BitConverter.Int32BitsToSingle(payload)):x}");
    }
}
