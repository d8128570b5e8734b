// CIL that C# does not write: what is valid runs, and what is not throws when its method is first called.
using System;
using System.IO;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using static System.Reflection.Emit.OpCodes;

var assembly = new PersistedAssemblyBuilder(new AssemblyName("unusual"), typeof(object).Assembly);
ModuleBuilder module = assembly.DefineDynamicModule("unusual");
TypeBuilder cases = module.DefineType("Cases", TypeAttributes.Public);

ILGenerator Case(string name, params OpCode[] start)
{
    ILGenerator il = cases.DefineMethod(name, MethodAttributes.Public | MethodAttributes.Static, typeof(int), [typeof(int)]).GetILGenerator();
    return il.Then(start);
}

// Valid.

ILGenerator il = Case("a switch that carries the stack back", Ldarg_0);
Label again = il.Mark(), done = il.DefineLabel();
il.Then(Ldc_I4_1, Add, Dup).Emit(Switch, [again, again, again, again, done]);
il.Then(Neg).MarkLabel(done);
il.Then(Ret);

il = Case("a branch that carries the stack back", Ldarg_0, Ldc_I4_1);
again = il.Mark();
il.Then(Ldc_I4_3, Mul, Dup, Ldc_I4_8).Emit(Blt, again);
il.Then(Add, Ret);

il = Case("a local reached through a stored address");
il.DeclareLocal(typeof(int));
il.DeclareLocal(typeof(nint[]));
il.Then(Ldc_I4_7, Stloc_0, Ldc_I4_1).Emit(Newarr, typeof(nint));
il.Then(Dup, Stloc_1, Ldc_I4_0).Emit(Ldloca_S, (byte)0);
il.Then(Stelem_I, Ldloc_1, Ldc_I4_0, Ldelem_I, Ldind_I4, Ret);

il = Case("a thrown string is caught as it is");
il.DeclareLocal(typeof(int));
il.BeginExceptionBlock();
il.Emit(Ldstr, "thrown");
il.Then(Throw).BeginCatchBlock(typeof(Exception));
il.Then(Pop).BeginCatchBlock(typeof(string));
il.Emit(Call, typeof(string).GetMethod("get_Length"));
il.Then(Stloc_0).EndExceptionBlock();
il.Then(Ldloc_0, Ret);

il = Case("a thrown string reaches C# wrapped");
il.Emit(Ldstr, "thrown");
il.Then(Throw);

// An int beside a native int: the second operand is -1, and the first lies between its two extensions.
foreach (OpCode operation in new[] { Clt_Un, Cgt_Un, Clt, Div_Un, Rem_Un, Div, Add_Ovf_Un, And, Blt_Un, Bge_Un, Bne_Un })
{
    il = Case($"{operation} of a native int and an int");
    il.Emit(Ldc_I8, operation == Bne_Un ? uint.MaxValue : 3L << 33);
    il.Then(Conv_I, Ldarg_0, Neg);
    done = il.DefineLabel();
    if (operation.FlowControl == FlowControl.Cond_Branch)
        il.Emit(operation, done);
    else
        il.Then(operation, Conv_I8, Ldc_I4_7, Conv_I8, Rem);
    il.Then(operation.FlowControl == FlowControl.Cond_Branch ? Ldc_I4_0 : Conv_I4, Ret).MarkLabel(done);
    il.Then(Ldc_I4_1, Ret);
}

TypeBuilder twin = module.DefineType("Twin", TypeAttributes.Public);
const MethodAttributes Virtual = MethodAttributes.Public | MethodAttributes.Virtual | MethodAttributes.NewSlot;
MethodBuilder first = twin.DefineMethod("First", Virtual, typeof(int), []), second = twin.DefineMethod("Second", Virtual, typeof(int), []);
first.GetILGenerator().Then(Ldc_I4_1, Ret);
second.GetILGenerator().Then(Ldc_I4_2, Ret);
twin.DefineMethodOverride(second, first);
il = Case("a class overrides its own method");
il.Emit(Newobj, twin.DefineDefaultConstructor(MethodAttributes.Public));
il.Emit(Callvirt, first);
il.Then(Ret);
twin.CreateType();

TypeBuilder holder = module.DefineType("Holder", TypeAttributes.Public | TypeAttributes.BeforeFieldInit);
FieldBuilder data = holder.DefineInitializedData("data", [1, 0, 0, 0], FieldAttributes.Public);
il = holder.DefineTypeInitializer().GetILGenerator();
il.Emit(Ldsflda, data);
il.Then(Ldc_I4_5, Stind_I4, Ret);
FieldBuilder constant = holder.DefineField("constant", typeof(int), FieldAttributes.Public | FieldAttributes.Static | FieldAttributes.Literal);
constant.SetConstant(3);
holder.CreateType();
il = Case("a field in the image runs its class constructor");
il.Emit(Ldsflda, data);
il.Then(Ldind_I4, Ret);

// Invalid.

Case("no result", Ret);
Case("two results", Ldarg_0, Ldarg_0, Ret);
Case("a pop too many", Ldarg_0, Pop, Pop, Ldarg_0, Ret);
Case("no end", Ldarg_0, Pop);
Case("an argument that is not there", Ldarg_1, Ret);
Case("a local that is not there", Ldloc_0, Ret);
Case("a rethrow outside a handler", Rethrow);
Case("the end of no finally block", Endfinally);
Case("the end of no filter", Ldarg_0, Endfilter);
Case("stack memory above a value", Ldarg_0, Ldc_I4_8, Localloc, Pop, Ret);

il = Case("stack memory in a handler");
il.BeginExceptionBlock();
il.BeginFinallyBlock();
il.Then(Ldc_I4_8, Localloc, Pop).EndExceptionBlock();
il.Then(Ldarg_0, Ret);

il = Case("a return from a protected block");
il.BeginExceptionBlock();
il.Then(Ldarg_0, Ret).BeginFinallyBlock();
il.EndExceptionBlock();
il.Then(Ldarg_0, Ret);

il = Case("a branch out of a finally block");
done = il.DefineLabel();
il.BeginExceptionBlock();
il.BeginFinallyBlock();
il.Emit(Br, done);
il.EndExceptionBlock();
il.MarkLabel(done);
il.Then(Ldarg_0, Ret);

il = Case("a branch into a handler", Ldarg_0);
done = il.DefineLabel();
il.Emit(Brtrue, done);
il.BeginExceptionBlock();
il.BeginCatchBlock(typeof(object));
il.Then(Pop).MarkLabel(done);
il.Then(Nop).EndExceptionBlock();
il.Then(Ldarg_0, Ret);

il = Case("a value carried into a protected block", Ldarg_0);
il.BeginExceptionBlock();
il.Then(Pop).BeginFinallyBlock();
il.EndExceptionBlock();
il.Then(Ldarg_0, Ret);

il = Case("a leave into the middle of a protected block");
done = il.DefineLabel();
il.Emit(Leave, done);
il.BeginExceptionBlock();
il.Then(Nop).MarkLabel(done);
il.BeginFinallyBlock();
il.EndExceptionBlock();
il.Then(Ldarg_0, Ret);

il = Case("a filter that leaves two values");
il.BeginExceptionBlock();
il.Emit(Call, typeof(GC).GetMethod("Collect", []));
il.BeginExceptFilterBlock();
il.Then(Ldc_I4_1).BeginCatchBlock(null);
il.Then(Pop).EndExceptionBlock();
il.Then(Ldarg_0, Ret);

Case("a prefix out of place", OpCodes.Volatile, Ldarg_0, Ret);

il = Case("a number passed for an object", Ldarg_0);
il.Emit(Call, typeof(int).GetMethod("Parse", [typeof(string)]));
il.Then(Ret);

il = Case("an object passed for a number");
il.Emit(Ldstr, "text");
il.Emit(Call, typeof(Math).GetMethod("Sign", [typeof(int)]));
il.Then(Ret);

il = Case("a static method sought in an object");
il.Emit(Ldstr, "text");
il.Emit(Ldvirtftn, typeof(Math).GetMethod("Sign", [typeof(int)]));
il.Then(Conv_I4, Ret);

il = Case("a boxed span");
il.DeclareLocal(typeof(Span<int>));
il.Then(Ldloc_0).Emit(Box, typeof(Span<int>));
il.Then(Pop, Ldarg_0, Ret);

il = Case("a constant read as a field");
il.Emit(Ldsfld, constant);
il.Then(Ret);

il = Case("a call of an abstract method", Ldnull);
il.Emit(Call, typeof(Stream).GetMethod("get_CanRead"));
il.Then(Ret);

TypeBuilder picky = module.DefineType("Picky", TypeAttributes.Public);
MethodBuilder generic = picky.DefineMethod("Run", MethodAttributes.Public | MethodAttributes.Static, typeof(int), []);
generic.DefineGenericParameters("T")[0].SetGenericParameterAttributes(GenericParameterAttributes.ReferenceTypeConstraint);
generic.GetILGenerator().Then(Ldc_I4_1, Ret);
picky.CreateType();
il = Case("a method's constraint broken");
il.Emit(Call, generic.MakeGenericMethod(typeof(int)));
il.Then(Ret);

cases.CreateType();
var image = new MemoryStream();
assembly.Save(image);
foreach (MethodInfo method in Assembly.Load(image.ToArray()).GetType("Cases").GetMethods(BindingFlags.Public | BindingFlags.Static))
{
    try
    {
        Console.WriteLine($"{method.Name}: {method.CreateDelegate<Func<int, int>>()(1)}");
    }
    catch (Exception error)
    {
        Console.WriteLine($"{method.Name}: {error.GetType().Name}{(error as RuntimeWrappedException)?.WrappedException}");
    }
}

// Clauses, which ILGenerator would never get wrong. The code is: nop; leave END; endfinally; endfinally; END: ret.
void TryClauses(string name, params (int TryStart, int TryEnd, int HandlerStart, int HandlerEnd)[] finallies)
{
    var method = new DynamicMethod(name, typeof(void), []);
    DynamicILInfo body = method.GetDynamicILInfo();
    body.SetCode([0x00, 0xDE, 0x02, 0xDC, 0xDC, 0x2A], 1);
    body.SetLocalSignature([0x07, 0]);
    byte[] section = [0x01, (byte)(4 + 12 * finallies.Length), 0, 0];
    foreach (var (tryStart, tryEnd, start, end) in finallies)
        section = [.. section, 2, 0, (byte)tryStart, 0, (byte)(tryEnd - tryStart), (byte)start, 0, (byte)(end - start), 0, 0, 0, 0];
    body.SetExceptions(section);
    try
    {
        method.CreateDelegate<Action>()();
        Console.WriteLine($"{name}: runs");
    }
    catch (InvalidProgramException)
    {
        Console.WriteLine($"{name}: InvalidProgramException");
    }
}

TryClauses("nested clauses", (0, 3, 3, 4), (0, 4, 4, 5));
TryClauses("the outer clause first", (0, 4, 4, 5), (0, 3, 3, 4));
TryClauses("one handler for two clauses", (0, 3, 3, 5), (0, 3, 3, 5));
TryClauses("a handler within its own protected block", (0, 5, 3, 5));
TryClauses("an empty protected block", (1, 1, 3, 5));
TryClauses("falling out of a protected block", (0, 1, 3, 5));

static class Writing
{
    public static ILGenerator Then(this ILGenerator il, params OpCode[] opcodes)
    {
        foreach (OpCode opcode in opcodes)
            il.Emit(opcode);
        return il;
    }

    public static Label Mark(this ILGenerator il)
    {
        Label label = il.DefineLabel();
        il.MarkLabel(label);
        return label;
    }
}
