// Checks unions, packed and oversized structs, inline arrays and small fields as locals, arguments and elements.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

[StructLayout(LayoutKind.Explicit)]
struct Union
{
    [FieldOffset(0)] public double Real;
    [FieldOffset(0)] public long Bits;
    [FieldOffset(4)] public float Upper;
    [FieldOffset(7)] public sbyte Top;
}

[StructLayout(LayoutKind.Explicit)]
struct Gapped { [FieldOffset(9)] public short Late; }

[StructLayout(LayoutKind.Sequential, Pack = 1)]
struct Packed { public byte A; public double B; public int C; }

[StructLayout(LayoutKind.Sequential, Size = 19)]
struct Padded { public float A; }

struct Holes { public byte A; public long B; }
struct Seven { public byte A, B, C, D, E, F, G; }
struct Wrapped<T> { public T Value; }
unsafe struct Fixed { public fixed float Items[3]; }
[InlineArray(11)] struct Bytes { byte first; }
[InlineArray(2)] struct Doubles { double first; }
[InlineArray(700)] struct Names { (string Text, int Number) first; }
struct Small { public sbyte A; public bool B; public ushort C; public char D; public short E; }

unsafe class Program
{
    static class Store<T> { public static T Value; }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static T Pass<T>(T value) => value;

    // The neighbours show a store that is too wide.
    static void RoundTrip<T>() where T : unmanaged
    {
        T value = default;
        Span<byte> bytes = MemoryMarshal.AsBytes(new Span<T>(ref value));
        for (int i = 0; i < bytes.Length; i++)
            bytes[i] = (byte)(0xF1 + i * 7);
        T[] array = new T[3];
        Store<T>.Value = Pass(value);
        array[1] = (T)(object)Pass(new Wrapped<T> { Value = Store<T>.Value }).Value;
        Span<byte> all = MemoryMarshal.AsBytes(array.AsSpan());
        Console.Write($"{typeof(T).Name} {sizeof(T)}: {Convert.ToHexString(all)}");
        all.Fill(1);
        array[1] = default;
        Console.WriteLine($" cleared {all.Count((byte)0)}");
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static Names Shift(Names names)
    {
        for (int i = 0; i < 699; i++)
            names[i] = names[i + 1];
        GC.Collect();
        return names;
    }

    static void Increment(ref sbyte a, ref ushort b) { a++; b++; }

    static string Narrow(sbyte a, ushort b)
    {
        Increment(ref a, ref b);
        *(byte*)&b = 0x80;
        return $"{a + 0} {b + 0}";
    }

    static void Main()
    {
        RoundTrip<Union>(); RoundTrip<Gapped>(); RoundTrip<Packed>(); RoundTrip<Padded>(); RoundTrip<Seven>();
        RoundTrip<Fixed>(); RoundTrip<Bytes>(); RoundTrip<Doubles>(); RoundTrip<Guid>(); RoundTrip<Int128>();
        RoundTrip<Wrapped<Wrapped<sbyte>>>(); RoundTrip<Wrapped<float>>(); RoundTrip<(float, int, float)>();

        Union union = new() { Real = -1.5 };
        union.Upper *= 2;
        union.Top ^= 0x40;
        Console.WriteLine($"{Pass(union).Bits:x} {union.Top} {Pass(new Holes { A = 200, B = -1 }).A}");

        Small small = Pass(new Small { A = 127, B = true, C = 65535, D = '\uffff', E = short.MinValue });
        Increment(ref small.A, ref small.C);
        small.E--;
        Console.WriteLine($"{small.A} {small.B} {small.C} {small.D + 1} {small.E} {Narrow(127, 65535)}");
        Console.WriteLine($"{Unsafe.BitCast<sbyte, byte>(-2)} {Unsafe.BitCast<ushort, Wrapped<short>>(65000).Value} " +
            $"{Unsafe.BitCast<(float, float), double>((1, 2))} {Unsafe.BitCast<Wrapped<byte>, sbyte>(new() { Value = 200 })}");

        Names names = default;
        names[1] = (new string('a', 2), 1);
        names[699] = (new string('z', 2), 699);
        Names[] heap = [Shift(names), names];
        GC.Collect();
        Console.WriteLine($"{heap[0][0]} {heap[0][698]} {heap[1][0]} {heap[1][1]}");

        for (int round = 0; round < 2; round++)
        {
            Holes fresh = default;
            fresh.B += 5;
            Console.WriteLine($"zeroed each time round: {Pass(fresh).B}");
        }
    }
}
