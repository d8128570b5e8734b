// AssemblyBuilder: every kind of member, types that are built side by side, and what CreateType refuses.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using static System.Reflection.Emit.OpCodes;

#pragma warning disable SYSLIB0037

public interface IConvert<T> { U Apply<U>(T value, Func<T, U> change); }
public abstract class Shape { public abstract double Area(); public virtual ref readonly int Peek(in int value) => ref value; }
[AttributeUsage(AttributeTargets.All, AllowMultiple = true)]
public class NoteAttribute(string text, Type kind) : Attribute { public int Weight; public override string ToString() => $"{text} {kind} {Weight}"; }

class HiddenAttribute : Attribute { }

class Program
{
    const MethodAttributes Static = MethodAttributes.Public | MethodAttributes.Static;
    const MethodAttributes Virtual = MethodAttributes.Public | MethodAttributes.Virtual | MethodAttributes.HideBySig;
    const BindingFlags Declared = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance | BindingFlags.Static | BindingFlags.DeclaredOnly;
    const TypeAttributes Struct = TypeAttributes.Public | TypeAttributes.Sealed | TypeAttributes.SequentialLayout;

    static readonly AssemblyBuilder assembly = AssemblyBuilder.DefineDynamicAssembly(new("Made, Version=1.2"), AssemblyBuilderAccess.Run);
    static readonly ModuleBuilder module = assembly.DefineDynamicModule("Made");

    static void Show(string what, Func<object> get)
    {
        try { object value = get(); Console.WriteLine($"{what}: {(value is IEnumerable list and not string ? string.Join("; ", list.Cast<object>()) : value ?? "null")}"); }
        catch (Exception e) { Console.WriteLine($"{what}: {e.GetType().Name}: {e.Message} {e.InnerException?.Message}"); }
    }

    static MethodBuilder Method(TypeBuilder type, string name, MethodAttributes attributes, Type result, Type[] parameters, Action<ILGenerator> write)
    {
        MethodBuilder method = type.DefineMethod(name, attributes, result, parameters);
        write(method.GetILGenerator());
        method.GetILGenerator().Emit(Ret);
        return method;
    }

    static CustomAttributeBuilder Attribute<T>(object[] arguments, params (string Name, object Value)[] fields) =>
        new(typeof(T).GetConstructor([.. arguments.Select(a => a is Type ? typeof(Type) : a.GetType())]), arguments, [.. fields.Select(f => typeof(T).GetField(f.Name))], [.. fields.Select(f => f.Value)]);

    static object Call(Type type, string name, params object[] arguments) => type.GetMethod(name).Invoke(null, arguments);

    // Their members' tokens alternate, so neither type's rows are consecutive.
    static object SideBySide()
    {
        TypeBuilder[] types = [module.DefineType("Even", TypeAttributes.Public), module.DefineType("Odd", TypeAttributes.Public)];
        List<MethodBuilder> steps = [];
        for (int i = 0; i < 40; i++)
        {
            TypeBuilder type = types[i % 2];
            FieldBuilder field = type.DefineField($"f{i}", i % 3 == 0 ? typeof(long) : typeof(int), FieldAttributes.Public | (i % 4 < 2 ? FieldAttributes.Static : 0));
            MethodBuilder step = Method(type, $"Step{i}", Static, typeof(int), [typeof(int)], il => { il.Emit(Ldarg_0); il.Emit(Ldc_I4, i); il.Emit(Add); if (i > 0) il.Emit(OpCodes.Call, steps[^1]); });
            MethodBuilder getter = Method(type, $"get_P{i}", Virtual, typeof(int), [], il => il.Emit(Ldc_I4, i));
            type.DefineProperty($"P{i}", default, typeof(int), []).SetGetMethod(getter);
            type.SetCustomAttribute(Attribute<NoteAttribute>([$"n{i}", typeof(int)]));
            steps.Add(step);
        }
        foreach (MethodBuilder step in steps) step.DefineParameter(1, default, "of" + step.Name);
        foreach (MethodBuilder step in steps) step.DefineParameter(0, default, null).SetCustomAttribute(Attribute<NoteAttribute>([step.Name, typeof(Shape)]));
        Type odd = types[1].CreateType(), even = types[0].CreateType();
        MethodInfo last = odd.GetMethod("Step39");
        object instance = Activator.CreateInstance(odd);
        odd.GetField("f39").SetValue(instance, 5);
        return new object[] { last.Invoke(null, [0]), last.GetParameters()[0].Name, last.ReturnParameter.GetCustomAttributes().Single(), last.MetadataToken == steps[39].MetadataToken,
            module.ResolveMethod(steps[6].MetadataToken), odd.GetProperties().Sum(p => (int)p.GetValue(instance)), odd.GetField("f39").GetValue(instance),
            string.Concat(even.GetFields().Select(f => f.Name)), even.GetMethods(Declared).Length, odd.GetCustomAttributesData()[19] };
    }

    static object Generic()
    {
        TypeBuilder type = module.DefineType("Space.Box`1", TypeAttributes.Public);
        GenericTypeParameterBuilder t = type.DefineGenericParameters("T")[0];
        t.SetInterfaceConstraints(typeof(IComparable<>).MakeGenericType(t));
        t.SetGenericParameterAttributes(GenericParameterAttributes.DefaultConstructorConstraint);
        Type face = typeof(IConvert<>).MakeGenericType(t);
        type.AddInterfaceImplementation(face);
        FieldBuilder last = type.DefineField("Last", t, FieldAttributes.Public);
        MethodBuilder apply = type.DefineMethod("Hidden", MethodAttributes.Private | MethodAttributes.Virtual | MethodAttributes.Final | MethodAttributes.NewSlot);
        GenericTypeParameterBuilder u = apply.DefineGenericParameters("U")[0];
        Type function = typeof(Func<,>).MakeGenericType(t, u);
        apply.SetSignature(u, null, null, [t, function], null, null);
        ILGenerator il = apply.GetILGenerator();
        il.Emit(Ldarg_0); il.Emit(Ldarg_1); il.Emit(Stfld, TypeBuilder.GetField(type.MakeGenericType(t), last));
        il.Emit(Ldarg_2); il.Emit(Ldarg_1); il.Emit(Callvirt, TypeBuilder.GetMethod(function, typeof(Func<,>).GetMethod("Invoke"))); il.Emit(Ret);
        type.DefineMethodOverride(apply, TypeBuilder.GetMethod(face, typeof(IConvert<>).GetMethod("Apply")));
        Type made = type.CreateType();
        var box = (IConvert<long>)Activator.CreateInstance(made.MakeGenericType(typeof(long)));
        return new object[] { box, box.Apply(21, x => $"{x * 2}"), box.GetType().GetField("Last").GetValue(box), made.GetGenericArguments()[0].GetGenericParameterConstraints()[0], made.GetMethods(Declared)[0] };
    }

    static object Members()
    {
        TypeBuilder type = module.DefineType("Members", TypeAttributes.Public | TypeAttributes.BeforeFieldInit, typeof(Shape));
        Method(type, "Area", Virtual, typeof(double), [], il => il.Emit(Ldc_R8, 2.5));
        Method(type, "Peeked", Static, typeof(int), [typeof(Shape), typeof(int)], il => { il.Emit(Ldarg_0); il.Emit(Ldarga_S, (byte)1); il.Emit(Callvirt, typeof(Shape).GetMethod("Peek")); il.Emit(Ldind_I4); });
        FieldBuilder numbers = type.DefineField("Numbers", typeof(short[]), FieldAttributes.Public | FieldAttributes.Static | FieldAttributes.InitOnly);
        FieldBuilder data = type.DefineInitializedData("data", [1, 0, 2, 0, 3, 1], FieldAttributes.Private);
        ILGenerator start = type.DefineTypeInitializer().GetILGenerator();
        start.Emit(Ldc_I4_3); start.Emit(Newarr, typeof(short)); start.Emit(Dup); start.Emit(Ldtoken, data);
        start.Emit(OpCodes.Call, typeof(RuntimeHelpers).GetMethod("InitializeArray")); start.Emit(Stsfld, numbers); start.Emit(Ret);
        type.DefineField("Text", typeof(string), FieldAttributes.Public | FieldAttributes.Static | FieldAttributes.Literal).SetConstant("grüß");
        MethodBuilder add = Method(type, "add_Changed", Virtual, null, [typeof(Action)], il => { il.Emit(Ldarg_1); il.Emit(Callvirt, typeof(Action).GetMethod("Invoke")); });
        type.DefineEvent("Changed", default, typeof(Action)).SetAddOnMethod(add);
        Method(type, "Grid", Static, typeof(int), [typeof(int)], il => { il.Emit(Ldc_I4_2); il.Emit(Ldarg_0); il.Emit(Newobj, module.GetArrayMethod(type.MakeArrayType(2), ".ctor", CallingConventions.HasThis, null, [typeof(int), typeof(int)])); il.Emit(OpCodes.Call, typeof(Array).GetProperty("Length").GetMethod); })
            .DefineParameter(1, ParameterAttributes.Optional, "width").SetConstant(7);
        Method(type, "Guarded", Static, typeof(string), [typeof(string)], il =>
        {
            il.DeclareLocal(typeof(string));
            il.BeginExceptionBlock(); il.Emit(Ldarg_0); il.Emit(OpCodes.Call, typeof(int).GetMethod("Parse", [typeof(string)])); il.Emit(Pop);
            il.BeginExceptFilterBlock(); il.Emit(Isinst, typeof(OverflowException)); il.Emit(Ldnull); il.Emit(Cgt_Un);
            il.BeginCatchBlock(null); il.Emit(Pop); il.Emit(Ldstr, "filtered"); il.Emit(Stloc_0);
            il.BeginCatchBlock(typeof(FormatException)); il.Emit(Pop); il.Emit(Ldstr, ""); il.Emit(Stloc_0);
            il.BeginFinallyBlock(); il.Emit(Ldloc_0); il.Emit(Ldstr, "!"); il.Emit(OpCodes.Call, typeof(string).GetMethod("Concat", [typeof(string), typeof(string)])); il.Emit(Stloc_0);
            il.EndExceptionBlock(); il.Emit(Ldloc_0);
        });
        type.DefinePInvokeMethod("Absolute", "libc", "abs", Static, CallingConventions.Standard, typeof(int), [typeof(int)], CallingConvention.Cdecl, CharSet.Ansi).SetImplementationFlags(MethodImplAttributes.PreserveSig);
        Type made = type.CreateType();
        var shape = (Shape)Activator.CreateInstance(made);
        made.GetEvent("Changed").GetAddMethod().Invoke(shape, [() => Console.Write("added ")]);
        return new object[] { shape.Area(), Call(made, "Peeked", shape, 4), string.Join(",", (short[])made.GetField("Numbers").GetValue(null)), made.GetField("Text").GetValue(null), Call(made, "Grid", Type.Missing),
            Call(made, "Guarded", "99999999999"), Call(made, "Guarded", "x"), Call(made, "Absolute", -8), made.GetMethod("Guarded").GetMethodBody().ExceptionHandlingClauses[1],
            string.Join(" | ", made.GetFields(Declared).Select(f => f.Attributes)), made.TypeInitializer.Attributes };
    }

    static object OtherKinds()
    {
        EnumBuilder colours = module.DefineEnum("Colour", TypeAttributes.Public, typeof(byte));
        colours.DefineLiteral("Red", (byte)1);
        colours.DefineLiteral("Blue", (byte)2);
        colours.SetCustomAttribute(Attribute<FlagsAttribute>([]));
        TypeBuilder function = module.DefineType("Function", TypeAttributes.Public | TypeAttributes.Sealed, typeof(MulticastDelegate));
        function.DefineConstructor(MethodAttributes.Public, CallingConventions.Standard, [typeof(object), typeof(IntPtr)]).SetImplementationFlags(MethodImplAttributes.Runtime);
        function.DefineMethod("Invoke", Virtual, typeof(long), [typeof(long)]).SetImplementationFlags(MethodImplAttributes.Runtime);
        TypeBuilder outer = module.DefineType("Odd+Name,", TypeAttributes.Public);
        TypeBuilder inner = outer.DefineNestedType("Inner", TypeAttributes.NestedPublic);
        Method(outer, "Own", Static, typeof(Type), [], il => { il.Emit(Ldtoken, inner); il.Emit(OpCodes.Call, typeof(Type).GetMethod("GetTypeFromHandle")); });
        Console.Write($"{inner.CreateType().FullName} ");
        MethodBuilder global = module.DefineGlobalMethod("Global", Static, typeof(int), []);
        global.GetILGenerator().Emit(Ldc_I4_8);
        global.GetILGenerator().Emit(Ret);
        module.CreateGlobalFunctions();
        return new object[] { Enum.ToObject(colours.CreateType(), 3), Delegate.CreateDelegate(function.CreateType(), typeof(Math).GetMethod("Abs", [typeof(long)])).DynamicInvoke(-3L),
            Call(outer.CreateType(), "Own"), outer.CreateType().GetNestedTypes().Length, module.GetMethod("Global").Invoke(null, null) };
    }

    static object PseudoAttributes()
    {
        TypeBuilder type = module.DefineType("Packed", Struct, typeof(ValueType));
        type.SetCustomAttribute(Attribute<StructLayoutAttribute>([LayoutKind.Explicit], ("Size", 20), ("CharSet", CharSet.Unicode)));
        type.SetCustomAttribute(Attribute<SerializableAttribute>([]));
        FieldBuilder field = type.DefineField("Flag", typeof(bool), FieldAttributes.Public);
        field.SetCustomAttribute(Attribute<FieldOffsetAttribute>([12]));
        field.SetCustomAttribute(Attribute<MarshalAsAttribute>([UnmanagedType.U1]));
        field.SetCustomAttribute(Attribute<NonSerializedAttribute>([]));
        MethodBuilder length = type.DefineMethod("Length", Static, typeof(nint), [typeof(byte[])]);
        length.SetCustomAttribute(Attribute<DllImportAttribute>(["libc"], ("EntryPoint", "strlen"), ("SetLastError", true), ("CharSet", CharSet.Ansi)));
        length.SetCustomAttribute(Attribute<MethodImplAttribute>([MethodImplOptions.NoInlining]));
        ParameterBuilder text = length.DefineParameter(1, default, "text");
        text.SetCustomAttribute(Attribute<InAttribute>([]));
        text.SetCustomAttribute(Attribute<MarshalAsAttribute>([UnmanagedType.LPArray], ("SizeConst", 4)));
        Type made = type.CreateType();
        MethodInfo method = made.GetMethod("Length");
        return new object[] { made.Attributes, RuntimeHelpers.SizeOf(made.TypeHandle), Marshal.OffsetOf(made, "Flag"), method.MethodImplementationFlags, method.Invoke(null, ["abc\0"u8.ToArray()]) }
            .Concat(made.GetField("Flag").CustomAttributes).Concat(method.CustomAttributes).Concat(method.GetParameters()[0].CustomAttributes);
    }

    static object CreatedOnRequest()
    {
        TypeBuilder holder = module.DefineType("Holder", TypeAttributes.Public), part = module.DefineType("Part", Struct, typeof(ValueType));
        part.DefineField("Wide", typeof(decimal), FieldAttributes.Public);
        holder.DefineField("Part", part, FieldAttributes.Public);
        ResolveEventHandler create = (_, e) => { Console.Write($"asked for {e.Name} "); return part.CreateType().Assembly; };
        AppDomain.CurrentDomain.TypeResolve += create;
        Type made = holder.CreateType();
        AppDomain.CurrentDomain.TypeResolve -= create;
        return made.GetField("Part").GetValue(Activator.CreateInstance(made));
    }

    static object AcrossAssemblies()
    {
        AssemblyBuilder twin = AssemblyBuilder.DefineDynamicAssembly(new("Made"), AssemblyBuilderAccess.RunAndCollect, [Attribute<NoteAttribute>(["twin", typeof(List<int>)], ("Weight", 2))]);
        TypeBuilder callee = module.DefineType("Callee", TypeAttributes.Public), caller = twin.DefineDynamicModule("Made").DefineType("Caller", TypeAttributes.Public);
        MethodBuilder target = Method(callee, "Name", Static, typeof(string), [callee, typeof(Environment.SpecialFolder)], il => il.Emit(Ldstr, "callee"));
        Method(caller, "Run", Static, typeof(string), [], il => { il.Emit(Ldnull); il.Emit(Ldc_I4_0); il.Emit(OpCodes.Call, target); });
        Type made = caller.CreateType();
        Show("too early", () => Call(made, "Run"));
        callee.CreateType();
        return new object[] { Call(made, "Run"), made.IsCollectible, made.Assembly, twin.GetCustomAttributes().Single(), string.Join(",", made.Assembly.GetReferencedAssemblies().Select(name => name.Name).Order()) };
    }

    static object Refused(string name, Action<TypeBuilder> spoil)
    {
        TypeBuilder type = module.DefineType(name, TypeAttributes.Public);
        spoil(type);
        return type.CreateType();
    }

    static void Main()
    {
        Show("side by side", SideBySide);
        Show("generic", Generic);
        Show("members", Members);
        Show("other kinds", OtherKinds);
        Show("pseudo-attributes", PseudoAttributes);
        Show("on request", CreatedOnRequest);
        Show("across", AcrossAssemblies);
        Type even = assembly.GetType("Even");
        Show("assembly", () => new object[] { even.AssemblyQualifiedName, even.Module.ScopeName, even.Module.Name, even.Assembly.IsDynamic, even.Assembly.GetTypes().Length, even.Assembly.GetName().HashAlgorithm,
            even.Assembly.GetType("space.box`1", true, true), AppDomain.CurrentDomain.GetAssemblies().Count(a => a.IsDynamic && a.GetName().Name == "Made"), even.Module.ModuleVersionId != Guid.Empty });
        Show("by name", () => Type.GetType(even.AssemblyQualifiedName, true));
        Show("own type in an attribute", () => ((Type)Refused("Noted", type => type.SetCustomAttribute(Attribute<NoteAttribute>(["own", even])))).GetCustomAttributes());
        Show("hidden attribute", () => ((Type)Refused("Marked", type => type.SetCustomAttribute(Attribute<HiddenAttribute>([])))).GetCustomAttributes().Count());
        Show("enum of an enum", () => Enum.GetUnderlyingType(module.DefineEnum("Second", TypeAttributes.Public, typeof(DayOfWeek)).CreateType()));
        Show("field access", () => Refused("G", type => type.DefineField("Odd", typeof(int), FieldAttributes.FieldAccessMask)));
        Show("negative offset", () => Refused("H", type => type.DefineField("Before", typeof(int), FieldAttributes.Public).SetOffset(-1)));
        Show("static with this", () => Refused("I", type => type.DefineConstructor(MethodAttributes.Static, CallingConventions.HasThis, []).GetILGenerator().Emit(Ret)));
        Show("interface", () => Refused("A", type => type.AddInterfaceImplementation(typeof(IDisposable))));
        Show("abstract", () => Refused("B", type => type.SetParent(typeof(Shape))));
        Show("sealed", () => Refused("C", type => { type.SetParent(typeof(Version)); }));
        Show("no body", () => Call((Type)Refused("D", type => type.DefineMethod("Empty", Static)), "Empty"));
        Show("override", () => Refused("E", type => type.DefineMethodOverride(Method(type, "Other", Virtual, typeof(string), [typeof(int)], il => il.Emit(Ldnull)), typeof(object).GetMethod("ToString"))));
        Show("unfinished field", () => Refused("F", type => type.DefineField("Value", module.DefineType("Never", Struct, typeof(ValueType)), FieldAttributes.Public)));
    }
}
