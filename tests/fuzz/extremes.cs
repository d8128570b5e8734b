// Writes assemblies with shapes that the fuzzers found, or that are too large for them to reach.
using System;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using static System.Reflection.Emit.OpCodes;

const TypeAttributes Struct = TypeAttributes.Public | TypeAttributes.Sealed | TypeAttributes.SequentialLayout;
const TypeAttributes Union = TypeAttributes.Public | TypeAttributes.Sealed | TypeAttributes.ExplicitLayout;

Code("a_value_meets_its_operand", il =>
{
    Label other = il.DefineLabel(), both = il.DefineLabel();
    Repeat(1, il, Ldarg_0, Ldarg_0);
    il.Emit(Brtrue, other);
    il.Emit(Ldind_Ref);
    il.Emit(Br, both);
    il.MarkLabel(other);
    il.Emit(Nop);
    il.MarkLabel(both);
});
Code("many_loads", il => { il.Emit(Ldarg_0); Repeat(100_000, il, Ldind_Ref); });
Code("many_copies", il => { il.Emit(Ldarg_0); Repeat(50_000, il, Dup); Repeat(50_000, il, Pop); });
Code("many_boxes", il => { il.Emit(Ldarg_0); for (int count = 0; count < 20_000; count++) { il.Emit(Unbox_Any, typeof(int)); il.Emit(Box, typeof(int)); } });
Code("many_cases", il =>
{
    Label end = il.DefineLabel();
    Label[] cases = [.. Enumerable.Range(0, 20_000).Select(_ => il.DefineLabel())];
    il.Emit(Ldc_I4_0);
    il.Emit(Switch, cases);
    foreach (Label label in cases)
    {
        il.Emit(Ldc_I4_0);
        il.Emit(Box, typeof(int));
        il.Emit(Br, end);
        il.MarkLabel(label);
    }
    il.Emit(Ldnull);
    il.MarkLabel(end);
});
Code("nested_handlers", il =>
{
    for (int depth = 0; depth < 2000; depth++)
        il.BeginExceptionBlock();
    for (int depth = 0; depth < 2000; depth++)
    {
        il.BeginFinallyBlock();
        il.EndExceptionBlock();
    }
    il.Emit(Ldnull);
});

Chain("many_bases", 2000, (module, name, last) => module.DefineType(name, TypeAttributes.Public, last));
Chain("nested_types", 600, (module, name, last) => last?.DefineNestedType(name, TypeAttributes.NestedPublic) ?? module.DefineType(name));
Chain("names_like_generated_ones", 1, (module, name, last) =>
{
    TypeBuilder outer = module.DefineType(name);
    outer.CreateType();
    foreach (string form in (string[])["<>{0}", "<Run>{0}", "<<Run>{0}>{0}__1", "<>{0}__DisplayClass"])
    {
        foreach (string odd in "$bcdefgyzFGM".Select(letter => string.Format(form, letter)))
        {
            module.DefineType(odd).CreateType();
            outer.DefineNestedType(odd, TypeAttributes.NestedPublic).CreateType();
        }
    }
    return outer;
});
Chain("unions_of_unions", 60, (module, name, last) =>
{
    TypeBuilder type = module.DefineType(name, Union, typeof(ValueType));
    type.DefineField("one", last ?? typeof(int), FieldAttributes.Public).SetOffset(0);
    type.DefineField("other", last ?? typeof(int), FieldAttributes.Public).SetOffset(0);
    return type;
});
Chain("references_that_triple", 60, (module, name, last) =>
{
    TypeBuilder type = module.DefineType(name, Struct, typeof(ValueType));
    type.SetCustomAttribute(new CustomAttributeBuilder(typeof(System.Runtime.CompilerServices.InlineArrayAttribute).GetConstructors()[0], [3]));
    type.DefineField("item", last ?? typeof(object), FieldAttributes.Public);
    return type;
});
Chain("names_that_double", 60, (module, name, last) =>
{
    TypeBuilder type = module.DefineType(name, TypeAttributes.Public);
    Type argument = name == "Level60" ? typeof(int) : type.DefineGenericParameters("T")[0];
    type.DefineField("item", argument, FieldAttributes.Public);
    type.SetParent(last?.MakeGenericType(typeof(Tuple<,>).MakeGenericType(argument, argument)));
    return type;
});
Chain("many_references", 1, (module, name, last) =>
{
    TypeBuilder type = module.DefineType(name, Union, typeof(ValueType));
    for (int index = 0; index < 40_000; index++)
        type.DefineField($"field{index}", typeof(object), FieldAttributes.Public).SetOffset(index * 8);
    return type;
});
Chain("many_overrides", 2, (module, name, last) =>
{
    TypeBuilder type = module.DefineType(name, TypeAttributes.Public | TypeAttributes.Abstract, last);
    for (int index = 0; index < 20_000; index++)
        type.DefineMethod($"Run{index}", MethodAttributes.Public | MethodAttributes.Virtual | MethodAttributes.Abstract);
    return type;
});

static void Repeat(int count, ILGenerator il, params OpCode[] opcodes)
{
    while (count-- > 0)
        Array.ForEach(opcodes, il.Emit);
}

static void Code(string file, Action<ILGenerator> write) => Chain(file, 1, (module, name, last) =>
{
    TypeBuilder type = module.DefineType(name);
    ILGenerator il = type.DefineMethod("Run", MethodAttributes.Static, typeof(object), [typeof(object)]).GetILGenerator();
    write(il);
    il.Emit(Ret);
    return type;
});

// Each type is made from the one before.
static void Chain(string file, int length, Func<ModuleBuilder, string, TypeBuilder, TypeBuilder> define)
{
    var assembly = new PersistedAssemblyBuilder(new AssemblyName(file), typeof(object).Assembly);
    ModuleBuilder module = assembly.DefineDynamicModule(file);
    TypeBuilder last = null;
    TypeBuilder[] types = [.. Enumerable.Range(1, length).Select(level => last = define(module, $"Level{level}", last))];
    Array.ForEach(types, type => type.CreateType());
    assembly.Save($"{file}.dll");
}
