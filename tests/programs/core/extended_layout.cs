// C structs and C unions by [ExtendedLayout]: as values, in reflection and to the marshaller.
using System;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

var number = new Number { real = 1f };
Console.WriteLine($"{number.bits:X} {number.low} {Flip(number).real}");
number.low = 1;
Console.WriteLine($"{number.real:R} {number.Equals(Flip(Flip(number)))} {((Number)(object)number).bits:X}");
Console.WriteLine(Widen(new Either<double> { value = -2.5 }).value);
Tagged[] tagged = [new() { tag = 1, number = number }, new() { flag = true, letter = 'x' }];
Console.WriteLine($"{tagged[0].number.bits:X} {tagged[1].letter} {tagged[0].Equals(tagged[1])}");

foreach (Type type in new[] { typeof(Number), typeof(Tagged), typeof(Flags) })
{
    Console.Write($"{type} {type.StructLayoutAttribute.Value} {type.IsLayoutSequential} {type.IsExplicitLayout}");
    Console.Write($" {RuntimeHelpers.SizeOf(type.TypeHandle)} {Marshal.SizeOf(type)}:");
    foreach (FieldInfo field in type.GetFields())
        Console.Write($" {field.Name} {Marshal.OffsetOf(type, field.Name)}");
    Console.WriteLine();
}
Console.WriteLine(Magnitude(new Real { value = -3 }).value);

try
{
    typeof(Either<>).MakeGenericType(typeof((int, int)));
}
catch (TypeLoadException error)
{
    Console.WriteLine(error.Message);
}

TypeBuilder made = AssemblyBuilder.DefineDynamicAssembly(new AssemblyName("made"), AssemblyBuilderAccess.Run)
    .DefineDynamicModule("made").DefineType("Made", TypeAttributes.Sealed, typeof(ValueType));
made.SetCustomAttribute(new(typeof(StructLayoutAttribute).GetConstructor([typeof(LayoutKind)]), [LayoutKind.Extended]));
made.SetCustomAttribute(new(typeof(ExtendedLayoutAttribute).GetConstructors()[0], [ExtendedLayoutKind.CUnion]));
made.DefineField("one", typeof(int), FieldAttributes.Public);
made.DefineField("other", typeof(int), FieldAttributes.Public);
Type created = made.CreateType();
Console.WriteLine($"{created.StructLayoutAttribute.Value} {RuntimeHelpers.SizeOf(created.TypeHandle)}");

[MethodImpl(MethodImplOptions.NoInlining)]
static Number Flip(Number number)
{
    number.bits ^= int.MinValue;
    return number;
}

static Either<double> Widen(Either<double> either)
{
    either.word = 1;
    return either;
}

[DllImport("libm.so.6", EntryPoint = "fabs")]
static extern Real Magnitude(Real real);

[ExtendedLayout(ExtendedLayoutKind.CUnion)] struct Number { public float real; public int bits; public byte low; }
[ExtendedLayout(ExtendedLayoutKind.CUnion)] struct Real { public double value; public float half; }
[ExtendedLayout(ExtendedLayoutKind.CUnion)] struct Flags { public bool flag; public char letter; public byte low; }
[ExtendedLayout(ExtendedLayoutKind.CUnion)] struct Either<T> { public T value; public short word; }
[ExtendedLayout(ExtendedLayoutKind.CStruct)] struct Tagged { public byte tag; public bool flag; public char letter; public Number number; public byte last; }
