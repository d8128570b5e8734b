// Invoke, Activator, delegates, fields and stack traces at their edges. Each call is made three times, since CoreLib
// changes from the runtime's invoker to an emitted one.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Text.RegularExpressions;

#pragma warning disable CS0169, CS0414, CS0649

struct Wide { public long A, B; public string C; public Wide(long a) { A = a; B = -a; C = "w"; } public void Bump() => A++; public override string ToString() => $"({A} {B} {C})"; }
struct Seeded { public int Value; public Seeded() => Value = 7; public override string ToString() => $"seed {Value}"; }
enum Small : byte { One = 1 }
interface IGreeter { string Greet() => "default"; static abstract int Zero(); static virtual int One() => 1; }
class Greeter : IGreeter { public static int Zero() => 0; }
class Animal { public virtual string Sound() => "..."; public virtual string Tag<T>() => "animal"; }
class Dog : Animal { public override string Sound() => "woof"; public override string Tag<T>() => "dog " + typeof(T); }
class Broken { public static int Value = int.Parse("x"); static Broken() { } public static void Touch() { } }
class Hidden { Hidden() { } }
class Fussy { public Fussy() => throw new FormatException("fussy"); }
abstract class Unfinished { public Unfinished() { } public abstract void Run(); }
unsafe class Store
{
    public const string Constant = "constant";
    public static readonly int Frozen = 1;
    public static Wide Shared;
    public static string Text = "text";
    [ThreadStatic] public static int PerThread;
    public readonly double Fixed = 1;
    public Wide Nested;
    public int? Maybe;
    public Small Choice;
    public int* Address;
    public delegate*<void> Code;
}
class Tagged<T> { public static T Value; public static string Name() => MethodBase.GetCurrentMethod().DeclaringType.ToString(); }

static unsafe class Targets
{
    static int cell = 5;
    public static string Many(byte a, float b, Wide c, decimal d, int? e, Small f, double g, object h, char i, long j) => $"{a} {b} {c} {d} {e} {f} {g} {h} {(int)i} {j}";
    public static void Swap(ref int a, out string b, ref Wide c, ref int? d) { b = $"{a++}"; c.A++; d = d == null ? 1 : null; }
    public static long Widen(long value) => value;
    public static ref int Cell() => ref cell;
    public static ref int Nowhere() => ref Unsafe.NullRef<int>();
    public static int* Pointer(int* p) => p + 1;
    public static int? Maybe(bool has) => has ? 3 : null;
    public static Small Choice(Small value) => value;
    public static int Optional(int value = 9) => value;
    public static Span<int> Slice() => default;
    public static int Length(Span<int> span) => span.Length;
    public static T Same<T>(T value) => value;
    public static void Throw() => throw new FormatException("thrown");
    public static string Joined(string left, object right) => $"{left}|{right}";
    public static string Caller() => Assembly.GetCallingAssembly().GetName().Name + " " + Type.GetType("Dog");
}

delegate void Bumper(ref Wide wide);

unsafe class Program
{
    static string Outcome(Func<object> get)
    {
        try { object value = get(); return value is IEnumerable list and not string ? string.Join("; ", list.Cast<object>()) : $"{value ?? "null"}"; }
        catch (Exception e) { return $"{e.GetType().Name}: {e.Message} {e.InnerException?.GetType().Name}"; }
    }

    static void Show(string what, Func<object> get) => Console.WriteLine($"{what}: {string.Join(" THEN ", new[] { get, get, get }.Select(Outcome).Distinct())}");
    static MethodInfo Target(string name) => typeof(Targets).GetMethod(name);
    static void Call(string name, params object[] arguments) => Show(name, () => Target(name).Invoke(null, arguments.ToArray()));

    static void Invoking()
    {
        Call("Many", (byte)1, 2.5f, new Wide(3), 4.5m, 5, Small.One, 7.5, "h", 'i', 10L);
        Call("Many", new object[10]);
        Show("byrefs", () => { object[] values = [1, null, new Wide(1), null]; Target("Swap").Invoke(null, values); return values; });
        Call("Widen", 'a');
        Call("Widen", Small.One);
        Call("Widen", 1.5);
        Call("Widen");
        Call("Cell");
        Call("Nowhere");
        Show("Pointer", () => (long)Pointer.Unbox(Target("Pointer").Invoke(null, [Pointer.Box((void*)8, typeof(int*))])));
        Call("Maybe", true);
        Call("Maybe", false);
        Call("Choice", (byte)1);
        Call("Optional", Type.Missing);
        Call("Slice");
        Call("Length", [null]);
        Call("Same", 1);
        Call("Throw");
        Call("Caller");
        Show("unwrapped", () => Target("Throw").Invoke(null, BindingFlags.DoNotWrapExceptions, null, null, null));
        Show("generic", () => Target("Same").MakeGenericMethod(typeof(Wide)).Invoke(null, [new Wide(2)]));
        Show("box changes", () => { object box = new Wide(1); typeof(Wide).GetMethod("Bump").Invoke(box, null); return box; });
        Show("virtual", () => typeof(Animal).GetMethod("Sound").Invoke(new Dog(), null));
        Show("generic virtual", () => typeof(Animal).GetMethod("Tag").MakeGenericMethod(typeof(int)).Invoke(new Dog(), null));
        Show("default method", () => typeof(IGreeter).GetMethod("Greet").Invoke(new Greeter(), null));
        Show("static abstract", () => typeof(IGreeter).GetMethod("Zero").Invoke(null, null));
        Show("static virtual", () => typeof(IGreeter).GetMethod("One").Invoke(null, null));
        Show("object's on a box", () => typeof(object).GetMethod("ToString").Invoke(12, null));
        Show("array interface", () => typeof(IList<int>).GetMethod("IndexOf").Invoke(new[] { 4, 5 }, [5]));
        Show("array accessor", () => typeof(int[,]).GetMethod("Get").Invoke(new[,] { { 1, 2 } }, [0, 1]));
        Show("nullable", () => typeof(int?).GetProperty("HasValue").GetValue(3));
        Show("wrong target", () => typeof(Dog).GetMethod("Sound").Invoke("cat", null));
        Show("class constructor", () => typeof(Broken).GetMethod("Touch").Invoke(null, null));
        Show("invoker", () => MethodInvoker.Create(Target("Joined")).Invoke(null, "a", 1));
        Show("member", () => typeof(string).InvokeMember("Substring", BindingFlags.InvokeMethod, null, "hello", [3]));
        Show("current method", () => Tagged<int>.Name());
        Show("function pointer", () => ((delegate*<long, long>)Target("Widen").MethodHandle.GetFunctionPointer())(6));
    }

    static void Constructing()
    {
        foreach (Type type in new[] { typeof(Seeded), typeof(Wide), typeof(int?), typeof(Small), typeof(Hidden), typeof(Fussy), typeof(Unfinished), typeof(IGreeter), typeof(string), typeof(int[]), typeof(List<>), typeof(Span<int>), typeof(void), typeof(Action), typeof(int*), typeof(Broken) })
        {
            Show($"create {type}", () => Activator.CreateInstance(type));
            Show("  uninitialised", () => RuntimeHelpers.GetUninitializedObject(type));
        }
        Show("private", () => Activator.CreateInstance(typeof(Hidden), true));
        Show("struct", () => Activator.CreateInstance(typeof(Wide), 4));
        Show("string", () => Activator.CreateInstance(typeof(string), 'x', 3));
        Show("array", () => ((Array)Activator.CreateInstance(typeof(int[,]), 2, 3)).Length);
        Show("jagged", () => ((int[][])Activator.CreateInstance(typeof(int[][]), 2, 3))[1].Length);
        Show("nullable", () => typeof(int?).GetConstructors()[0].Invoke([4]));
        Show("again in place", () => { object box = new Wide(1); typeof(Wide).GetConstructors()[0].Invoke(box, [8]); return box; });
        Show("delegate", () => ((Func<long, long>)Activator.CreateInstance(typeof(Func<long, long>), null, Target("Widen").MethodHandle.GetFunctionPointer()))(2));
        Show("constructor invoker", () => ConstructorInvoker.Create(typeof(Wide).GetConstructors()[0]).Invoke(5L));
        Show("class constructor", () => typeof(Store).TypeInitializer.Invoke(null, null));
    }

    static void Binding()
    {
        MethodInfo sound = typeof(Animal).GetMethod("Sound");
        Show("open virtual", () => sound.CreateDelegate<Func<Dog, object>>()(new Dog()));
        Show("closed virtual", () => { var call = sound.CreateDelegate<Func<string>>(new Dog()); return $"{call()} {call.Method.DeclaringType}"; });
        Show("closed over null", () => sound.CreateDelegate<Func<string>>(null)());
        Show("closed static", () => Target("Joined").CreateDelegate<Func<string, string>>("left")("right"));
        Show("open struct", () => { Wide wide = new(1); typeof(Wide).GetMethod("Bump").CreateDelegate<Bumper>()(ref wide); return wide; });
        Show("open interface", () => typeof(IComparable).GetMethod("CompareTo").CreateDelegate<Func<IComparable, object, int>>()(1, 2));
        Show("enum as integer", () => Target("Choice").CreateDelegate<Func<byte, byte>>()(1));
        Show("no boxing", () => Target("Widen").CreateDelegate<Func<long, object>>());
        Show("open generic", () => Target("Same").CreateDelegate<Func<int, int>>());
        Show("by name", () => Delegate.CreateDelegate(typeof(Func<string>), new Dog(), "sound", true).DynamicInvoke());
        Show("equal", () => Target("Widen").CreateDelegate<Func<long, long>>().Equals((Func<long, long>)Targets.Widen));
        Show("generic method", () => ((Func<string, string>)Targets.Same).Method);
        Show("generic owner", () => ((Func<string>)Tagged<string>.Name).Method.DeclaringType);
    }

    static void Fields()
    {
        Store store = new();
        void Set(string name, object value) => Show($"set {name}", () => { FieldInfo field = typeof(Store).GetField(name); field.SetValue(store, value); return field.GetValue(store); });
        Console.WriteLine(Store.Frozen);
        Set("Constant", "x");
        Set("Frozen", 2);
        Set("Shared", new Wide(3));
        Set("Text", "other");
        Set("Text", 1);
        Set("PerThread", (short)4);
        Set("Fixed", 2f);
        Set("Nested", new Wide(5));
        Set("Nested", null);
        Set("Maybe", 6);
        Set("Maybe", null);
        Set("Choice", (byte)1);
        Set("Address", (nint)16);
        Set("Code", (nint)32);
        Show("failed class", () => typeof(Broken).GetField("Value").GetValue(null));
        Show("open class", () => typeof(Tagged<>).GetField("Value").GetValue(null));
        Show("direct", () => { Wide wide = default; typeof(Wide).GetField("C").SetValueDirect(__makeref(wide), "direct"); return typeof(Wide).GetField("C").GetValueDirect(__makeref(wide)); });
        Show("path", () => { store.Nested.B = 12; return TypedReference.ToObject(TypedReference.MakeTypedReference(store, [typeof(Store).GetField("Nested"), typeof(Wide).GetField("B")])); });
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static string Where<T>(T value) { StackFrame frame = new(0, true); return $"{frame.GetMethod()} line {frame.GetFileLineNumber()} from {new StackFrame(1).GetMethod().Name}"; }

    [MethodImpl(MethodImplOptions.NoOptimization)]
    static void Traces()
    {
        Console.WriteLine(Where(1));
        MethodInfo method = Target("Throw");
        try { method.Invoke(null, null); }
        catch (TargetInvocationException e)
        {
            Console.WriteLine($"{e.InnerException.TargetSite} {e.InnerException.Source}");
            Console.WriteLine(Regex.Replace(e.InnerException.StackTrace.Split('\n')[0], " in .*/", " in "));
        }
    }

    static void Main()
    {
        Invoking();
        Constructing();
        Binding();
        Fields();
        Traces();
    }
}
