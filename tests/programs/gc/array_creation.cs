// Checks Array.CreateInstance, impossible sizes, Array.Initialize, overlapping copies and String.Intern.
using System;
using System.Collections.Generic;
using System.Linq;

struct Counter
{
    public int Value;
    public Counter() => Value = 7;
}

static class Program
{
    static void Show(string label, Func<object> compute)
    {
        try { Console.WriteLine($"{label}: {compute()}"); }
        catch (Exception e) { Console.WriteLine($"{label}: {e.GetType().Name}: {e.Message}"); }
    }

    static void Main()
    {
        int most = int.MaxValue;
        long wide = 1L << 32;
        Show("too long", () => new byte[most]);
        Show("wider than int", () => new byte[wide]);
        Show("too many elements", () => new byte[70000, 70000]);
        Show("too long but empty", () => new byte[0, most]);
        Show("string too long", () => new string('a', most));
        Show("last index fits", () => Array.CreateInstance(typeof(int), [1], [most]));
        Show("last index overflows", () => Array.CreateInstance(typeof(int), [2], [most]));
        Show("negative", () => GC.AllocateArray<int>(-most));

        Type[] elements = [typeof(void), typeof(int).MakeByRefType(), typeof(Span<int>), typeof(List<>), typeof(int*),
            typeof(List<>).GetGenericArguments()[0], typeof(DayOfWeek)];
        foreach (Type element in elements)
            Show($"of {element}", () => Array.CreateInstance(element, 1));
        Show("33 dimensions", () => Array.CreateInstance(typeof(int), new int[33]));
        Show("from Int32[*]", () => Array.CreateInstanceFromArrayType(typeof(int).MakeArrayType(1), 2));
        Show("from Int32[,]", () => Array.CreateInstanceFromArrayType(typeof(int[,]), 2, 3).Length);

        var counters = new Counter[3];
        counters.Initialize();
        Show("initialized", () => counters[2].Value);
        Show("bytes of enums", () => Buffer.ByteLength(new DayOfWeek[3]));
        Show("bytes of strings", () => Buffer.ByteLength(new string[3]));

        string[] words = Enumerable.Range(0, 5001).Select(number => number.ToString()).ToArray();
        GC.Collect();
        Array.Copy(words, 0, words, 3, 4998);
        Array.Copy(words, 1, words, 0, 4999);
        Show("overlapping copies", () => $"{words[0]} {words[2]} {words[2500]} {words[4998]} {words[5000]}");

        string made = new string('z', 3) + "q";
        Show("not yet interned", () => string.IsInterned(made) is null);
        Show("interned as itself", () => ReferenceEquals(string.Intern(made), made));
        GC.Collect();
        Show("found after moving", () => ReferenceEquals(string.IsInterned(new string(made.AsSpan())), made));
        Show("a literal comes first", () => ReferenceEquals("literal", string.Intern(new string("literal".AsSpan()))));
    }
}
