// Stresses explicit SIMD with a fractal in Vector<T>, a blur in Vector256 and a bit count in AVX2.
using System;
using System.Globalization;
using System.Numerics;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;
using System.Runtime.Intrinsics.X86;

static class Program
{
    const int Side = 256;

    static void DrawFractal(int[] depths, float zoom)
    {
        for (int start = 0; start < depths.Length; start += Vector<float>.Count)
        {
            Vector<float> left = Vector.CreateSequence(start % Side - Side / 2f, 1) * zoom - new Vector<float>(0.7f);
            Vector<float> top = new((start / Side - Side / 2) * zoom), real = left, imaginary = top;
            Vector<int> depth = Vector<int>.Zero;
            for (int turn = 0; turn < 24; turn++)
            {
                Vector<int> isInside = Vector.LessThan(real * real + imaginary * imaginary, new Vector<float>(4));
                if (isInside == Vector<int>.Zero)
                    break;
                depth -= isInside;
                (real, imaginary) = (real * real - imaginary * imaginary + left, 2 * real * imaginary + top);
            }
            (depth * 10).CopyTo(depths, start);
        }
    }

    static void Blur(ReadOnlySpan<byte> source, Span<byte> target)
    {
        for (int start = 0; start + Vector256<byte>.Count + 2 <= source.Length; start += Vector256<byte>.Count)
        {
            var (left, leftRest) = Vector256.Widen(Vector256.Create(source[start..]));
            var (middle, middleRest) = Vector256.Widen(Vector256.Create(source[(start + 1)..]));
            var (right, rightRest) = Vector256.Widen(Vector256.Create(source[(start + 2)..]));
            Vector256.Narrow((left + middle * 2 + right) >> 2, (leftRest + middleRest * 2 + rightRest) >> 2).CopyTo(target[start..]);
        }
    }

    static long CountBits(ReadOnlySpan<byte> bytes)
    {
        Vector256<byte> counts = Vector256.Create(Vector128.Create((byte)0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
        Vector256<byte> nibble = Vector256.Create((byte)15);
        Vector256<long> sums = Vector256<long>.Zero;
        foreach (Vector256<byte> block in MemoryMarshal.Cast<byte, Vector256<byte>>(bytes))
        {
            Vector256<byte> bits = Avx2.Shuffle(counts, block & nibble) + Avx2.Shuffle(counts, block >> 4);
            sums += Avx2.SumAbsoluteDifferences(bits, Vector256<byte>.Zero).AsInt64();
        }
        return Vector256.Sum(sums);
    }

    static void Main(string[] args)
    {
        double scale = args.Length > 0 ? double.Parse(args[0], CultureInfo.InvariantCulture) : 1;
        int rounds = Math.Max(1, (int)(1500 * scale));
        var depths = new int[Side * Side];
        Span<byte> image = MemoryMarshal.AsBytes(depths.AsSpan()), blurred = new byte[image.Length];
        long checksum = 0;
        for (int round = 0; round < rounds; round++)
        {
            DrawFractal(depths, (round % 50 + 20) / 4000f);
            for (int pass = 0; pass < 4; pass++)
            {
                Blur(image, blurred);
                Blur(blurred, image);
                checksum = checksum * 31 + CountBits(image) + CountBits(blurred);
            }
        }
        Console.WriteLine("checksum " + checksum);
    }
}
