// The types that random programs are made of.
using System.Collections.Generic;
using System.Linq;

enum Kind { Integer, Float, Boolean, Vector, Struct, Class, Interface, Object, Nullable, Array, Span }

/// <summary>A type. Every array and span has at least <see cref="LeastLength"/> elements, and no stored reference is null.</summary>
sealed class Shape(string name, Kind kind, Shape element = null)
{
    public const int LeastLength = 4;

    public static readonly Shape[] Integers =
        [.. "int long uint ulong sbyte byte short ushort char nint nuint".Split().Select(name => new Shape(name, Kind.Integer))];
    public static readonly Shape Int = Integers[0], Long = Integers[1];
    public static readonly Shape Float = new("float", Kind.Float), Double = new("double", Kind.Float);
    public static readonly Shape Bool = new("bool", Kind.Boolean);
    public static readonly Shape Interface = new("IValue", Kind.Interface), Object = new("object", Kind.Object);

    public readonly Kind Kind = kind;
    public readonly Shape Element = element;
    public readonly List<Variable> Fields = [];
    public readonly List<Shape> Heirs = []; // Of a class, itself included.
    Shape array, span, nullable;

    public Shape ArrayOf => array ??= new($"{name}[]", Kind.Array, this);
    public Shape SpanOf => span ??= new($"Span<{name}>", Kind.Span, this);
    public Shape NullableOf => nullable ??= new($"{name}?", Kind.Nullable, this);

    public bool IsNumber => Kind is Kind.Integer or Kind.Float;
    public bool IsIndexed => Kind is Kind.Array or Kind.Span;
    public bool IsComposite => Kind is Kind.Struct or Kind.Class;

    /// <summary>Whether a variable of this type is, or leads through fields and elements to, one of that type.</summary>
    public bool Reaches(Shape wanted) =>
        this == wanted || (IsIndexed ? Element.Reaches(wanted) : Fields.Any(field => field.Shape.Reaches(wanted)));

    public override string ToString() => name;
}

/// <param name="IsReference">A ref local or parameter, which no lambda may capture.</param>
/// <param name="IsFixed">A loop's counter or subject, which its body may not assign.</param>
sealed record Variable(string Name, Shape Shape, bool IsReference = false, bool IsFixed = false);

/// <param name="MayThrow">It is called only where something catches.</param>
sealed record Routine(string Name, Shape Result, Variable[] Parameters, bool MayThrow);
