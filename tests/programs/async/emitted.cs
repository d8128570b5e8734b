// Awaiting methods that C# does not write: they return their task by a tail call or a jump, or are marked async by hand.
using System;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;

public abstract class Maker
{
    public abstract Task<int> Tail(int depth);
    public abstract Task<int> TailIndirect(Func<Task<int>> work);
    public abstract Task<int> Jump(int value);
    public abstract Task<int> Marked(int value);

    public async Task<int> Later(int value)
    {
        await Task.Yield();
        return value + 1;
    }
}

static class Program
{
    static void Define(TypeBuilder type, string name, Action<ILGenerator> write, MethodImplAttributes flags = 0)
    {
        Type parameter = typeof(Maker).GetMethod(name).GetParameters()[0].ParameterType;
        MethodBuilder method =
            type.DefineMethod(name, MethodAttributes.Public | MethodAttributes.Virtual, typeof(Task<int>), [parameter]);
        method.SetImplementationFlags(flags);
        write(method.GetILGenerator());
    }

    static void CallInTail(ILGenerator code, MethodInfo callee)
    {
        code.Emit(OpCodes.Tailcall);
        code.Emit(OpCodes.Callvirt, callee);
        code.Emit(OpCodes.Ret);
    }

    static async Task Main()
    {
        MethodInfo later = typeof(Maker).GetMethod(nameof(Maker.Later));
        TypeBuilder type = AssemblyBuilder.DefineDynamicAssembly(new("emitted"), AssemblyBuilderAccess.Run)
            .DefineDynamicModule("emitted").DefineType("Made", TypeAttributes.Public, typeof(Maker));
        Define(type, nameof(Maker.Tail), code =>
        {
            Label deeper = code.DefineLabel();
            code.Emit(OpCodes.Ldarg_1);
            code.Emit(OpCodes.Brtrue, deeper);
            code.Emit(OpCodes.Ldarg_0);
            code.Emit(OpCodes.Ldc_I4_7);
            CallInTail(code, later);
            code.MarkLabel(deeper);
            code.Emit(OpCodes.Ldarg_0);
            code.Emit(OpCodes.Ldarg_1);
            code.Emit(OpCodes.Ldc_I4_1);
            code.Emit(OpCodes.Sub);
            CallInTail(code, typeof(Maker).GetMethod(nameof(Maker.Tail)));
        });
        Define(type, nameof(Maker.TailIndirect), code =>
        {
            code.Emit(OpCodes.Ldarg_1);
            CallInTail(code, typeof(Func<Task<int>>).GetMethod("Invoke"));
        });
        Define(type, nameof(Maker.Jump), code => code.Emit(OpCodes.Jmp, later));
        Define(type, nameof(Maker.Marked), code =>
        {
            code.Emit(OpCodes.Ldarg_1);
            code.Emit(OpCodes.Ldarg_0);
            code.Emit(OpCodes.Ldarg_1);
            code.Emit(OpCodes.Call, later);
            code.Emit(OpCodes.Call, typeof(AsyncHelpers)
                .GetMethod("Await", 1, [typeof(Task<>).MakeGenericType(Type.MakeGenericMethodParameter(0))])
                .MakeGenericMethod(typeof(int)));
            code.Emit(OpCodes.Mul);
            code.Emit(OpCodes.Ret);
        }, MethodImplAttributes.Async);

        var made = (Maker)Activator.CreateInstance(type.CreateType());
        Console.WriteLine(await made.Tail(1000));
        Console.WriteLine(await made.TailIndirect(() => made.Later(2)));
        Console.WriteLine(await made.Jump(4));
        Console.WriteLine(await made.Marked(6));
    }
}
