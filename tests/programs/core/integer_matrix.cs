// Checks every integer operator on pairs of edge values of every integer type, and with constant operands.
using System;
using System.Numerics;
using System.Runtime.CompilerServices;

class Program
{
    static long hash;

    static void Add<T>(T value) where T : IBinaryInteger<T> =>
        hash = (hash * 1000003 + long.CreateTruncating(value)) * 31 + long.CreateTruncating(value >> 33 >> 31);

    static void Add(bool value) => Add(value ? 1 : 0);

    static void Test<T>() where T : IBinaryInteger<T>, IMinMaxValue<T>
    {
        T two = T.One + T.One, root = T.One << Unsafe.SizeOf<T>() * 4;
        T[] values = [T.Zero, T.One, -T.One, root - T.One, -root, T.MaxValue / two + T.One, T.MaxValue, T.MinValue];
        hash = 0;
        foreach (T a in values)
        {
            Add(-a); Add(~a); Add(T.PopCount(a)); Add(T.LeadingZeroCount(a)); Add(T.TrailingZeroCount(a));
            foreach (int count in (int[])[0, 1, 7, 31, 32, 63, 64, -1])
            {
                Add(a << count); Add(a >> count); Add(a >>> count); Add(T.RotateLeft(a, count));
            }
            foreach (T b in values)
            {
                Add(a + b); Add(a - b); Add(a * b); Add(a & b); Add(a | b); Add(a ^ b); Add(T.Max(a, b));
                Add(a < b); Add(a <= b); Add(a > b); Add(a >= b); Add(a == b);
                if (b != T.Zero && (b != -T.One || a != T.MinValue)) { Add(a / b); Add(a % b); }
            }
        }
        Console.WriteLine($"{typeof(T).Name}: {hash:x}");
    }

    static void TestChecked<T>() where T : IBinaryInteger<T>, IMinMaxValue<T>
    {
        T root = T.One << Unsafe.SizeOf<T>() * 4;
        (T, T)[] pairs = [(T.MaxValue, T.One), (T.MinValue, T.One), (T.MinValue, -T.One), (root, root >> 1),
            (-root, root >> 1), (root - T.One, root + T.One), (T.Zero, T.MinValue)];
        Console.Write($"checked {typeof(T).Name}:");
        foreach (var (a, b) in pairs)
            for (int operation = 0; operation < 3; operation++)
                try { Console.Write($" {checked(operation == 0 ? a + b : operation == 1 ? a - b : a * b)}"); }
                catch (OverflowException) { Console.Write(" !"); }
        Console.WriteLine();
    }

    static void ByConstants(long wide)
    {
        int a = (int)wide;
        uint u = (uint)wide;
        ulong w = (ulong)wide;
        Add(a / 1); Add(a / 2); Add(a / -2); Add(a / 7); Add(a % 8); Add(a % -8); Add(a / int.MinValue); Add(a % int.MinValue);
        Add(u / 16); Add(u % 16); Add(u / 0x80000000); Add(u % 0xFFFFFFFF); Add(u / 0xFFFFFFFF); Add(u > 0x80000000);
        Add(wide / 4); Add(wide % 0x100000000); Add(wide / long.MinValue); Add(wide + 0x80000000); Add(wide & 0xFFFFFFFF);
        Add(w / 10); Add(w % (1UL << 63)); Add(w / ulong.MaxValue); Add(w < 0xFFFFFFFF); Add(w * 0x100000001);
        Add(100 - a); Add(1 << a); Add(-1L >>> a); Add(a == 0 ? 0 : 1000 / a); Add(0 < u); Add(a * -1);
        Add(Math.BigMul(w, w + 1, out ulong low)); Add(low); Add(Math.BigMul(wide, -3, out _)); Add(Math.BigMul(a, a));
        Add(BitOperations.Log2(w)); Add(BitOperations.Log2(u)); Add(BitOperations.RoundUpToPowerOf2(u));
        Add(System.Buffers.Binary.BinaryPrimitives.ReverseEndianness((short)a));
        Add(System.Buffers.Binary.BinaryPrimitives.ReverseEndianness(a));
        Add(System.Buffers.Binary.BinaryPrimitives.ReverseEndianness(w));
    }

    static void Main()
    {
        Test<sbyte>(); Test<ushort>(); Test<int>(); Test<uint>(); Test<long>(); Test<ulong>(); Test<nint>(); Test<Int128>();
        TestChecked<short>(); TestChecked<int>(); TestChecked<uint>(); TestChecked<long>(); TestChecked<ulong>();
        foreach (long value in (long[])[0, 1, -1, -9, int.MaxValue, int.MinValue, uint.MaxValue, long.MinValue, long.MaxValue])
        {
            hash = 0;
            ByConstants(value);
            Console.WriteLine($"{value} by constants: {hash:x}");
        }
    }
}
