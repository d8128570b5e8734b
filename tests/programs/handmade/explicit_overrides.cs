// Which method a call reaches, among explicit overrides that C# cannot declare. Each method returns its own name.
using System;
using System.Reflection;
using System.Reflection.Emit;
using static System.Reflection.Emit.OpCodes;

const MethodAttributes Virtual = MethodAttributes.Public | MethodAttributes.Virtual, Fresh = Virtual | MethodAttributes.NewSlot;
ModuleBuilder module = AssemblyBuilder.DefineDynamicAssembly(new AssemblyName("made"), AssemblyBuilderAccess.Run).DefineDynamicModule("made");

TypeBuilder twin = module.DefineType("Twin", TypeAttributes.Public);
MethodBuilder first = Define(twin, "First", Fresh);
twin.DefineMethodOverride(Define(twin, "Second", Fresh), first);
Type twins = twin.CreateType();
Show("its own method", twins, twins.GetMethod("First"));

TypeBuilder heir = module.DefineType("Heir", TypeAttributes.Public, twins);
Define(heir, "Second", Virtual);
Show("an heir overrides the body", heir.CreateType(), twins.GetMethod("First"));

heir = module.DefineType("OtherHeir", TypeAttributes.Public, twins);
Define(heir, "First", Virtual);
Show("an heir overrides the declaration", heir.CreateType(), twins.GetMethod("First"));

heir = module.DefineType("Both", TypeAttributes.Public, typeof(Plain));
Define(heir, "Run", Virtual);
heir.DefineMethodOverride(Define(heir, "Walk", Fresh), typeof(Plain).GetMethod("Run"));
Type both = heir.CreateType();
Show("by name and explicitly", both, typeof(Plain).GetMethod("Run"));
Show("the one by name", both, both.GetMethod("Run"));

// class Pair<A, B> : IRun<A>, IRun<B>, whose two interfaces are one when A is B.
TypeBuilder pair = module.DefineType("Pair", TypeAttributes.Public);
foreach (Type variable in pair.DefineGenericParameters("A", "B"))
{
    Type contract = typeof(IRun<>).MakeGenericType(variable);
    pair.AddInterfaceImplementation(contract);
    pair.DefineMethodOverride(Define(pair, $"For{variable.Name}", Fresh), TypeBuilder.GetMethod(contract, typeof(IRun<>).GetMethod("Run")));
}
Type pairs = pair.CreateType();
Show("two interfaces", pairs.MakeGenericType(typeof(int), typeof(long)), typeof(IRun<long>).GetMethod("Run"));
Try("two interfaces that coincide", () => pairs.MakeGenericType(typeof(int), typeof(int)));
Try("the same over a class", () => pairs.MakeGenericType(typeof(string), typeof(string)));

foreach (Type[] interfaces in new Type[][] { [typeof(ILeft), typeof(IRight)], [typeof(IAbstractAgain)] })
{
    Type type = module.DefineType($"With{interfaces[0].Name}", TypeAttributes.Public, null, interfaces).CreateType();
    Try("no one default", () => ((IWalk)Activator.CreateInstance(type)).Walk(1, ""));
}

static void Try(string what, Action action)
{
    try
    {
        action();
    }
    catch (Exception error)
    {
        Console.WriteLine($"{what}: {error.GetType().Name}: {error.Message}");
    }
}

static MethodBuilder Define(TypeBuilder type, string name, MethodAttributes flags)
{
    MethodBuilder method = type.DefineMethod(name, flags, typeof(string), []);
    ILGenerator il = method.GetILGenerator();
    il.Emit(Ldstr, $"{type.Name}.{name}");
    il.Emit(Ret);
    return method;
}

void Show(string what, Type type, MethodInfo method)
{
    object target = Activator.CreateInstance(type);
    Console.Write($"{what}: callvirt {Run(target, il => il.Emit(Callvirt, method))}, Invoke {method.Invoke(target, null)}");
    Console.Write($", delegate {method.CreateDelegate<Func<string>>(target)()}");
    if (!method.IsAbstract)
        Console.Write($", call {Run(target, il => il.Emit(Call, method))}, ldftn {Run(target, il =>
        {
            il.Emit(Ldftn, method);
            il.EmitCalli(Calli, CallingConventions.HasThis, typeof(string), [], null);
        })}");
    Console.WriteLine();
}

object Run(object target, Action<ILGenerator> call)
{
    TypeBuilder caller = module.DefineType($"Caller{Plain.Callers++}", TypeAttributes.Public);
    ILGenerator il = caller.DefineMethod("Run", MethodAttributes.Public | MethodAttributes.Static, typeof(string), [target.GetType()]).GetILGenerator();
    il.Emit(Ldarg_0);
    call(il);
    il.Emit(Ret);
    return caller.CreateType().GetMethod("Run").Invoke(null, [target]);
}

public interface IRun<T> { string Run(); }

public interface IWalk { void Walk(int steps, string where); }
public interface ILeft : IWalk { void IWalk.Walk(int steps, string where) { } }
public interface IRight : IWalk { void IWalk.Walk(int steps, string where) { } }
public interface IAbstractAgain : ILeft { abstract void IWalk.Walk(int steps, string where); }

public class Plain
{
    public static int Callers;

    public virtual string Run() => "Plain.Run";
}
