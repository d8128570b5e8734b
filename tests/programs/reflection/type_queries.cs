// What reflection says of types: names, lookup by name, construction, constraints, interface maps and signatures.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

#pragma warning disable CS0067, CS0169, CS0649

interface IShape { double Area(); string Name => "shape"; static abstract IShape Unit(); T As<T>(); }
abstract class Figure { public abstract double Area(); public virtual int Sides { get; protected set; } public event Action Moved; protected virtual void Draw() { } }
class Square : Figure, IShape, IComparable<Square>
{
    public override double Area() => 1;
    public override int Sides => 4;
    protected new virtual void Draw() { }
    public static IShape Unit() => new Square();
    T IShape.As<T>() => default;
    int IComparable<Square>.CompareTo(Square other) => 0;
}
class Maker { public virtual Figure Make() => null; public virtual Figure Made => null; }
class SquareMaker : Maker { public override Square Make() => null; public override Square Made => null; }
class Outer<T> { public class Inner<U> { public Dictionary<T, U[]> Map; public V Pick<V>(T t, List<U> u) where V : U, new() => default; } public enum Mode { On } }
class Holder<T> { public virtual T Value { get; set; } public virtual void Put(T item) { } public static int Shared; }
class IntHolder : Holder<int> { public override int Value { get => 1; set { } } public override void Put(int item) { } }
class NeedsClass<T> where T : class { }
class NeedsStruct<T> where T : struct { }
class NeedsNew<T> where T : new() { }
class NeedsOrder<T> where T : IComparable<T> { }
class AllowsSpan<T> where T : allows ref struct { }
[Guid("0f0e0d0c-0b0a-0908-0706-050403020100")] interface IGuided { }
[StructLayout(LayoutKind.Explicit, Size = 24, Pack = 2, CharSet = CharSet.Unicode)]
struct Overlay { [FieldOffset(4)] public int A; [FieldOffset(8), MarshalAs(UnmanagedType.U1)] public bool B; }
unsafe class Signatures
{
    public volatile int Flag;
    public delegate*<int, ref string, void> Managed;
    public delegate* unmanaged[Cdecl, SuppressGCTransition]<int> Native;
    public int*[,] Grid;
    public string Name { get; init; }
    public virtual ref readonly int Look(in long key, out int[] found, params ReadOnlySpan<int> rest) => throw null;
    public void Defaults([Optional] int g, int a = 4, string b = "x", decimal c = 1.5m, DayOfWeek d = DayOfWeek.Friday, object e = null, double? f = 2) { }
    [DllImport("libc", EntryPoint = "getpid", SetLastError = true)] public static extern int Pid();
    public static int Guarded(int x) { try { fixed (char* p = "ab") return p[x]; } catch (FormatException) when (x > 0) { return 1; } finally { x++; } }
}

unsafe class Program
{
    const BindingFlags All = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance | BindingFlags.Static;

    static void Show(string what, Func<object> get)
    {
        try { object value = get(); Console.WriteLine($"{what}: {(value is IEnumerable list and not string ? string.Join("; ", list.Cast<object>()) : value ?? "null")}"); }
        catch (Exception e) { Console.WriteLine($"{what}: {e.GetType().Name}: {e.Message} {e.InnerException?.GetType().Name} {e.InnerException?.Message}"); }
    }

    static void Ordered<T>() where T : IComparable<T> { }

    static void Main()
    {
        Type inner = typeof(Outer<>.Inner<>), closed = typeof(Outer<int>.Inner<string>);
        Type[] types = [typeof(int), typeof(void), typeof(int?), typeof(int[]), typeof(int[,]), typeof(int).MakeArrayType(1), typeof(int*), typeof(int).MakeByRefType(),
            typeof(Span<>), inner, closed, inner.GetGenericArguments()[1], inner.GetField("Map").FieldType, inner.GetMethod("Pick").ReturnType, typeof(Outer<long>.Mode),
            typeof(delegate*<int, void>), typeof(IShape), typeof(Action<>), typeof(Enum), typeof(TypedReference), typeof(List<>).MakeArrayType(), typeof(Square[][])];
        foreach (Type t in types)
        {
            Show("names", () => new object[] { t, t.Name, t.Namespace, t.FullName, t.BaseType, t.DeclaringType, t.GetElementType(), t.Attributes });
            Show("  is", () => typeof(Type).GetProperties().Where(p => p.PropertyType == typeof(bool) && (bool)p.GetValue(t)).Select(p => p.Name).Order());
            Show("  has", () => new object[] { t.GetInterfaces().Length, t.GetMethods(All).Length, t.GetConstructors(All).Length, t.GetFields(All).Length, t.GetProperties(All).Length, t.MetadataToken >> 24 });
        }

        foreach (string name in new[] { "System.Int32[,][]*&", "Outer`1+Inner`1[[System.Int32],[Square]]", "System.Collections.Generic.Stack`1[[System.Uri, System.Private.Uri]], System.Collections",
            "System.String, mscorlib", "System.Object, netstandard", "square", "Outer`1+Missing", "Missing", "A, NoSuchAssembly", "NeedsClass`1[System.Int32]", "System.Void[]", "System.Int32&&", "Square[" })
            Show(name, () => Type.GetType(name, true));
        Show("any case", () => new[] { Type.GetType("outer`1+mode", true, true), Type.GetType("system.int32, system.runtime", true, true), Type.GetType("ÉCOLE", true, true), Type.GetType("nothing", false, true) });

        foreach (Type definition in new[] { typeof(NeedsClass<>), typeof(NeedsStruct<>), typeof(NeedsNew<>), typeof(NeedsOrder<>), typeof(AllowsSpan<>) })
            foreach (Type argument in new[] { typeof(int?), typeof(string), typeof(Span<int>) })
                Show("construct", () => definition.MakeGenericType(argument));
        Show("pointer argument", () => typeof(List<>).MakeGenericType(typeof(int*)));
        Show("method", () => typeof(Program).GetMethod("Ordered", All).MakeGenericMethod(typeof(Square)));
        Show("method", () => typeof(Program).GetMethod("Ordered", All).MakeGenericMethod(typeof(object)));
        Show("method", () => closed.GetMethod("Pick").MakeGenericMethod(typeof(int)));
        Show("constraints", () => inner.GetMethod("Pick").GetGenericArguments().SelectMany(v => v.GetGenericParameterConstraints().Append<object>(v.GenericParameterAttributes).Append(v.DeclaringMethod)));
        Show("rank", () => typeof(int).MakeArrayType(33));

        foreach (Type t in new[] { typeof(Square), typeof(SquareMaker), typeof(IntHolder), typeof(IShape), typeof(int[,]), typeof(Func<int>) })
            Show($"members of {t}", () => t.GetMembers(All).Where(m => m.DeclaringType == t || m.DeclaringType.Assembly == typeof(Program).Assembly).Select(m => $"{m.DeclaringType.Name}:{m}"));
        Show("base definitions", () => new[] { typeof(Square), typeof(IntHolder), typeof(SquareMaker) }.SelectMany(t => t.GetMethods(All | BindingFlags.DeclaredOnly)).Select(m => $"{m.Name}<{m.GetBaseDefinition().DeclaringType}"));
        foreach ((Type t, Type i) in new[] { (typeof(Square), typeof(IShape)), (typeof(Square), typeof(IComparable<Square>)), (typeof(List<int>), typeof(IEnumerable<int>)), (typeof(int[]), typeof(ICollection)), (typeof(int[]), typeof(IList<int>)), (typeof(Square), typeof(IDisposable)) })
            Show("map", () => { var map = t.GetInterfaceMap(i); return map.InterfaceMethods.Zip(map.TargetMethods, (a, b) => $"{a.Name}={b.DeclaringType.Name}.{b.Name}"); });
        Show("interfaces", () => typeof(string[]).GetInterfaces());

        MethodInfo put = typeof(Holder<string>).GetMethod("Put");
        Show("handles", () => new object[] { MethodBase.GetMethodFromHandle(put.MethodHandle, typeof(Holder<string>).TypeHandle) == put,
            MethodBase.GetMethodFromHandle(typeof(Holder<>).GetMethod("Put").MethodHandle, typeof(Holder<int>).TypeHandle),
            FieldInfo.GetFieldFromHandle(typeof(Holder<int>).GetField("Shared").FieldHandle, typeof(Holder<int>).TypeHandle).DeclaringType,
            typeof(Holder<int>).GetMemberWithSameMetadataDefinitionAs(put), put.HasSameMetadataDefinitionAs(typeof(Holder<>).GetMethod("Put")) });
        Show("field on another instantiation", () => FieldInfo.GetFieldFromHandle(typeof(Holder<object>).GetField("Shared").FieldHandle, typeof(Holder<string>).TypeHandle).DeclaringType);
        Module module = typeof(Program).Module;
        Show("tokens", () => new object[] { module.ResolveMethod(put.MetadataToken), module.ResolveType(inner.MetadataToken), module.ResolveField(inner.GetField("Map").MetadataToken), module.ResolveString(0x70000001), module.ScopeName });
        Show("bad token", () => module.ResolveType(0x02FFFFFF));
        Show("no context", () => Enumerable.Range(1, 40).Select(row => { try { return module.ResolveType(0x1B000000 + row) != null; } catch (ArgumentException) { return false; } }).Count(found => found));

        Type s = typeof(Signatures);
        Show("fields", () => s.GetFields().Select(f => $"{f} [{string.Join(",", f.GetRequiredCustomModifiers().AsEnumerable())}]"));
        Show("conventions", () => s.GetField("Native").GetModifiedFieldType().GetFunctionPointerCallingConventions().Select(t => t.Name).Order());
        Show("init", () => s.GetProperty("Name").SetMethod.ReturnParameter.GetRequiredCustomModifiers());
        Show("parameters", () => s.GetMethod("Look").GetParameters().Select(p => $"{p} {p.Attributes} {p.GetRequiredCustomModifiers().Length}"));
        Show("defaults", () => s.GetMethod("Defaults").GetParameters().Select(p => $"{p.HasDefaultValue} {p.DefaultValue} {p.RawDefaultValue?.GetType()}"));
        Show("import", () => s.GetMethod("Pid").GetCustomAttributesData());
        MethodBody body = s.GetMethod("Guarded").GetMethodBody();
        Show("body", () => body.LocalVariables.Concat<object>(body.ExceptionHandlingClauses).Append(body.GetILAsByteArray().Length).Append(body.MaxStackSize));
        StructLayoutAttribute layout = typeof(Overlay).StructLayoutAttribute;
        Show("layout", () => typeof(Overlay).GetField("B").GetCustomAttributes().Append<object>($"{layout.Value} {layout.Size} {layout.Pack} {layout.CharSet}"));
        Show("guids", () => new[] { typeof(IGuided).GUID, typeof(int[]).GUID });
        Show("made-up guids", () => new[] { typeof(Square).GUID, typeof(Outer<>.Mode).GUID, typeof(int).GUID, typeof(List<int>).GUID });
        Show("nullability", () => new NullabilityInfoContext().Create(typeof(string).GetMethod("IsNullOrEmpty").GetParameters()[0]).ReadState);

        Assembly own = typeof(Program).Assembly;
        Show("assembly", () => new object[] { own.FullName, own.EntryPoint, own.IsDynamic, own.IsCollectible, own.ImageRuntimeVersion, own.GetExportedTypes().Length, own.GetTypes().Length, own == Assembly.GetEntryAssembly(), own.GetName().Flags, own.GetName().CultureName });
        Show("references", () => own.GetReferencedAssemblies().Select(name => name.FullName).Take(2));
        Show("core", () => new object[] { typeof(object).Assembly.GetName().FullName, Assembly.Load("System.Runtime").GetForwardedTypes().Contains(typeof(List<>).GetInterfaces()[0].GetGenericTypeDefinition()) });
        Show("sizes", () => new[] { typeof(Overlay), typeof(string), typeof(int?), typeof(int*) }.Select(t => RuntimeHelpers.SizeOf(t.TypeHandle)));
    }
}

class école { }
