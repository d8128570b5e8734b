// Calls the C library through each common kind of marshalling: numbers, text, structs, arrays and callbacks.
using System;
using System.Runtime.InteropServices;
using System.Text;

unsafe class Program
{
    record struct Division(long Quotient, long Remainder);

    [StructLayout(LayoutKind.Sequential)]
    struct Entry
    {
        public bool IsActive;
        [MarshalAs(UnmanagedType.ByValTStr, SizeConst = 12)] public string Name;
    }

    delegate int Comparison(int* left, int* right);

    [DllImport("libc")] static extern long labs(long value);
    [DllImport("libc")] static extern Division ldiv(long dividend, long divisor);
    [DllImport("libc", SetLastError = true)] static extern long strtol(string text, out nint end, int radix);
    [DllImport("libc")] static extern nint strcpy(StringBuilder destination, string source);
    [DllImport("libc")] static extern nint memcpy(out Entry destination, in Entry source, nint size);
    [DllImport("libc")] static extern void qsort(int[] items, nint count, nint size, Comparison compare);

    static long Round(int round, StringBuilder builder, int[] items)
    {
        long sum = 0;
        for (int index = 0; index < 100; index++)
            sum += labs(index - round) + ldiv(round, index + 1).Remainder + strtol("12345 and more", out _, 10);
        for (int index = 0; index < 10; index++)
        {
            strcpy(builder, "a short line of text");
            memcpy(out var copy, new Entry { IsActive = index % 2 == 0, Name = "entry" }, Marshal.SizeOf<Entry>());
            sum += builder.Length + (copy.IsActive ? copy.Name.Length : 0);
        }
        for (int index = 0; index < items.Length; index++)
            items[index] = (index + round) * 7919 % 101;
        qsort(items, items.Length, sizeof(int), (left, right) => (*left ^ round) - (*right ^ round));
        return sum + items[0];
    }

    static void Main(string[] args)
    {
        int rounds = 60_000 * (args.Length > 0 ? int.Parse(args[0]) : 1);
        var builder = new StringBuilder(64);
        var items = new int[20];
        long sum = 0;
        for (int round = 0; round < rounds; round++)
            sum += Round(round, builder, items);
        Console.WriteLine(sum);
    }
}
