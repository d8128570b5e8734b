// CIL that C# does not write, and CIL that is not valid.
using System;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using static System.Reflection.Emit.OpCodes;

public struct Triple { public object A; public long B; public string C; public override string ToString() => $"{A} {B} {C}"; }

public unsafe class Program
{
    static readonly ModuleBuilder module = AssemblyBuilder.DefineDynamicAssembly(new("Cil"), AssemblyBuilderAccess.Run).DefineDynamicModule("Cil");
    static int count;

    public static void Say(string text) => Console.Write(text + " ");
    public static string Join(int a, Triple b, double c) => $"{a} {b} {c}";
    [UnmanagedCallersOnly] static int Negate(int value) => -value;
    static MethodInfo Own(string name) => typeof(Program).GetMethod(name);

    static void Run(string what, Type result, object[] arguments, Action<ILGenerator, MethodBuilder> write)
    {
        TypeBuilder type = module.DefineType($"T{count++}", TypeAttributes.Public);
        MethodBuilder method = type.DefineMethod("Run", MethodAttributes.Public | MethodAttributes.Static, result, Type.GetTypeArray(arguments));
        write(method.GetILGenerator(), method);
        Console.Write($"{what}: ");
        try { Console.WriteLine(type.CreateType().GetMethod("Run").Invoke(null, BindingFlags.DoNotWrapExceptions, null, arguments, null)); }
        catch (Exception e) { Console.WriteLine(e is RuntimeWrappedException wrapped ? $"wrapped {wrapped.WrappedException}" : e.GetType().Name); }
    }

    static void Run(string what, Type result, object[] arguments, Action<ILGenerator> write) => Run(what, result, arguments, (il, _) => { write(il); il.Emit(Ret); });
    static void Run(string what, Type result, object[] arguments, params OpCode[] codes) => Run(what, result, arguments, il => Array.ForEach(codes, il.Emit));
    static void Say(ILGenerator il, string text) { il.Emit(Ldstr, text); il.Emit(Call, Own("Say")); }

    static void Regions()
    {
        foreach (int divisor in new[] { 1, 0 })
            Run("fault", null, [divisor], il =>
            {
                il.BeginExceptionBlock(); il.BeginExceptionBlock(); il.Emit(Ldc_I4_1); il.Emit(Ldarg_0); il.Emit(Div); il.Emit(Pop);
                il.BeginFaultBlock(); Say(il, "fault"); il.EndExceptionBlock(); Say(il, "after");
                il.BeginExceptFilterBlock(); il.Emit(Pop); Say(il, "filter"); il.Emit(Ldc_I4_1);
                il.BeginCatchBlock(null); il.Emit(Pop); Say(il, "caught"); il.EndExceptionBlock();
            });
        Run("throw a string", null, ["text"], Ldarg_0, Throw);
        Run("catch a string", typeof(object), ["text"], il =>
        {
            il.DeclareLocal(typeof(object));
            il.BeginExceptionBlock(); il.Emit(Ldarg_0); il.Emit(Throw);
            il.BeginCatchBlock(typeof(string)); il.Emit(Stloc_0); il.EndExceptionBlock(); il.Emit(Ldloc_0);
        });
        Run("leave empties the stack", typeof(int), [], il => { Label next = il.DefineLabel(); il.Emit(Ldc_I4_1); il.Emit(Leave, next); il.MarkLabel(next); il.Emit(Ldc_I4_2); });
    }

    static void Calls()
    {
        Triple triple = new() { A = "a", B = 2, C = "c" };
        Run("jmp", typeof(string), [1, triple, 3.5], (il, _) => { il.Emit(Ldc_I4_7); il.Emit(Starg_S, (byte)0); il.Emit(Jmp, Own("Join")); });
        Run("jmp in constant stack", typeof(int), [3_000_000], (il, self) =>
        {
            Label more = il.DefineLabel();
            il.Emit(Ldarg_0); il.Emit(Brtrue, more); il.Emit(Ldc_I4_M1); il.Emit(Ret);
            il.MarkLabel(more); il.Emit(Ldarg_0); il.Emit(Ldc_I4_1); il.Emit(Sub); il.Emit(Starg_S, (byte)0); il.Emit(Jmp, self);
        });
        foreach (bool isIndirect in new[] { false, true })
            Run("tail call that grows its arguments", typeof(Triple), [1_000_000, triple], (il, self) =>
            {
                Type[] wide = [typeof(int), typeof(Triple), .. Array.ConvertAll(new int[9], _ => typeof(long))];
                MethodBuilder other = ((TypeBuilder)self.DeclaringType).DefineMethod("Wide", MethodAttributes.Static, typeof(Triple), wide);
                ILGenerator back = other.GetILGenerator();
                back.Emit(Ldarga_S, (byte)1); back.Emit(Ldarg_1); back.Emit(Ldfld, typeof(Triple).GetField("B")); back.Emit(Ldarg_S, (byte)10); back.Emit(Add); back.Emit(Stfld, typeof(Triple).GetField("B"));
                back.Emit(Ldarg_0); back.Emit(Ldc_I4_1); back.Emit(Sub); back.Emit(Ldarg_1); back.Emit(Tailcall); back.Emit(Call, self); back.Emit(Ret);
                Label more = il.DefineLabel();
                il.Emit(Ldarg_0); il.Emit(Brtrue, more); il.Emit(Ldarg_1); il.Emit(Ret);
                il.MarkLabel(more); il.Emit(Ldarg_0); il.Emit(Ldarg_1);
                for (long i = 1; i <= 9; i++) il.Emit(Ldc_I8, i);
                if (isIndirect) { il.Emit(Ldftn, other); il.Emit(Tailcall); il.EmitCalli(Calli, CallingConventions.Standard, typeof(Triple), wide, null); }
                else { il.Emit(Tailcall); il.Emit(Call, other); }
                il.Emit(Ret);
            });
        Run("tail callvirt", typeof(string), [new Version(1, 2)], il => { il.Emit(Ldarg_0); il.Emit(Tailcall); il.Emit(Callvirt, typeof(object).GetMethod("ToString")); });
        Run("calli with this", typeof(string), [new Version(3, 4)], il => { il.Emit(Ldarg_0); il.Emit(Dup); il.Emit(Ldvirtftn, typeof(object).GetMethod("ToString")); il.EmitCalli(Calli, CallingConventions.HasThis, typeof(string), [], null); });
        Run("calli on a struct", typeof(string), [triple], il => { il.Emit(Ldarga_S, (byte)0); il.Emit(Ldftn, typeof(Triple).GetMethod("ToString")); il.EmitCalli(Calli, CallingConventions.HasThis, typeof(string), [], null); });
        Run("calli to C", typeof(int), [(nint)(delegate* unmanaged<int, int>)&Negate], il => { il.Emit(Ldc_I4_5); il.Emit(Ldarg_0); il.EmitCalli(Calli, CallingConvention.Cdecl, typeof(int), [typeof(int)]); });
        Run("call without dispatch", typeof(string), [new Version(1, 2)], il => { il.Emit(Ldarg_0); il.Emit(Call, typeof(object).GetMethod("ToString")); });
        Run("callvirt on a box", typeof(string), [12], il => { il.Emit(Ldarg_0); il.Emit(Box, typeof(int)); il.Emit(Callvirt, typeof(IConvertible).GetMethod("GetTypeCode")); il.Emit(Box, typeof(TypeCode)); il.Emit(Callvirt, typeof(Enum).GetMethod("ToString", [])); });
    }

    static void Values()
    {
        Run("cpobj", typeof(Triple), [new Triple { A = 1, C = "c" }], il => { il.DeclareLocal(typeof(Triple)); il.Emit(Ldloca_S, (byte)0); il.Emit(Ldarga_S, (byte)0); il.Emit(Cpobj, typeof(Triple)); il.Emit(Ldloc_0); });
        Run("cpobj of a reference", typeof(string), ["a", "b"], il => { il.Emit(Ldarga_S, (byte)0); il.Emit(Ldarga_S, (byte)1); il.Emit(Cpobj, typeof(string)); il.Emit(Ldarg_0); });
        Run("blocks", typeof(long), [0L, 0L], il =>
        {
            il.Emit(Ldarga_S, (byte)1); il.Emit(Ldc_I4, 0x101); il.Emit(Ldc_I4_8); il.Emit(Initblk);
            il.Emit(Ldarga_S, (byte)0); il.Emit(Ldarga_S, (byte)1); il.Emit(Ldc_I4_3); il.Emit(Unaligned, (byte)1); il.Emit(OpCodes.Volatile); il.Emit(Cpblk); il.Emit(Ldarg_0);
        });
        foreach (object value in new object[] { 1.5, -0f, double.NaN, float.PositiveInfinity })
            Run("ckfinite", value.GetType(), [value], Ldarg_0, Ckfinite);
        foreach (Type wanted in new[] { typeof(long), typeof(int) })
            Run("refanyval", typeof(int), [6L], il => { il.Emit(Ldarga_S, (byte)0); il.Emit(Mkrefany, typeof(long)); il.Emit(Refanyval, wanted); il.Emit(Ldind_I4); });
        Run("refanytype", typeof(Type), ["s"], il => { il.Emit(Ldarga_S, (byte)0); il.Emit(Mkrefany, typeof(string)); il.Emit(Refanytype); il.Emit(Call, typeof(Type).GetMethod("GetTypeFromHandle")); });
        Run("unbox in place", typeof(object), [5], il => { il.Emit(Ldarg_0); il.Emit(Box, typeof(int)); il.Emit(Dup); il.Emit(Unbox, typeof(int)); il.Emit(Ldc_I4_8); il.Emit(Stind_I4); });
        Run("unbox as nullable", typeof(int?), [5], il => { il.Emit(Ldarg_0); il.Emit(Box, typeof(int)); il.Emit(Unbox, typeof(int?)); il.Emit(Ldobj, typeof(int?)); });
        Run("isinst nullable", typeof(object), [5], il => { il.Emit(Ldarg_0); il.Emit(Box, typeof(int)); il.Emit(Isinst, typeof(int?)); });
        Run("box a reference", typeof(string), ["s"], il => { il.Emit(Ldarg_0); il.Emit(Box, typeof(string)); il.Emit(Unbox_Any, typeof(string)); });
        Run("box truncates", typeof(object), [0x1FF], il => { il.Emit(Ldarg_0); il.Emit(Box, typeof(byte)); });
        Run("result truncates", typeof(sbyte), [0x1FF], Ldarg_0);
        Run("int with native int", typeof(nint), [-1, (nint)5], Ldarg_0, Ldarg_1, Add);
        Run("unsigned with native int", typeof(bool), [-1, (nint)(-1)], Ldarg_0, Ldarg_1, Ceq);
        Run("float with double", typeof(double), [0.1f, 0.1], Ldarg_0, Ldarg_1, Add);
        Run("conv.r.un", typeof(float), [-1L], Ldarg_0, Conv_R_Un);
        Run("shift by native int", typeof(int), [1, (nint)4], Ldarg_0, Ldarg_1, Shl);
        Run("sizeof a reference", typeof(int), [], il => il.Emit(Sizeof, typeof(string)));
        Run("readonly ldelema", typeof(object), [new[] { "x" }], il => { il.Emit(Ldarg_0); il.Emit(Ldc_I4_0); il.Emit(Readonly); il.Emit(Ldelema, typeof(object)); il.Emit(Ldind_Ref); });
        Run("floats meet", typeof(double), [1], il => { Label other = il.DefineLabel(), end = il.DefineLabel(); il.Emit(Ldarg_0); il.Emit(Brfalse, other); il.Emit(Ldc_R4, 0.1f); il.Emit(Br, end); il.MarkLabel(other); il.Emit(Ldc_R8, 0.2); il.MarkLabel(end); });
        Run("loop with a stack", typeof(int), [4], il => { Label loop = il.DefineLabel(); il.Emit(Ldc_I4_1); il.MarkLabel(loop); il.Emit(Ldarg_0); il.Emit(Mul); il.Emit(Ldarg_0); il.Emit(Ldc_I4_1); il.Emit(Sub); il.Emit(Dup); il.Emit(Starg_S, (byte)0); il.Emit(Brtrue, loop); });
        Run("break", typeof(int), [], Break, Ldc_I4_3);
    }

    static void Invalid()
    {
        Run("empty stack", typeof(int), [], Add);
        Run("no result", typeof(int), [], Nop);
        Run("extra result", null, [], Ldc_I4_1);
        Run("no such argument", typeof(int), [], Ldarg_3);
        Run("no such local", typeof(int), [], Ldloc_0);
        Run("falls off the end", null, [], (il, _) => il.Emit(Nop));
        Run("unknown opcode", null, [], Prefix3);
        Run("branch outside", null, [], il => il.Emit(Br, 100));
        Run("branch into an instruction", typeof(int), [], il => { il.Emit(Br_S, (byte)1); il.Emit(Ldc_I4, 0x2A16); });
        Run("stacks disagree", null, [1], il => { Label end = il.DefineLabel(); il.Emit(Ldarg_0); il.Emit(Brfalse, end); il.Emit(Ldc_I4_1); il.MarkLabel(end); });
        Run("endfinally outside", null, [], Endfinally);
        Run("rethrow outside", null, [], Rethrow);
        Run("return from a try", null, [], il => { il.BeginExceptionBlock(); il.Emit(Ret); il.BeginFinallyBlock(); il.EndExceptionBlock(); });
        Run("tail without a call", null, [], Tailcall, Nop);
        Run("jmp with a stack", typeof(string), [1, new Triple(), 3.5], (il, _) => { il.Emit(Ldc_I4_1); il.Emit(Jmp, Own("Join")); });
        Run("jmp to another signature", typeof(string), [1], (il, _) => il.Emit(Jmp, Own("Join")));
        Run("arglist", null, [], Arglist, Pop);
        Run("callvirt of a static", null, ["s"], il => { il.Emit(Ldarg_0); il.Emit(Callvirt, Own("Say")); });
        Run("call of an abstract", null, [new System.IO.MemoryStream()], il => { il.Emit(Ldarg_0); il.Emit(Call, typeof(System.IO.Stream).GetMethod("Flush")); });
        Run("box a span", typeof(object), [], il => { il.DeclareLocal(typeof(Span<int>)); il.Emit(Ldloc_0); il.Emit(Box, typeof(Span<int>)); });
        Run("bad token", null, [], il => il.Emit(Call, 0x06FFFFF0));
    }

    static void Main()
    {
        Regions();
        Calls();
        Values();
        Invalid();
    }
}
