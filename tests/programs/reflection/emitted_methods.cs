// DynamicMethod: tokens of every kind, methods that call each other, raw bodies, traces, lifetime and tiering.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;
using static System.Reflection.Emit.OpCodes;

public class Counter<T> { public static int Count; public T Item; }

public class Program
{
    static DynamicMethod New(string name, Type result, params Type[] parameters) => new(name, result, parameters, typeof(Program), true);

    static DynamicMethod With(DynamicMethod method, Action<ILGenerator> write)
    {
        write(method.GetILGenerator());
        method.GetILGenerator().Emit(Ret);
        return method;
    }

    static void Show(string what, Func<object> get)
    {
        try { Console.WriteLine($"{what}: {get()}"); }
        catch (Exception e) { Console.WriteLine($"{what}: {e.GetType().Name}: {e.Message} {e.InnerException?.Message}"); }
    }

    // The first is complete, and has a delegate, before the second has any code.
    static object Mutual()
    {
        DynamicMethod even = New("Even", typeof(bool), typeof(int)), odd = New("Odd", typeof(bool), typeof(int));
        static Action<ILGenerator> Body(DynamicMethod other, int atZero) => il =>
        {
            Label more = il.DefineLabel();
            il.Emit(Ldarg_0); il.Emit(Brtrue, more); il.Emit(Ldc_I4, atZero); il.Emit(Ret);
            il.MarkLabel(more); il.Emit(Ldarg_0); il.Emit(Ldc_I4_1); il.Emit(Sub); il.Emit(Call, other);
        };
        var isEven = With(even, Body(odd, 1)).CreateDelegate<Func<int, bool>>();
        With(odd, Body(even, 0));
        GC.Collect();
        return $"{isEven(10)} {isEven(7)} {isEven.Method} {isEven.Method.DeclaringType == null}";
    }

    static object Tokens() => With(New("Tokens", typeof(string), typeof(Counter<(int, string)>), typeof(int[,])), il =>
    {
        il.DeclareLocal(typeof(List<KeyValuePair<int, string>[]>));
        il.Emit(Ldc_I4_5); il.Emit(Stsfld, typeof(Counter<string>).GetField("Count"));
        il.Emit(Ldstr, "{0} {1} {2} {3} {4} {5}"); il.Emit(Ldc_I4_6); il.Emit(Newarr, typeof(object));
        int index = 0;
        void Item(Action write) { il.Emit(Dup); il.Emit(Ldc_I4, index++); write(); il.Emit(Stelem_Ref); }
        Item(() => { il.Emit(Ldarg_0); il.Emit(Ldfld, typeof(Counter<(int, string)>).GetField("Item")); il.Emit(Box, typeof((int, string))); });
        Item(() => { il.Emit(Ldarg_1); il.Emit(Ldc_I4_0); il.Emit(Ldc_I4_1); il.EmitCall(Call, typeof(int[,]).GetMethod("Get"), null); il.Emit(Box, typeof(int)); });
        Item(() => il.Emit(Call, typeof(Array).GetMethod("Empty").MakeGenericMethod(typeof(Guid))));
        Item(() => { il.Emit(Ldtoken, typeof(Math).GetMethod("Cbrt")); il.Emit(Call, typeof(MethodBase).GetMethod("GetMethodFromHandle", [typeof(RuntimeMethodHandle)])); });
        Item(() => { il.Emit(Ldtoken, typeof(Dictionary<,>)); il.Emit(Call, typeof(Type).GetMethod("GetTypeFromHandle")); });
        Item(() => { il.Emit(Ldstr, ""); il.Emit(Ldsfld, typeof(string).GetField("Empty")); il.Emit(Ceq); il.Emit(Box, typeof(bool)); });
        il.Emit(Call, typeof(string).GetMethod("Format", [typeof(string), typeof(object[])]));
    }).Invoke(null, [new Counter<(int, string)> { Item = (1, "a") }, new[,] { { 3, 4 } }]) + $" {Counter<string>.Count} {Counter<object>.Count}";

    static object RawBody()
    {
        DynamicMethod method = New("Raw", typeof(int), typeof(string));
        DynamicILInfo info = method.GetDynamicILInfo();
        byte[] parse = BitConverter.GetBytes(info.GetTokenFor(typeof(int).GetMethod("Parse", [typeof(string)]).MethodHandle));
        info.SetCode([0x02, 0x28, .. parse, 0x0A, 0xDE, 5, 0x26, 0x15, 0x0A, 0xDE, 0, 0x06, 0x2A], 1);
        info.SetLocalSignature([0x07, 1, 0x08]);
        info.SetExceptions([1, 16, 0, 0, 0, 0, 0, 0, 9, 9, 0, 5, .. BitConverter.GetBytes(info.GetTokenFor(typeof(FormatException).TypeHandle))]);
        var call = method.CreateDelegate<Func<string, int>>();
        return $"{call("12")} {call("twelve")}";
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static string Caller() => new StackFrame(1).GetMethod().Name + " of " + Assembly.GetCallingAssembly().GetName().Name;

    static object Trace()
    {
        var fail = With(New("Failing", null, typeof(int[])), il => { il.Emit(Newobj, typeof(FormatException).GetConstructor([])); il.Emit(Throw); }).CreateDelegate<Action<int[]>>();
        try { fail(null); }
        catch (FormatException e) { return $"{e.StackTrace.Split('\n')[0]} {e.TargetSite} {e.Source}"; }
        finally { GC.KeepAlive(fail); }
        return null;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static WeakReference UseAndDrop()
    {
        DynamicMethod method = With(New("Dropped", null), _ => { });
        method.CreateDelegate<Action>()();
        return new(method);
    }

    static object Lifetime()
    {
        WeakReference[] methods = [.. Enumerable.Range(0, 20).Select(_ => UseAndDrop())];
        for (int i = 0; i < 4; i++) { GC.Collect(); GC.WaitForPendingFinalizers(); }
        return methods.Count(method => method.IsAlive) < 3;
    }

    static object Hot()
    {
        var sum = With(New("Sum", typeof(long), typeof(int)), il =>
        {
            Label loop = il.DefineLabel();
            il.DeclareLocal(typeof(long));
            il.MarkLabel(loop);
            il.Emit(Ldloc_0); il.Emit(Ldstr, "abc"); il.Emit(Call, typeof(string).GetProperty("Length").GetMethod); il.Emit(Ldarg_0); il.Emit(Xor); il.Emit(Conv_I8); il.Emit(Add); il.Emit(Stloc_0);
            il.Emit(Ldarg_0); il.Emit(Ldc_I4_1); il.Emit(Sub); il.Emit(Dup); il.Emit(Starg_S, (byte)0); il.Emit(Brtrue, loop);
            il.Emit(Ldloc_0);
        }).CreateDelegate<Func<int, long>>();
        return sum(30_000_000);
    }

    static object Threads()
    {
        Func<int>[] shared = [.. Enumerable.Range(0, 200).Select(i => With(New("Shared", typeof(int)), il => il.Emit(Ldc_I4, i)).CreateDelegate<Func<int>>())];
        ModuleBuilder module = AssemblyBuilder.DefineDynamicAssembly(new("Busy"), AssemblyBuilderAccess.Run).DefineDynamicModule("Busy");
        int Work(int thread) => Enumerable.Range(0, 25).Sum(i =>
        {
            TypeBuilder type = module.DefineType($"T{thread}_{i}", TypeAttributes.Public);
            for (int field = 0; field < 4; field++) type.DefineField($"f{field}", typeof(int), FieldAttributes.Public);
            return Activator.CreateInstance(type.CreateType()).GetType().GetFields().Length;
        }) + shared.Sum(call => call());
        return Task.WhenAll(Enumerable.Range(0, 4).Select(thread => Task.Factory.StartNew(() => Work(thread), TaskCreationOptions.LongRunning))).Result.Sum();
    }

    static void Main()
    {
        Show("mutual", Mutual);
        Show("tokens", Tokens);
        Show("raw body", RawBody);
        Show("closed", () => With(New("Closed", typeof(int), typeof(string)), il => { il.Emit(Ldarg_0); il.Emit(Callvirt, typeof(string).GetProperty("Length").GetMethod); }).CreateDelegate<Func<int>>("four")());
        Show("caller", () => With(new("Hosted", typeof(string), []), il => { il.Emit(Call, typeof(Program).GetMethod("Caller")); il.Emit(Callvirt, typeof(string).GetMethod("Trim", [])); }).Invoke(null, null));
        Show("current", () => With(New("Current", typeof(object)), il => il.Emit(Call, typeof(MethodBase).GetMethod("GetCurrentMethod"))).Invoke(null, null));
        Show("trace", Trace);
        Show("unwritten callee", () => With(New("Early", null), il => il.Emit(Call, New("Unwritten", null))).Invoke(null, null));
        Show("compiled at once", () => With(new("Eager", typeof(int), [], true), _ => { }).CreateDelegate<Func<int>>());
        Show("lifetime", Lifetime);
        Show("hot", Hot);
        Show("threads", Threads);
    }
}
