// Checks that a value waiting on the evaluation stack is not changed by what runs before it is used.
using System;
using System.Runtime.CompilerServices;

record struct Pair(long A, long B);

record struct Wide(long A, long B, string C, long D)
{
    public Wide(in Wide other) : this(1, 2, "new", 4) { A = other.D; D = other.A; }

    public Wide(bool fails) : this(-1, -1, "partial", -1) { if (fails) throw new InvalidOperationException(); }

    public long Bump() => ++A;
}

class Program
{
    static int counter;
    static Wide shared;
    static readonly Wide Frozen = new(1, 2, "frozen", 4);
    int field;

    static int Set(ref int target, int value) => target = value;
    static int Note(int value) { Console.Write($"{value} "); return value; }
    static string Both<T>(T first, T second) => $"{first} {second}";
    static long Spoil(Wide copy) { copy.A = 99; return copy.A; }
    static long ReadAfterWrite(Wide copy) { shared.A = 77; return copy.A; }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static int Twice(int copy, ref int original) { original += 10; return copy++ + copy; }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static Wide Reverse(ref Wide source)
    {
        Wide result = default;
        result.A = source.D;
        result.D = source.A;
        return result;
    }

    static Wide ReturnThenChange()
    {
        Wide value = new(1, 2, "returned", 4);
        try { return value; }
        finally { value.A = 100; }
    }

    static int Arguments(int a, byte b) => a + (a = b++) * a + b + (b += 200) + a--;

    static void Scalars()
    {
        int x = 1, y = 2;
        Console.WriteLine($"{x + x++ + x} {x - (x = 10)} {x + Set(ref x, 3) + x} {y + (x > 0 ? y = 5 : 0) + y}");
        Console.WriteLine($"{Twice(y, ref y)} {y} {Arguments(3, 255)} {counter + Set(ref counter, 4) + counter++}");
        (x, y) = (y, x);
        x ^= y ^= x ^= y;
        Console.WriteLine($"{x} {y}");

        int[] array = [1, 2, 0], other = [7, 8, 9];
        int i = 0;
        array[i++] = array[i++] + i;
        array[array[2]] += array[0] = 50;
        Console.WriteLine($"{array[0] + (array = other)[0] + array[1]} {array[i] + (array[i] = 0)}");

        Program first = new(), second = new(), current = first;
        current.field = (current = second).field + 1;
        Console.WriteLine($"{first.field} {second.field} {first.field + Set(ref first.field, 8)}");
        ref int alias = ref x;
        Console.WriteLine(alias + (alias = ref y) + (y = 1000) + alias);
    }

    static void Structs()
    {
        Pair pair = new(1, 2);
        pair = new Pair(pair.B, pair.A);
        Console.WriteLine(Both(pair, pair = new Pair(5, 6)));
        Console.WriteLine(Both(pair, pair with { A = pair.B++ }));
        Console.WriteLine(Both(pair, pair = default));

        Wide wide = new(10, 20, "old", 40);
        wide = new Wide(in wide);
        Console.WriteLine(wide);
        wide = Reverse(ref wide);
        Console.WriteLine(Both(wide, new Wide(wide.Bump(), Spoil(wide), "", wide.A)));
        shared = wide;
        shared = Reverse(ref shared);
        Console.WriteLine($"{ReadAfterWrite(shared)} {shared.A} {Frozen.Bump()} {Frozen.A} {ReturnThenChange()}");

        Wide[] array = [wide, Frozen];
        (array[0], array[1]) = (array[1], array[0]);
        Console.WriteLine(Both(array[0], array[0] = array[1]));
        try { wide = new Wide(true); }
        catch (InvalidOperationException) { Console.WriteLine($"a failed constructor leaves {wide}"); }

        object box = wide;
        Console.WriteLine(Both((Wide)box, new Wide(Unsafe.Unbox<Wide>(box).Bump(), 0, "", 0)));
    }

    static void Fails(Action action)
    {
        try { action(); }
        catch (Exception e) { Console.WriteLine(e.GetType().Name); }
    }

    static void Main()
    {
        Scalars();
        Structs();
        Program nobody = null;
        int[] none = null, empty = [];
        int zero = 0;
        Fails(() => nobody.field = Note(1));
        Fails(() => nobody.field += Note(2));
        Fails(() => none[Note(3)] = Note(4));
        Fails(() => empty[Note(5)] += Note(6));
        Fails(() => Note(empty[0] + Note(7) / zero));
        Fails(() => Note(Note(8) / zero + nobody.field));
        Fails(() => _ = nobody.field);
        Fails(() => _ = 1 % zero);
        Fails(() => { ref int unused = ref nobody.field; });
        Fails(() => nobody.Equals(Note(9)));
    }
}
