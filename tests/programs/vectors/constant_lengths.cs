// Comparisons and copies whose length is a constant, at each size where the code for them changes.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

static class Program
{
    const string Letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-+*/=<>";

    [MethodImpl(MethodImplOptions.NoInlining)]
    static T Opaque<T>(T value) => value;

    // The size of T is the length. A difference at each place is noticed, and one just past the end is not.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Check<T>() where T : struct
    {
        byte[] left = new byte[80], right = new byte[80];
        int found = 0;
        for (int i = 0; i < right.Length; i++)
        {
            right[i] = 1;
            found += left.AsSpan(1, Unsafe.SizeOf<T>()).SequenceEqual(right.AsSpan(2, Unsafe.SizeOf<T>())) ? 0 : i;
            right[i] = 0;
        }
        for (int i = 0; i < left.Length; i++)
            left[i] = right[i] = (byte)Letters[i % Letters.Length];
        left.AsSpan(1, Unsafe.SizeOf<T>()).CopyTo(left.AsSpan(3));
        right.AsSpan(3, Unsafe.SizeOf<T>()).CopyTo(right.AsSpan(1));
        Console.WriteLine(found + " " + System.Text.Encoding.ASCII.GetString(left) + " " + System.Text.Encoding.ASCII.GetString(right));
    }

    [StructLayout(LayoutKind.Sequential, Pack = 1)]
    record struct Sum<A, B>(A First, B Second);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static string Classify(string text)
    {
        const StringComparison Ordinal = StringComparison.Ordinal;
        return (text.StartsWith("", Ordinal) ? "0" : "") + (text.StartsWith("abc", Ordinal) ? "1" : "") +
            (text.EndsWith("ijk", Ordinal) ? "2" : "") + (text == "abcdefghijk" ? "3" : "") + (text.AsSpan() is "abc" ? "4" : "") +
            (text.EndsWith(Letters, Ordinal) ? "5" : "") + (text.StartsWith("ABC", StringComparison.OrdinalIgnoreCase) ? "6" : "") +
            (text.AsSpan().StartsWith("abcdefghijklmnopq") ? "7" : "");
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static bool ComparesNull(ref byte nothing) => MemoryMarshal.CreateReadOnlySpan(ref nothing, 5).SequenceEqual("hello"u8);

    static void Main()
    {
        Check<byte>();
        Check<short>();
        Check<Sum<short, byte>>();
        Check<Sum<int, Sum<short, byte>>>();
        Check<long>();
        Check<Sum<long, int>>();
        Check<Guid>();
        Check<Sum<Guid, byte>>();
        Check<Sum<Guid, Guid>>();
        Check<Sum<Sum<Guid, Guid>, Sum<Guid, short>>>();
        Check<Sum<Sum<Guid, Guid>, Sum<Guid, Guid>>>();
        Check<Sum<Sum<Guid, Guid>, Sum<Guid, Sum<Guid, byte>>>>();
        foreach (string text in new[] { "", "ab", "abc", "abd", "ijk", "abcdefghijk", "abcdefghijK", Letters, "!" + Letters })
            Console.WriteLine(Classify(new string(text.AsSpan())));
        foreach (Action action in new Action[] { () => Classify(Opaque<string>(null)), () => ComparesNull(ref Unsafe.NullRef<byte>()) })
        {
            try
            {
                action();
            }
            catch (NullReferenceException)
            {
                Console.WriteLine("null");
            }
        }
    }
}
