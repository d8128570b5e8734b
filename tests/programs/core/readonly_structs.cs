// Structs in `static readonly` fields, which optimised code takes for constants once their class is initialised.
using System;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

struct Padded
{
    public byte Small;
    public double Large;
    public short Middle;

    public double Grow() => Large += Small;
}

record struct Odd(byte A, byte B, byte C);

record struct Named(string Name, int Number);

record struct Nested(Padded Inner, nint Address, DayOfWeek Day);

[StructLayout(LayoutKind.Explicit)]
struct Overlaid
{
    [FieldOffset(0)] public float Real;
    [FieldOffset(0)] public uint Bits;
}

static class Values
{
    public static readonly Vector3 Corner = new(1.5f, -0.0f, float.NaN);
    public static readonly Matrix4x4 Move = Matrix4x4.CreateTranslation(1, 2, 3);
    public static readonly Vector<int> Counting = Vector<int>.Indices;
    public static readonly decimal Rate = -1.0825m;
    public static readonly long? Some = long.MinValue, None = null;
    public static readonly Padded Padded = new() { Small = 200, Large = 0.25, Middle = -3 };
    public static readonly Odd Odd = new(1, 2, 3);
    public static readonly Named Named = new("name" + Odd.A, 4);
    public static readonly Nested Nested = new(Padded, 5, DayOfWeek.Friday);
    public static readonly Overlaid Overlaid = new() { Bits = 0x7FA00001 };
    public static Vector2 Changing;

    // The class constructor sees a field before and after it is set.
    public static readonly float Early = ReadLate();
    public static readonly Vector2 Late = new(7, 8);

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static float ReadLate() => Late.Y;
}

static class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Print()
    {
        Console.WriteLine($"{Values.Corner.X} {Values.Corner.Y} {Values.Corner.Z} {(-Values.Corner).Y}");
        Console.WriteLine($"{Vector3.Transform(Vector3.One, Values.Move).Z} {Values.Move.M42} {Values.Move.M44}");
        Console.WriteLine($"{Values.Counting[Vector<int>.Count - 1] == Vector<int>.Count - 1} {Values.Rate * 2}");
        Console.WriteLine($"{Values.Some} [{Values.None}] {Values.Odd} {Values.Named}");
        Padded copy = Values.Padded;
        Console.WriteLine($"{copy.Grow()} {Values.Padded.Grow()} {Values.Padded.Large} {Values.Padded.Middle}");
        Console.WriteLine($"{Values.Nested.Inner.Small} {Values.Nested.Address} {Values.Nested.Day}");
        Console.WriteLine($"{Values.Overlaid.Bits:X} {float.IsNaN(Values.Overlaid.Real)}");
        Console.WriteLine($"{Values.Changing.X++} {Values.Early} {Values.ReadLate()}");
        Console.WriteLine(Unsafe.AreSame(in Values.Padded.Large, in Values.Padded.Large));
    }

    static void Main()
    {
        RuntimeHelpers.RunClassConstructor(typeof(Values).TypeHandle);
        Print();
        Print();
    }
}
