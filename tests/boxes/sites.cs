// What `vitro boxes --all` says of each line. A comment lists the line's findings, with semicolons between them: a
// code, a type in quotes, and then any of sometimes, callee, loop and throw. A line without one has none.
#nullable disable
using System;
using System.Collections;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;

[Flags] enum Access { Read = 1, Write = 2 }
interface IShape { int Area(); int Twice() => 2 * Area(); }
interface ICounter { void Bump(); int Count { get; } }
struct Plain : IShape { public int X, Y; public int Area() => X * Y; }
struct Counter : ICounter { int count; public void Bump() => count++; public int Count => count; }
struct Ranked : IComparable { public int X; public int CompareTo(object other) => X - ((Ranked)other).X; }
struct Spot { public float X, Y; }
record struct Keyed(int X, int Y);
record struct Wrapper(Plain Value);
record Holder(Plain Value);
public struct Money { public decimal Amount; }
public record Invoice(Money Total); // BOX11 'Money' sometimes callee

class PlainComparer : IEqualityComparer<Plain>
{
    public bool Equals(Plain one, Plain other) => one.X == other.X;
    public int GetHashCode(Plain plain) => plain.X;
}

static class Conversions
{
    static object kept;
    static readonly object Zero = 0; // BOX01 'int'

    static void ToObject(int number) => kept = number; // BOX01 'int'
    static Enum ToEnum(Access access) => access; // BOX01 'Access'
    static IShape ToInterface(Plain plain) => plain; // BOX02 'Plain'
    static void Maybe(int? number) => kept = number; // BOX01 'int' sometimes
    static Type TypeOfMaybe(int? number) => number.GetType(); // BOX06 'int' sometimes
    static void Either(bool flag) => kept = flag ? 1.5 : "text"; // BOX01 'double'
    static void Params(long number) => Keep(number, "text"); // BOX03 'long'
    static void Span(long number) => KeepSpan(number, 'c'); // BOX03 'long'; BOX03 'char'
    static void OneInSpan(long number) => KeepSpan(number); // BOX03 'long'
    static string Format(int number) => string.Format("{0}", number); // BOX04 'int'
    static void FormatMany(int a) => Console.WriteLine("{0}{1}{2}{3}", a, a, a, a); // BOX04 'int'
    static string Interpolate(int number, Access access, Keyed keyed) => $"{number} {access} {keyed}";
    static string InterpolatePlain(Plain plain) => $"{plain}"; // BOX06 'Plain' sometimes callee
    static string Concatenate(int number) => "n=" + number;
    static void Untyped(ArrayList list, int number) => list.Add(number); // BOX05 'int'
    static string Inherited(Plain plain) => plain.ToString(); // BOX06 'Plain'
    static int InheritedHash(Plain plain) => plain.GetHashCode(); // BOX06 'Plain'
    static bool InheritedEquals(Plain plain) => plain.Equals(plain); // BOX11 'Plain'; BOX06 'Plain'
    static string EnumName(Access access) => access.ToString(); // BOX06 'Access'
    static bool OtherEnum(Access access) => access.Equals(DayOfWeek.Monday); // BOX11 'DayOfWeek'; BOX06 'Access'
    static int EnumHash(Access access) => access.GetHashCode();
    static int Overridden(Keyed keyed) => keyed.GetHashCode();
    static int DefaultMethod(Plain plain) => ((IShape)plain).Twice(); // BOX07 'Plain'
    static Func<int> Delegate(Plain plain) => plain.Area; // BOX08 'Plain'
    static Access Parse(string text) => (Access)Enum.Parse(typeof(Access), text); // BOX12 'Access' callee
    static Access ParseTyped(string text) => Enum.Parse<Access>(text);
    static void Keep(params object[] values) => kept = values;
    static void KeepSpan(params ReadOnlySpan<object> values) => kept = values[0];
}

static class Hidden
{
    static bool HasFlag(Access access) => access.HasFlag(Access.Read); // BOX13 'Access'
    static bool SameEnum(Access access) => access.Equals(Access.Read); // BOX13 'Access'
    static int Called(Plain plain) => ((IShape)plain).Area(); // BOX13 'Plain'
    static Type TypeOf(Plain plain) => plain.GetType(); // BOX13 'Plain'
    static bool IsNull<T>(T value) => value == null; // BOX13 'int'
    static int AsInt<T>(T value) => value is int number ? number : 0; // BOX13 'int'
    static int Cast<T>(T value) => typeof(T) == typeof(int) ? (int)(object)value : 0; // BOX13 'int'
    static void Use() => _ = IsNull(1) && AsInt(1) > Cast(1) + Cast(2L);

    static void Throws(int number)
    {
        if (number < 0)
            throw new ArgumentOutOfRangeException(nameof(number), number, null); // BOX01 'int' throw
        if (number > 9)
            Fail(string.Format("{0}", number)); // BOX04 'int' throw
    }

    static void Fail(string message) => throw new InvalidOperationException(message);
    static Exception Make(int number) => new FormatException(string.Format("{0}", number)); // BOX04 'int' throw

    static void Serves(ArrayList list)
    {
        for (int number = 0; ; number++)
        {
            list.Add(number); // BOX05 'int' loop
            if (list.Count > 9)
                throw new InvalidOperationException();
        }
    }
}

static class Loops
{
    static object Find(int[] numbers, ArrayList seen)
    {
        foreach (int number in numbers)
        {
            seen.Add(number); // BOX05 'int' loop
            if (number > 0)
                return number; // BOX01 'int'
        }
        return null;
    }

    static IEnumerable<object> Yields(int count)
    {
        yield return count; // BOX01 'int'
        for (int number = 0; number < count; number++)
            yield return number; // BOX01 'int' loop
    }

    static async Task Awaits(ArrayList list)
    {
        list.Add(1); // BOX05 'int'
        while (list.Count < 9)
        {
            await Task.Yield();
            list.Add(2); // BOX05 'int' loop
        }
    }
}

static class Enumerators
{
    static readonly IEnumerable<int> Held = new HashSet<int>(), Fixed = new int[3];

    static void Field() { foreach (int item in Held) { } } // BOX09 'HashSet<int>.Enumerator' sometimes callee
    static void Array() { foreach (int item in Fixed) { } }
    static void Concrete(List<int> list) { foreach (int item in list) { } }
    static void Argument(IEnumerable<int> items) { foreach (int item in items) { } } // BOX09 'List<int>.Enumerator' sometimes callee
    static void Caller(List<int> list) => Argument(list);
    static void Unknown(IList<int> items) { foreach (int item in items) { } } // BOX09 'IEnumerator<int>' sometimes callee
    static void Query(List<int> list) { foreach (int item in list.Where(item => item > 0)) { } }
    static void Iterator() { foreach (int item in Numbers()) { } }
    static int SumOf(List<string> list) => list.Sum(text => text.Length); // BOX09 'List<string>.Enumerator' sometimes callee
    static int Sum(List<int> list) => list.Sum();
    static void Values() { foreach (Access access in Enum.GetValues(typeof(Access))) { } } // BOX05 'Access' sometimes callee loop
    static void Entries(Hashtable table) { foreach (DictionaryEntry entry in table) { } } // BOX05 'DictionaryEntry' sometimes callee loop
    static void Boxed(ArrayList list) { foreach (int item in list) { } }
    static IEnumerable<int> Numbers() { yield return 1; }
}

static class Callees
{
    static readonly HashSet<Plain> Compared = new(new PlainComparer());

    static bool Key(Dictionary<Plain, int> map, Plain key) => map.ContainsKey(key); // BOX11 'Plain' sometimes callee
    static bool GoodKey(Dictionary<Keyed, Plain> map, Keyed key) => map.ContainsKey(key);
    static bool EnumKey(Dictionary<Access, int> map, Access key) => map.ContainsKey(key);
    static bool TupleKey(HashSet<(int, Plain)> set) => set.Contains(default); // BOX11 'Plain' sometimes callee
    static bool RecordKey(HashSet<Wrapper> set) => set.Add(default); // BOX11 'Plain' sometimes callee
    static bool RecordClassKey(HashSet<Holder> set, Holder key) => set.Add(key); // BOX11 'Plain' sometimes callee
    static bool WithComparer(Plain key) => Compared.Add(key);
    static object Empty() => new Dictionary<Plain, int>();
    static bool Search(List<Plain> list, Plain item) => list.Contains(item);
    static bool SearchFloats(List<Spot> list, Spot item) => list.Contains(item); // BOX11 'Spot' sometimes callee
    static void Add(List<Plain> list, Plain item) => list.Add(item);
    static bool Remove(ConcurrentDictionary<int, Plain> map) => map.TryRemove(1, out _);
    static bool Sorted(SortedDictionary<int, Plain> map) => map.ContainsKey(1);
    static object Distinct(Plain[] items) => items.Distinct(); // BOX11 'Plain' sometimes callee
    static object DistinctWith(Plain[] items) => items.Distinct(new PlainComparer());
    static void Sort(List<Ranked> list) => list.Sort(); // BOX11 'Ranked' sometimes callee
    static void SortWith(List<Ranked> list) => list.Sort((one, other) => one.X - other.X);
    static bool Record(Holder one, Holder other) => one == other; // BOX11 'Plain' sometimes callee
    static string Print(Holder holder) => holder.ToString(); // BOX06 'Plain' sometimes callee
    static bool Default(Plain one) => EqualityComparer<Plain>.Default.Equals(one, one); // BOX11 'Plain' callee
    static bool GoodDefault(Keyed one) => EqualityComparer<Keyed>.Default.Equals(one, one);
    static async Task<Plain> Awaited() { await Task.Yield(); return default; }
}

static class Generics
{
    static object kept;

    static void Keep<T>(T value) => kept = value; // BOX10 'int' sometimes; BOX10 'Guid' sometimes
    static void Pass<T>(T value) => Keep(value);
    static void Unused<T>(T value) => kept = value;
    static void Fixed<T>(T value, long number) => kept = number; // BOX01 'long'
    static string Name<T>(T value) => value.ToString(); // BOX06 'Plain' sometimes
    static int Twice<T>(T shape) where T : IShape => shape.Twice(); // BOX07 'Plain' sometimes
    static int Area<T>(T shape) where T : IShape => shape.Area();
    static object Parsed<T>(string text) where T : IParsable<T> => T.Parse(text, null) is null ? 0.5f : null; // BOX01 'float'

    abstract class Visitor { public abstract object Visit<T>(T value); }
    class Boxer : Visitor { public override object Visit<T>(T value) => value; } // BOX10 'byte' sometimes
    class Cell<T> { public T Value; public override string ToString() => string.Format("{0}", Value); } // BOX04 'short' sometimes
    static class Cache<T> { public static readonly object Default = default(T); } // BOX10 'char' sometimes

    static void Use(Visitor visitor, Plain plain)
    {
        Keep(1);
        Keep("text");
        Pass(Guid.Empty);
        Fixed(1, 2);
        Fixed(1.5, 2);
        _ = Name(plain) + Name(1) + Twice(plain) + Area(plain);
        kept = visitor.Visit((byte)1) ?? Cache<char>.Default ?? new Cell<short>();
    }
}

union Token(Keyed, string, int);
union Outcome<T>(T, Exception);

static class Unions
{
    static Token OfStruct(Keyed keyed) => keyed; // BOX14 'Keyed' callee
    static Token OfClass(string text) => text;
    static Token[] InList(int number) => [number, "text"]; // BOX14 'int' callee
    static Outcome<long> OfArgument(long number) => number; // BOX14 'long' callee
    static Outcome<string> OfReference(string text) => text;
    static Outcome<T> Wrap<T>(T value) => value; // BOX14 'char' sometimes callee
    static int Match(Token token) => token switch { Keyed keyed => keyed.X, int number => number, _ => 0 };
    static Outcome<char> Use() => Wrap('c');

    extension(List<int> list)
    {
        public object First => list[0]; // BOX01 'int'
        public static List<object> operator -(List<int> other) => [with(capacity: 1), other[0]]; // BOX01 'int'
    }
}

class Mistakes
{
    readonly Counter frozen;
    Counter open;
    Counter Property => open;

    static long Widen(int number)
    {
        object box = number; // BOX01 'int'
        Console.WriteLine(box);
        return (long)box; // BOX20 'int'
    }

    static long Fine(bool flag)
    {
        object box = flag ? 1 : Boxed(); // BOX01 'int'
        return (long)box + (int)(object)Access.Read; // BOX13 'Access'
    }

    static long Guarded(int number)
    {
        object box = number; // BOX01 'int'
        Console.WriteLine(box);
        return box is long ? (long)box : 0;
    }

    static async Task<short> Later(int number)
    {
        object box = number; // BOX01 'int'
        await Task.Yield();
        return box is long ? default : (short)box; // BOX20 'int'
    }

    static object Boxed() => 1L; // BOX01 'long'
    void OnBox() => ((ICounter)open).Bump(); // BOX13 'Counter'; BOX21 'Counter'
    void Passed() => Bump(open); // BOX02 'Counter'; BOX21 'Counter'
    int Returned() => BumpAndRead(open); // BOX02 'Counter'
    static void Bump(ICounter counter) => counter.Bump();
    static int BumpAndRead(ICounter counter) { counter.Bump(); return counter.Count; }
    static void Unboxed(object box) => ((Counter)box).Bump(); // BOX21 'Counter'
    static void InPlace(object box) => ((ICounter)box).Bump();
    void OnReadonly() => frozen.Bump(); // BOX21 'Counter'
    static void OnIn(in Counter counter) => counter.Bump(); // BOX21 'Counter'
    void OnProperty() => Property.Bump(); // BOX21 'Counter'
    static void OnElement(List<Counter> list) => list[0].Bump(); // BOX21 'Counter'
    void OnField() => open.Bump();
    int Reads() => frozen.Count;
    int OwnCopy() { Counter copy = frozen; copy.Bump(); return copy.Count; }
}
