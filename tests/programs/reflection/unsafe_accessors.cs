// [UnsafeAccessor] and [UnsafeAccessorType] reach private members, and refuse what CoreCLR refuses.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.UnsafeAccessorKind;

#pragma warning disable CS0169, CS0414, CS0649

class Vault
{
    static string label = "vault";
    int count = 3;
    readonly string owner;

    Vault(string owner) => this.owner = owner;
    static long Twice(long value) => 2 * value;
    string Describe(int times) => $"{owner} x{times}";
    string Describe(string mark) => owner + mark;
    protected virtual string Kind() => "plain";
    T Echo<T>(T value) => value;
    T Least<T>(T a, T b) where T : IComparable<T> => a.CompareTo(b) < 0 ? a : b;
    void Fail() => throw new FormatException("inside");

    public class Strong() : Vault("strong") { protected override string Kind() => "strong"; }
    class Key { int teeth = 5; static void Swap(ref Key key) => key = new Key { teeth = 9 }; }
    class Ring<T> { List<T> items = []; int Add(T item) { items.Add(item); return items.Count; } }
}

struct Counter
{
    int value;
    Counter(int start) => value = start;
    int Next() => ++value;
}

class Cell<T>
{
    static int made;
    T content;
    Cell(T content) { this.content = content; made++; }
    string With<U>(U other) => $"{content}+{other}";
}

static class Cells<T>
{
    [UnsafeAccessor(Constructor)] public static extern Cell<T> Make(T content);
    [UnsafeAccessor(Field)] public static extern ref T content(Cell<T> cell);
    [UnsafeAccessor(StaticField)] public static extern ref int made(Cell<T> none);
    [UnsafeAccessor(Method)] public static extern string With<U>(Cell<T> cell, U other);
    [UnsafeAccessor(Constructor)] [return: UnsafeAccessorType("Vault+Ring`1[[!0]]")] public static extern object Ring();
    [UnsafeAccessor(Method)] public static extern int Add([UnsafeAccessorType("Vault+Ring`1[[!0]]")] object ring, T item);
}

class Program
{
    [UnsafeAccessor(Constructor)] static extern Vault Open(string owner);
    [UnsafeAccessor(Constructor)] static extern Counter Start(int start);
    [UnsafeAccessor(Field)] static extern ref int count(Vault vault);
    [UnsafeAccessor(Field, Name = "owner")] static extern ref readonly string Owner(Vault vault);
    [UnsafeAccessor(Field)] static extern ref int value(ref Counter counter);
    [UnsafeAccessor(StaticField)] static extern ref string label(Vault none);
    [UnsafeAccessor(StaticMethod)] static extern long Twice(Vault none, long value);
    [UnsafeAccessor(Method)] static extern string Describe(Vault vault, int times);
    [UnsafeAccessor(Method)] static extern string Describe(Vault vault, string mark);
    [UnsafeAccessor(Method)] static extern string Kind(Vault vault);
    [UnsafeAccessor(Method)] static extern T Echo<T>(Vault vault, T value);
    [UnsafeAccessor(Method)] static extern T Least<T>(Vault vault, T a, T b) where T : IComparable<T>;
    [UnsafeAccessor(Method)] static extern int Next(ref Counter counter);
    [UnsafeAccessor(Method)] static extern void Fail(Vault vault);
    [UnsafeAccessor(Method, Name = ".ctor")] static extern void Reopen(Vault vault, string owner);

    [UnsafeAccessor(Constructor)] [return: UnsafeAccessorType("Vault+Key")] static extern object Key();
    [UnsafeAccessor(Field)] static extern ref int teeth([UnsafeAccessorType("Vault+Key")] object key);
    [UnsafeAccessor(StaticMethod)]
    static extern void Swap([UnsafeAccessorType("Vault+Key")] object none, [UnsafeAccessorType("Vault+Key&")] ref object key);

    [UnsafeAccessor(Method)] static extern void Absent(Vault vault);
    [UnsafeAccessor(Method, Name = "Describe")] static extern object WrongResult(Vault vault, int times);
    [UnsafeAccessor(Method, Name = "Describe")] static extern string Inherited(Vault.Strong vault, int times);
    [UnsafeAccessor(Method, Name = "Least")] static extern T Unconstrained<T>(Vault vault, T a, T b);
    [UnsafeAccessor(Field, Name = "count")] static extern ref long WrongType(Vault vault);
    [UnsafeAccessor(Field, Name = "count")] static extern int NotByReference(Vault vault);
    [UnsafeAccessor(Field, Name = "content")] static extern ref int Closed(Cell<int> cell);
    [UnsafeAccessor(Method, Name = "Next")] static extern int OnCopy(Counter counter);
    [UnsafeAccessor(Constructor)] static extern Vault NoSuchConstructor();
    [UnsafeAccessor(Method)] static extern void Unknown([UnsafeAccessorType("No.Such.Type")] object target);
    [UnsafeAccessor(StaticMethod)] static extern void OfStruct([UnsafeAccessorType("Counter")] object target);
    [UnsafeAccessor(StaticMethod)] static extern void NotObject([UnsafeAccessorType("Vault")] string target);

    static void Refused(string what, Action action)
    {
        try { action(); Console.WriteLine($"{what}: accepted"); }
        catch (Exception e) { Console.WriteLine($"{what}: {e.GetType().Name}: {e.Message}"); }
    }

    static void Main()
    {
        Vault vault = Open("ada");
        count(vault) += 4;
        label(null) += "!";
        Console.WriteLine($"{count(vault)} {Owner(vault)} {label(null)} {Twice(null, 1L << 40)}");
        Console.WriteLine($"{Describe(vault, 2)} {Describe(vault, "?")} {Kind(vault)} {Kind(new Vault.Strong())}");
        Console.WriteLine($"{Echo(vault, 1.5m)} {Echo(vault, "echo")} {Least(vault, 4, 2)}");
        Reopen(vault, "bob");
        Console.WriteLine(((Func<Vault, int, string>)Describe)(vault, 7));

        Counter counter = Start(10);
        value(ref counter) *= 2;
        Console.WriteLine($"{Next(ref counter)} {Next(ref counter)}");

        Cell<Guid> cell = Cells<Guid>.Make(Guid.Empty);
        Cells<string>.Make("a");
        Cell<string> text = Cells<string>.Make("b");
        Cells<string>.content(text) += "c";
        Console.WriteLine($"{Cells<Guid>.With(cell, 1)} {Cells<string>.With(text, 'd')} {Cells<Guid>.made(null)} {Cells<string>.made(null)}");
        object ring = Cells<long>.Ring();
        Console.WriteLine($"{ring} {Cells<long>.Add(ring, 1)} {Cells<long>.Add(ring, 2)}");

        object key = Key();
        Console.Write($"{key} {teeth(key)} ");
        Swap(null, ref key);
        Console.WriteLine(teeth(key));

        long sum = 0;
        for (int i = 0; i < 300000; i++) sum += count(vault)++;
        Console.WriteLine(sum);

        Refused("throwing", () => Fail(vault));
        Refused("null", () => count(null)++);
        Refused("wrong object", () => teeth("text"));
        Refused("absent", () => Absent(vault));
        Refused("absent again", () => Absent(vault));
        Refused("result", () => WrongResult(vault, 1));
        Refused("inherited", () => Inherited(new Vault.Strong(), 1));
        Refused("constraint", () => Unconstrained(vault, 1, 2));
        Refused("field type", () => WrongType(vault));
        Refused("by value", () => NotByReference(vault));
        Refused("closed", () => Closed(null));
        Refused("copy", () => OnCopy(default));
        Refused("constructor", () => NoSuchConstructor());
        Refused("unknown", () => Unknown(null));
        Refused("struct", () => OfStruct(null));
        Refused("stand-in", () => NotObject(null));
    }
}
