// Boxes that a compiler may leave out behave as if they had been made.
using System;
using System.Collections.Generic;
using System.Diagnostics.CodeAnalysis;
using System.Runtime.CompilerServices;

static class Program
{
    enum Small : sbyte { Low = -1, High = 1 }
    enum Other : sbyte { Low = -1 }
    enum Wide : ulong { Top = 1UL << 63, Bottom = 0 }

    interface ICell
    {
        [UnscopedRef] ref int Place();
        [UnscopedRef] Span<int> Places();
        [UnscopedRef] void Lend(out Span<int> places);
    }

    struct Cell(int value) : ICell
    {
        int value = value;
        [UnscopedRef] public ref int Place() => ref value;
        [UnscopedRef] public Span<int> Places() => new(ref value);
        [UnscopedRef] public void Lend(out Span<int> places) => places = new(ref value);
    }

    record struct Pair(string Name, long Number);
    class Plain;
    class Ordered : IComparable<Ordered> { public int CompareTo(Ordered other) => 0; }
    class Derived : Ordered;

    static bool AreEqual<T, U>(T left, U right) => left.Equals(right);
    static U Recast<T, U>(T value) => (U)(object)value;

    [MethodImpl(MethodImplOptions.NoInlining)] static ref int PlaceOf(Cell cell) => ref ((ICell)cell).Place();
    [MethodImpl(MethodImplOptions.NoInlining)] static Span<int> PlacesOf(Cell cell) => ((ICell)cell).Places();
    [MethodImpl(MethodImplOptions.NoInlining)] static void Borrow(Cell cell, out Span<int> places) => ((ICell)cell).Lend(out places);

    static void Show<T>(string name, Func<T> compute)
    {
        try
        {
            Console.WriteLine($"{name}: {compute()}");
        }
        catch (Exception error)
        {
            Console.WriteLine($"{name}: {error.GetType().Name}");
        }
    }

    static void ShowComparers<T>() => Console.WriteLine($"{EqualityComparer<T>.Default} {Comparer<T>.Default}");

    static void Main()
    {
        Show("equal enums", () => (AreEqual(Small.Low, Small.Low), AreEqual(Wide.Top, Wide.Top)));
        Show("unequal enums", () => (AreEqual(Small.Low, Small.High), AreEqual(Wide.Top, Wide.Bottom)));
        Show("unlike enums", () => (AreEqual(Small.Low, Other.Low), AreEqual(Small.Low, (sbyte)-1)));
        Show("nullable enum", () => AreEqual(Small.Low, (Small?)Small.Low));

        Show("to nullable", () => (Recast<int, int?>(3), Recast<Pair, Pair?>(new("a", 4))));
        Show("from nullable", () => (Recast<int?, int>(5), Recast<Pair?, Pair>(new Pair("b", 6))));
        Show("from empty nullable", () => Recast<int?, int>(null));
        Show("enum to number", () => (Recast<Small, sbyte>(Small.Low), Recast<Small?, sbyte>(Small.Low)));
        Show("enum to nullable number", () => Recast<Small, sbyte?>(Small.Low));

        ref int place = ref PlaceOf(new Cell(7));
        Span<int> places = PlacesOf(new Cell(8));
        Borrow(new Cell(9), out Span<int> lent);
        Show("others run", () => PlaceOf(new Cell(1)) + PlacesOf(new Cell(2))[0]);
        Console.WriteLine($"references into boxes: {place} {places[0]} {lent[0]}");

        ShowComparers<string>();
        ShowComparers<object>();
        ShowComparers<int>();
        ShowComparers<int?>();
        ShowComparers<Small>();
        ShowComparers<Small?>();
        ShowComparers<Pair>();
        ShowComparers<Cell?>();
        ShowComparers<Plain>();
        ShowComparers<Derived>();
        ShowComparers<int[]>();
        ShowComparers<IComparable<object>>();
    }
}
