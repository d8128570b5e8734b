// Compiled with cases.cs. cases.out is what the two print on CoreCLR with its stack allocation off,
// but for the cases named AlwaysRemoved.
using System;
using System.Buffers;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Text;
using System.Threading.Tasks;

public static partial class Cases
{
    static readonly Dictionary<(int, int), int> byTuple = new() { [(1234, 2)] = 1 };
    static readonly Dictionary<string, object> bag = new();
    static readonly Hashtable table = new() { [1] = 1 };
    static readonly List<Plain> plains = [default, plain];
    static readonly int[] numbers = [1, 2, 3];
    static readonly StringBuilder builder = new(100);
    static readonly PropertyInfo lengthProperty = typeof(string).GetProperty("Length");
    static readonly Counter counter = new();
    static readonly Action step = counter.Step;
    static decimal price = 9.95m;
    static string text = "one two three";
    static Reading reading;
    static Square square = new() { Side = 3 };

    // More ways to box.
    public static void EnumToObject() => kept = access; // box
    public static void EnumToEnumBase() => kept = (Enum)access; // box
    public static void BoolToObject() => kept = flag; // box
    public static void DecimalToObject() => kept = price; // box
    public static void TupleToObject() => kept = (number, price); // box
    public static void NullableEnum() => kept = (Access?)access; // box
    public static void StructHoldingReference() => kept = new KeyValuePair<string, int>(text, number); // box
    public static void ObjectArrayInitializer() => kept = new object[] { number, text, flag }; // box
    public static void ObjectDictionaryValue() => bag[text] = number; // box
    public static void HashtableLookup() => flag = table.ContainsKey(number); // box
    public static void StaticObjectEquals() => flag = Equals(kept = number, number); // box
    public static void InheritedEquals() => flag = plain.Equals(plain); // box
    public static void InheritedHashCode() => flag = plain.GetHashCode() > 0; // box
    public static void EnumToString() => kept = access.ToString(); // box
    public static void EnumCompareTo() => flag = access.CompareTo(Access.Read) > 0; // box
    public static void InterfaceParameter() => flag = AreaOf(square) > 0; // box
    public static void ConditionalOfObjects() => kept = number > 0 ? number : text; // box
    public static void AppendFormat() => builder.Clear().AppendFormat("{0}{1}", number, price); // box
    public static void FormattableString() => kept = (FormattableString)$"{number}"; // box
    public static void ConvertChangeType() => kept = Convert.ChangeType(number, typeof(long)); // box
    public static void GenericToObject() => kept = AsObject(price);
    public static void ArrayGetValue() => kept = numbers.GetValue(1);
    public static void UntypedEnumeration() { foreach (object item in (IEnumerable)numbers) kept = item; }
    public static void DictionaryThroughInterface() { foreach (var pair in (IDictionary<Keyed, int>)Opaque(byKeyed)) flag = pair.Value > 0; }
    public static void ListContainsPlainStruct() => flag = plains.Contains(plain);
    public static void PropertyByReflection() => kept = lengthProperty.GetValue(text);
    public static void ActivatorOfStruct() => kept = Activator.CreateInstance(typeof(Plain));
    public static void UnionOfStruct() => reading = price;

    // CoreCLR needs its stack allocation to be rid of these, though it always is.
    public static void AlwaysRemovedNullableNullCheck() => flag = IsNull(some);
    public static void AlwaysRemovedEnumEquals() => flag = access.Equals(Access.Read);

    // What looks like a box and is none.
    public static void UnionOfClass() => reading = text;
    public static void UnionWrittenOut() { WideReading wide = price; flag = wide is decimal amount && amount > 0; }
    public static void BoxThenUnbox() => flag = (int)(object)number > 0;
    public static void GenericCastThroughObject() => flag = Reinterpret<int, int>(number) > 0;
    public static void InterfaceCallOnCast() => flag = ((IShape)square).Area() > 0;
    public static void ConstrainedCall() => flag = AreaOfAny(square) > 0;
    public static void GenericInterfaceTest() => flag = IsShape(square);
    public static void GenericTestThenCall() => flag = AreaIfShape(square) > 0;
    public static void GetTypeOfValue() => kept = number.GetType();
    public static void ValueThroughObjectToNullable() => some = (int?)(object)number;
    public static void NullableThroughObjectToValue() => flag = (int)(object)some > 0;
    public static void KeepValueAlive() => GC.KeepAlive(number);
    public static void EnumHashCode() => flag = access.GetHashCode() > 0;
    public static void DefaultComparerOfEnum() => flag = EqualityComparer<Access>.Default.Equals(access, Access.Read);
    public static void DefaultComparerOfNullable() => flag = Comparer<int?>.Default.Compare(some, none) > 0;
    public static void TupleKey() => flag = byTuple.ContainsKey((number, 2));
    public static void CombinedHashCode() => flag = HashCode.Combine(number, access, keyed) > 0;
    public static void InterpolatedEnum() => kept = $"{access}";
    public static void AppendInterpolated() => builder.Clear().Append($"{number} {price}");
    public static void ParamsSpan() => flag = SumOf(number, number, number) > 0;

    // Strings, arrays and collections.
    public static void NumberToString() => kept = number.ToString();
    public static void SmallNumberToString() => kept = (number % 10).ToString();
    public static void SplitText() => kept = text.Split(' ');
    public static void JoinNumbers() => kept = string.Join(",", list);
    public static void UpperCase() => kept = text.ToUpperInvariant();
    public static void NewBuilder() => kept = new StringBuilder().Append(text).Append(text).ToString();
    public static void EncodeText() => kept = Encoding.UTF8.GetBytes(text);
    public static void ParseSlice() => flag = int.Parse("12345".AsSpan(1, 2)) > 0;
    public static void EmptyCollectionExpression() => kept = (int[])[];
    public static void ReadOnlyCollectionExpression() => kept = (IReadOnlyList<int>)[number, 2];
    public static void CollectionWithCapacity() => kept = (List<int>)[with(capacity: 8), number];
    public static void ArrayRange() => kept = numbers[1..];
    public static void RectangularArray() => kept = new int[3, 4];
    public static void CloneArray() => kept = numbers.Clone();
    public static void UninitializedArray() => kept = GC.AllocateUninitializedArray<byte>(3000);
    public static void RentedArray() => ArrayPool<byte>.Shared.Return(ArrayPool<byte>.Shared.Rent(100));
    public static void GrowingDictionary() { var grown = new Dictionary<int, int>(); for (int i = 0; i < 8; i++) grown[i] = i; kept = grown; }
    public static void LinqGroupBy() => kept = list.GroupBy(x => x % 2).ToList();
    public static void LinqOrderBy() => kept = list.OrderBy(x => -x).ToArray();

    // Objects, delegates and state machines.
    public static void RecordWith() => kept = holder with { Value = plain };
    public static void AnonymousObject() => kept = new { number, text };
    public static void NewOfTypeParameter() => kept = Make<Counter>();
    public static void ShallowCopy() => kept = counter.Copy();
    public static void Finalizable() => kept = new WeakReference<string>(text);
    public static void InstanceMethodGroup() => kept = (Action)counter.Step;
    public static void StaticMethodGroup() => kept = (Action)ToObject;
    public static void CombinedDelegates() => kept = step + step;
    public static void ClosureInLoop() { for (int i = 0; i < 3; i++) { int copy = i; kept = (Func<int>)(() => copy); } }
    public static void CapturingLocalFunction() { int local = number; flag = Twice() > 0; int Twice() => 2 * local; }
    public static void CompletedValueTask() => flag = QuickAnswer().Result > 0;
    public static void SuspendedTask() { var source = new TaskCompletionSource(); kept = After(source.Task); source.SetResult(); }

    [MethodImpl(MethodImplOptions.NoInlining)] static object Opaque(object value) => value;
    [MethodImpl(MethodImplOptions.NoInlining)] static int AreaOf(IShape shape) => shape.Area();
    static object AsObject<T>(T value) => value; // box
    static TTo Reinterpret<TFrom, TTo>(TFrom value) => (TTo)(object)value;
    static int AreaOfAny<T>(T shape) where T : IShape => shape.Area();
    static bool IsShape<T>(T value) => value is IShape;
    static int AreaIfShape<T>(T value) => value is IShape ? ((IShape)value).Area() : 0;
    static int SumOf(params ReadOnlySpan<int> values) => values[0] + values[^1];
    static T Make<T>() where T : new() => new T();
    static async ValueTask<int> QuickAnswer() { await Task.CompletedTask; return number; }
    static async Task After(Task task) => await task;
}

interface IShape { int Area(); }
struct Square : IShape { public int Side; public int Area() => Side * Side; }
class Counter { int steps; public void Step() => steps++; public Counter Copy() => (Counter)MemberwiseClone(); }
union Reading(decimal, string);

[Union]
readonly struct WideReading : IUnion
{
    readonly decimal? amount;
    readonly string text;
    public WideReading(decimal value) => amount = value;
    public WideReading(string value) => text = value;
    public object Value => amount ?? (object)text;
    public bool HasValue => amount != null || text != null;
    public bool TryGetValue(out decimal value) { value = amount ?? 0; return amount != null; }
    public bool TryGetValue(out string value) => (value = text) != null;
}
