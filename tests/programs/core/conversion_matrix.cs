// Checks every numeric conversion, checked and unchecked, at the edges of every target type.
using System;

class Program
{
    static readonly string[] Targets = ["sbyte", "byte", "short", "ushort", "char", "int", "uint", "long", "ulong", "nint", "nuint"];

    static long Convert(int v, int to, bool check) => to switch
    {
        0 => check ? checked((sbyte)v) : (sbyte)v,
        1 => check ? checked((byte)v) : (byte)v,
        2 => check ? checked((short)v) : (short)v,
        3 => check ? checked((ushort)v) : (ushort)v,
        4 => check ? checked((char)v) : (char)v,
        5 => check ? checked((int)v) : (int)v,
        6 => check ? checked((uint)v) : (uint)v,
        7 => check ? checked((long)v) : (long)v,
        8 => (long)(check ? checked((ulong)v) : (ulong)v),
        9 => check ? checked((nint)v) : (nint)v,
        _ => (long)(check ? checked((nuint)v) : (nuint)v),
    };

    static long Convert(uint v, int to, bool check) => to switch
    {
        0 => check ? checked((sbyte)v) : (sbyte)v,
        1 => check ? checked((byte)v) : (byte)v,
        2 => check ? checked((short)v) : (short)v,
        3 => check ? checked((ushort)v) : (ushort)v,
        4 => check ? checked((char)v) : (char)v,
        5 => check ? checked((int)v) : (int)v,
        6 => check ? checked((uint)v) : (uint)v,
        7 => check ? checked((long)v) : (long)v,
        8 => (long)(check ? checked((ulong)v) : (ulong)v),
        9 => check ? checked((nint)v) : (nint)v,
        _ => (long)(check ? checked((nuint)v) : (nuint)v),
    };

    static long Convert(long v, int to, bool check) => to switch
    {
        0 => check ? checked((sbyte)v) : (sbyte)v,
        1 => check ? checked((byte)v) : (byte)v,
        2 => check ? checked((short)v) : (short)v,
        3 => check ? checked((ushort)v) : (ushort)v,
        4 => check ? checked((char)v) : (char)v,
        5 => check ? checked((int)v) : (int)v,
        6 => check ? checked((uint)v) : (uint)v,
        7 => check ? checked((long)v) : (long)v,
        8 => (long)(check ? checked((ulong)v) : (ulong)v),
        9 => check ? checked((nint)v) : (nint)v,
        _ => (long)(check ? checked((nuint)v) : (nuint)v),
    };

    static long Convert(ulong v, int to, bool check) => to switch
    {
        0 => check ? checked((sbyte)v) : (sbyte)v,
        1 => check ? checked((byte)v) : (byte)v,
        2 => check ? checked((short)v) : (short)v,
        3 => check ? checked((ushort)v) : (ushort)v,
        4 => check ? checked((char)v) : (char)v,
        5 => check ? checked((int)v) : (int)v,
        6 => check ? checked((uint)v) : (uint)v,
        7 => check ? checked((long)v) : (long)v,
        8 => (long)(check ? checked((ulong)v) : (ulong)v),
        9 => check ? checked((nint)v) : (nint)v,
        _ => (long)(check ? checked((nuint)v) : (nuint)v),
    };

    static long Convert(float v, int to, bool check) => to switch
    {
        0 => check ? checked((sbyte)v) : (sbyte)v,
        1 => check ? checked((byte)v) : (byte)v,
        2 => check ? checked((short)v) : (short)v,
        3 => check ? checked((ushort)v) : (ushort)v,
        4 => check ? checked((char)v) : (char)v,
        5 => check ? checked((int)v) : (int)v,
        6 => check ? checked((uint)v) : (uint)v,
        7 => check ? checked((long)v) : (long)v,
        8 => (long)(check ? checked((ulong)v) : (ulong)v),
        9 => check ? checked((nint)v) : (nint)v,
        _ => (long)(check ? checked((nuint)v) : (nuint)v),
    };

    static long Convert(double v, int to, bool check) => to switch
    {
        0 => check ? checked((sbyte)v) : (sbyte)v,
        1 => check ? checked((byte)v) : (byte)v,
        2 => check ? checked((short)v) : (short)v,
        3 => check ? checked((ushort)v) : (ushort)v,
        4 => check ? checked((char)v) : (char)v,
        5 => check ? checked((int)v) : (int)v,
        6 => check ? checked((uint)v) : (uint)v,
        7 => check ? checked((long)v) : (long)v,
        8 => (long)(check ? checked((ulong)v) : (ulong)v),
        9 => check ? checked((nint)v) : (nint)v,
        _ => (long)(check ? checked((nuint)v) : (nuint)v),
    };

    static void Test<T>(T[] values, Func<T, int, bool, long> convert)
    {
        Span<char> fits = stackalloc char[values.Length];
        for (int to = 0; to < Targets.Length; to++)
        {
            long hash = 0;
            for (int i = 0; i < values.Length; i++)
            {
                hash = hash * 1000003 + convert(values[i], to, false);
                fits[i] = '+';
                try { hash = hash * 1000003 + convert(values[i], to, true); }
                catch (OverflowException) { fits[i] = '.'; }
            }
            Console.WriteLine($"{typeof(T).Name} to {Targets[to]}: {fits} {hash:x}");
        }
    }

    static void Main()
    {
        Test<int>([0, -1, 127, 128, -128, -129, 255, 256, 32767, 32768, -32769, 65535, 65536, int.MaxValue, int.MinValue], Convert);
        Test<uint>([0, 127, 128, 255, 256, 32768, 65535, 65536, int.MaxValue, 1u << 31, uint.MaxValue - 100], Convert);
        Test<long>([-1, -128, -129, 255, 65535, int.MaxValue, 1L << 31, int.MinValue, int.MinValue - 1L, uint.MaxValue,
            1L << 32, long.MaxValue, long.MinValue], Convert);
        Test<ulong>([127, 128, 65536, int.MaxValue, 1UL << 31, uint.MaxValue, 1UL << 32, long.MaxValue, 1UL << 63,
            ulong.MaxValue - 100], Convert);
        Test<float>([-0f, -0.99f, -1, 127.9f, -128.9f, 255.9f, 65535.9f, 2147483520f, 2147483648f, -2147483648f,
            -2147483904f, 4294967040f, 4294967296f, 9223372036854775808f, -9223372036854775808f, 18446744073709551616f,
            float.NaN], Convert);
        Test<double>([-0.99, -1, 128, -129, 256, -32768.9, 2147483647.9, 2147483648, -2147483648.9, -2147483649,
            4294967295.9, 4294967296, 9223372036854774784.0, 9223372036854775808.0, -9223372036854775808.0,
            -9223372036854777856.0, 18446744073709549568.0, 18446744073709551616.0, double.NaN, double.NegativeInfinity], Convert);

        // Going through a double would round these twice.
        foreach (ulong v in (ulong[])[0x8000008000000001, 0x4000004000000001, 0x8000000000000401, ulong.MaxValue, 0x1000001])
            Console.WriteLine($"{v:x}: {(float)v:R} {(double)v:R} {(float)(long)v:R} {(float)(uint)v:R} {(double)(uint)v:R}");
    }
}
