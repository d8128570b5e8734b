// Vectors as values: their layout, copies, calls and boxes, constant operands, and accesses by reference.
using System;
using System.Globalization;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;
using System.Runtime.Intrinsics.X86;

static unsafe class Program
{
    struct Tagged
    {
        public byte Tag;
        public Vector<int> Lanes;
        public short Tail;
    }

    struct Body
    {
        public Vector3 Position;
        public float Mass;
        public Vector2 Spin;
        public Vector3 Speed;
    }

    sealed class Holder
    {
        public Vector256<long> Wide;
        public object Other;
    }

    static readonly Vector256<short> Shared = Vector256.CreateSequence<short>(-40, 7);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static T Opaque<T>(T value) => value;

    static void Show(params object[] values) => Console.WriteLine(string.Join(" ", values));

    static void ShowFailure(Action action)
    {
        try
        {
            action();
            Show("no exception");
        }
        catch (Exception exception)
        {
            Show(exception.GetType().Name);
        }
    }

    static void Layout()
    {
        Tagged tagged = default;
        Show(Vector.IsHardwareAccelerated, Vector64.IsHardwareAccelerated, Vector128.IsHardwareAccelerated,
            Vector256.IsHardwareAccelerated, Vector<byte>.Count, Vector<char>.IsSupported, Vector512<int>.Count);
        Show(sizeof(Vector<double>), sizeof(Vector<bool>), sizeof(Tagged), (byte*)&tagged.Lanes - &tagged.Tag,
            (byte*)&tagged.Tail - &tagged.Tag);
        object box = Opaque<object>(Vector<int>.Indices);
        long before = GC.GetAllocatedBytesForCurrentThread();
        Opaque<object>(Vector<int>.One);
        long size = GC.GetAllocatedBytesForCurrentThread() - before;
        Show(size, box, box.Equals(Vector<int>.Indices));
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static Vector256<int> Change(Vector256<int> wide, Vector128<int> narrow, Vector<int> natural)
    {
        wide += Vector256.Create(narrow, natural.AsVector256().GetUpper());
        return wide;
    }

    // An operand that is already on the stack keeps its value when its variable changes.
    static void Copies(bool choice)
    {
        Vector256<int> wide = Opaque(Vector256<int>.Indices);
        Show(wide.GetUpper() + (wide = wide * 10).GetLower(), wide.AsInt64() + (wide = -wide).AsInt64());
        Show(choice ? wide.GetUpper() : wide.GetLower(), Change(wide, wide.GetUpper(), wide.AsVector()), wide);
        wide = Vector256.Create(wide.GetUpper(), wide.GetLower());
        Show(wide.WithElement(6, 99), wide.WithLower(wide.GetUpper()), wide, wide[5], wide.GetLower().ToVector256());
        var holder = new Holder { Wide = wide.AsInt64(), Other = wide };
        GC.Collect();
        Show(holder.Wide + Shared.AsInt64(), holder.Other, Vector512.Create(wide, wide) + Vector512<int>.One);
        Func<Vector128<float>, Vector128<float>, Vector128<float>> add = Sse.Add;
        Show(add(Vector128.Create(1f, 2, 3, 4), Vector128.CreateScalar(0.5f)));
    }

    // A Vector3 is three lanes in memory, whatever it is in a register.
    static void Neighbours()
    {
        var bodies = new Body[3];
        var points = new Vector3[3];
        for (int i = 2; i >= 0; i--)
        {
            Body body = new() { Mass = i + 1, Spin = new Vector2(i, -i), Speed = Opaque(new Vector3(1, 2, i)) };
            body.Position = body.Speed / Vector3.One * 3 + Vector3.Cross(body.Speed, Vector3.UnitZ);
            body.Spin /= new Vector2(2, 4);
            bodies[i] = body;
            bodies[i].Position -= bodies[i].Speed;
            points[i] = Vector3.Max(bodies[i].Position, Vector3.Zero);
        }
        Show(string.Join(",", MemoryMarshal.Cast<Body, float>(bodies).ToArray()), string.Join("", points));
        Vector3 three = (Opaque(Vector4.One) * 7).AsVector3();
        Show(three.AsVector128(), three.AsVector4(), three == new Vector3(7), three.Length(), Vector3.Sum(three), Opaque((object)three));
    }

    static void Constants()
    {
        Vector256<short> shorts = Opaque(Shared);
        Vector128<byte> bytes = Opaque(Vector128.CreateSequence<byte>(200, 9));
        Vector128<float> floats = Opaque(Vector128.Create(1.5f, -2.5f, 3e9f, float.NaN));
        Show(Avx2.ShiftLeftLogical(shorts, 3), Avx2.ShiftRightArithmetic(shorts, 200), Avx2.ShiftRightLogical(shorts, 16), shorts >> 17);
        Show(bytes << 3, bytes >>> 11, bytes.AsSByte() >> 2, Sse2.ShiftLeftLogical128BitLane(bytes, 5), Ssse3.AlignRight(bytes, ~bytes, 11));
        Show(Sse41.Extract(bytes, 19), Sse41.Insert(bytes, 1, 15), Avx2.ExtractVector128(shorts, 1), Avx2.Permute4x64(shorts.AsInt64(), 0x1B));
        Show(Sse.Shuffle(floats, -floats, 0x4E), Vector128.Shuffle(floats, Vector128.Create(3, 9, 0, -1)), Vector128.ConvertToInt32(floats),
            Avx.Compare(floats, Vector128<float>.One, FloatComparisonMode.OrderedNotEqualNonSignaling).AsInt32());
        Show(Vector256.Shuffle(shorts, Vector256.CreateSequence<short>(17, -1)), Vector128.Create(bytes[1], 2, 3, bytes[2], 5, 6, 7, 8));
        Show(Vector128.Min(Opaque(Vector128.Create(0f, -0f, 1, -0f)), Opaque(Vector128.Create(-0f, 0f, float.NaN, -0f))), Vector128.Sum(Vector128.Create(-0.0)));
        double third = Opaque(1.0 / 3);
        Show(Math.FusedMultiplyAdd(third, 3, -1), double.MultiplyAddEstimate(third, 3, -1), MathF.FusedMultiplyAdd(floats[0], 0.1f, -0.15f),
            double.ConvertToIntegerNative<int>(third * 1e20), float.ConvertToIntegerNative<long>(floats[3]), X86Base.CpuId(0, 0).Eax > 0);
    }

    static void Memory()
    {
        var numbers = new int[20];
        Vector256<int>.Indices.StoreUnsafe(ref numbers[1], 2);
        Vector256.LoadUnsafe(ref numbers[3]).StoreUnsafe(ref numbers[4]);
        Vector128.LoadUnsafe(ref numbers[0], 6).CopyTo(numbers, 16);
        (new Vector<int>(numbers, 5) + new Vector<int>(numbers.AsSpan(12))).CopyTo(numbers.AsSpan(0, 8));
        Show(string.Join(",", numbers), Vector128<int>.One.TryCopyTo(numbers.AsSpan(17)));
        Vector.Widen(new Vector<int>(numbers), out Vector<long> low, out Vector<long> high);
        Show(low, high, Avx.MaskLoad((float*)null, Opaque(Vector128<float>.Zero)));
        ShowFailure(() => Show(Vector256.LoadUnsafe(ref Unsafe.NullRef<int>())));
        ShowFailure(() => Sse2.Store((int*)Opaque(0L), Vector128<int>.One));
        ShowFailure(() => Show(Vector128<int>.One.GetElement(4)));
        ShowFailure(() => Show(new Vector<int>(numbers, 13)));
        ShowFailure(() => Show(Vector128<byte>.One.As<byte, char>()));
        ShowFailure(() => Show(Vector256<bool>.Count));
        ShowFailure(() => Show(Vector128<int>.One / Vector128<int>.Indices));
    }

    static void Main()
    {
        CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
        Layout();
        Copies(Opaque(true));
        Neighbours();
        Constants();
        Memory();
    }
}
