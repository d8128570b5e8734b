// Checks stackalloc, pointers, pinning and ref fields beside many arguments, handlers and collections.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

ref struct Cursor(ref int position, Span<string> items)
{
    public ref int Position = ref position;
    readonly Span<string> items = items;

    public ref string Next() => ref items[Position++];
}

class Holder { public int Number; public (long A, string B) Inner; }

unsafe class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Many(long a, long b, long c, long d, long e, long f, long g, long h, Span<int> i, long j) =>
        a + b + c + d + e + f + g * h + i[^1] * j;

    static long GrowInLoop(int rounds)
    {
        int** rows = stackalloc int*[rounds];
        long total = 0;
        for (int i = 0; i < rounds; i++)
        {
            int* row = stackalloc int[1 + i * 700];
            total += row[i * 700];
            row[0] = row[i * 700] = i + 1;
            rows[i] = row;
            total += Many(1, 2, 3, 4, 5, 6, -1, -1, new Span<int>(row, 1), -1);
        }
        for (int i = 0; i < rounds; i++)
            total = total * 10 + rows[i][0];
        return total;
    }

    static string BesideHandlers(int size)
    {
        Span<int> before = stackalloc int[size];
        before.Fill(3);
        int* inside = null;
        try
        {
            int* made = stackalloc int[size];
            (inside = made)[0] = 4;
            throw new InvalidOperationException();
        }
        catch (Exception) when (Many(1, 2, 3, 4, 5, 6, 7, 8, before, 9) == 104)
        {
            before[0] += (int)Many(0, 0, 0, 0, 0, 0, 0, 0, before, 1);
        }
        Span<int> after = stackalloc int[] { 7, 8, 9 };
        return $"{before[0]} {inside[0]} {Many(0, 0, 0, 0, 0, 0, 0, 0, after, 1)}";
    }

    static int Depth(int levels)
    {
        Span<byte> mine = levels % 2 == 0 ? stackalloc byte[levels] : new byte[levels];
        mine.Fill((byte)levels);
        return levels == 0 ? mine.Length : Depth(levels - 1) + mine[^1];
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Collect() { GC.Collect(); return 1; }

    static void Interior()
    {
        var holder = new Holder();
        ref (long A, string B) inner = ref new Holder().Inner;
        int[] numbers = [1, 2, 3];
        ref int end = ref Unsafe.Add(ref numbers[0], 3);
        holder.Number += Collect();
        numbers[1] += Collect();
        inner.B = new string('x', Collect());
        Collect();
        Console.WriteLine($"{holder.Number} {inner} {Unsafe.Subtract(ref end, 2)} {Unsafe.ByteOffset(ref numbers[0], ref end)}");

        var cursor = new Cursor(ref holder.Number, new string[4].AsSpan(1));
        cursor.Next() = new string('y', Collect());
        cursor.Position -= Collect();
        Console.WriteLine($"{cursor.Next()} {holder.Number}");
    }

    static void Pinned()
    {
        long[] array = [1, 2, 3];
        string text = new('p', 3);
        fixed (long* first = array, nothing = Array.Empty<long>())
        fixed (char* letters = text)
        {
            Collect();
            first[2] = first + 2 - first + letters[2] + letters[3];
            Console.WriteLine($"{array[2]} {nothing == null} {first == Unsafe.AsPointer(ref array[0])}");
        }
    }

    static void Blocks()
    {
        byte* bytes = stackalloc byte[40];
        Unsafe.InitBlockUnaligned(bytes + 1, 0xAB, 19);
        Unsafe.WriteUnaligned(bytes + 3, -1.25);
        Unsafe.CopyBlockUnaligned(bytes + 21, bytes + 2, 13);
        Unsafe.WriteUnaligned(bytes + 35, (short)-2);
        uint back = 4;
        sbyte* signed = (sbyte*)bytes + 40;
        Console.WriteLine($"{Convert.ToHexString(new Span<byte>(bytes, 40))} {*(signed - back)} {signed[-5]} {(nuint)bytes % 16}");
        ReadOnlySpan<long> constants = [1, -2, long.MaxValue];
        Console.WriteLine($"{MemoryMarshal.Cast<long, int>(constants)[3]} {"é"u8.Length}");
    }

    static void Main()
    {
        Console.WriteLine($"{GrowInLoop(6)} {BesideHandlers(3000)} {Depth(40)}");
        Interior();
        Pinned();
        Blocks();
        int size = 0;
        try { Span<int> impossible = stackalloc int[size]; impossible[0] = 1; }
        catch (IndexOutOfRangeException) { Console.WriteLine("an empty stackalloc has no element"); }
    }
}
