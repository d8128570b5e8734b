// Random expressions. Each is a primary expression of exactly the type asked for, and throws only if mayThrow is set.
using System.Collections.Generic;
using System.Linq;

sealed partial class Writer
{
    List<Variable> scope = [];
    readonly List<Routine> routines = [];
    bool mayThrow;

    static readonly long[] Edges =
        [0, 1, -1, 2, 3, 7, 31, 32, 63, 64, 127, 128, 255, 256, -128, 32767, 32768, 65535, int.MaxValue, int.MinValue, uint.MaxValue, 1L << 32, long.MaxValue, long.MinValue];

    string Constant(Shape shape)
    {
        if (shape.Kind == Kind.Boolean)
            return Pick("true", "false");
        if (shape.Kind == Kind.Float && Chance(60))
            return $"(({shape})({Pick("0.5", "-0.0", "1e10", "-3.75", "1e-40", "2.5", "1e19", "0.1", "255.9", "double.NaN", "double.PositiveInfinity")}))";
        return $"(({shape})({(Chance(50) ? Pick(Edges) : random.NextInt64() >> random.Next(64))}))";
    }

    Variable AnyVariable(System.Func<Variable, bool> suits)
    {
        List<Variable> found = [.. (Chance(12) ? scope.Concat(statics) : scope).Where(suits)];
        return found.Count > 0 ? Pick(found) : null;
    }

    string Index(string subject) => random.Next(10) switch
    {
        0 when mayThrow => $"{Value(Shape.Int, 0)} % 7",
        < 4 => $"{Value(Shape.Int, 0)} & {Shape.LeastLength - 1}",
        < 5 => $"{subject}.Length - 1",
        _ => $"{random.Next(Shape.LeastLength)}",
    };

    /// <summary>A variable, field or element of that type, or null if there is none.</summary>
    string Place(Shape wanted, bool isWritten = false)
    {
        Variable root = AnyVariable(variable => variable.Shape.Reaches(wanted) && !(isWritten && variable.IsFixed));
        if (root == null)
            return null;
        string path = root.Name;
        for (Shape shape = root.Shape; shape != wanted;)
        {
            Variable field = shape.IsIndexed ? null : Pick([.. shape.Fields.Where(field => field.Shape.Reaches(wanted))]);
            path += field == null ? $"[{Index(path)}]" : $".{field.Name}";
            shape = field?.Shape ?? shape.Element;
        }
        return path;
    }

    /// <summary>Not a constant, which the compiler would refuse to overflow or to divide by.</summary>
    string Unknown(Shape shape, int depth) => Place(shape) ?? $"Same({Value(shape, depth)})";

    string Value(Shape shape, int depth)
    {
        if (depth <= 0 || Chance(15))
            return (Chance(85) ? Place(shape) : null) ?? Create(shape, 0);
        depth--;
        return random.Next(100) switch
        {
            < 6 => $"({Value(Shape.Bool, depth)} ? {Value(shape, depth)} : {Value(shape, depth)})",
            < 12 => $"{Pick("Same", "Opaque", "Reboxed")}({Value(shape, depth)})",
            < 15 when Place(shape, true) is { } place => $"({place} = {Value(shape, depth)})",
            < 16 when mayThrow => $"(({shape}){Unboxed(shape, depth)})",
            < 40 when Call(routine => routine.Result == shape, depth) is { } call => call,
            _ => shape.Kind switch
            {
                Kind.Integer => Integer(shape, depth),
                Kind.Float => Floating(shape, depth),
                Kind.Boolean => Condition(depth),
                Kind.Vector => VectorOperation(shape, depth),
                _ => (Chance(40) ? Place(shape) : null) ?? Create(shape, depth),
            },
        };
    }

    string Unboxed(Shape shape, int depth) => Chance(50) ? Value(Shape.Object, depth) : $"(object){Value(shape, depth)}";

    string Call(System.Func<Routine, bool> suits, int depth)
    {
        List<Routine> callable = [.. routines.Where(routine => suits(routine) && (mayThrow || !routine.MayThrow))];
        if (callable.Count == 0 || loopDepth > 1)
            return null;
        Routine routine = Pick(callable);
        return $"{routine.Name}({List(routine.Parameters.Select(parameter => parameter.IsReference ? "ref " + Referent(parameter.Shape) : Value(parameter.Shape, depth)))})";
    }

    string Referent(Shape shape) => Place(shape, true) ?? $"(new[] {{ {Value(shape, 0)} }})[0]";

    string Create(Shape shape, int depth) => shape.Kind switch
    {
        Kind.Struct or Kind.Class =>
            $"(({shape})new {Pick(shape.Heirs)} {{ {List(shape.Fields.Select(field => $"{field.Name} = {Value(field.Shape, depth - 1)}"))} }})",
        Kind.Interface => $"((IValue){Value(AnyComposite(), depth)})",
        Kind.Object => $"((object){Value(Chance(60) ? AnyComposite() : Pick(Shape.Int, Shape.Double, AnyNumber()), depth)})",
        Kind.Nullable => $"(({shape}){(Chance(25) ? "null" : Value(shape.Element, depth))})",
        Kind.Vector => $"{VectorClass(shape)}.Create({Value(shape.Element, depth)}).WithElement(1, {Value(shape.Element, 0)})",
        Kind.Array when shape.Element.IsNumber && Chance(40) => $"(new {shape.Element}[{Shape.LeastLength} + ({Value(Shape.Int, 0)} & 7)])",
        Kind.Array when shape.Element.IsComposite => $"Repeated({Value(shape.Element, depth)}, {Value(shape.Element, 0)})",
        Kind.Array => $"(new {shape} {{ {List(Enumerable.Range(0, Shape.LeastLength + random.Next(3)).Select(_ => Value(shape.Element, 0)))} }})",
        _ => Constant(shape),
    };

    string Divisor(Shape shape, int depth) =>
        mayThrow && Chance(30) ? Unknown(shape, depth)
        : Chance(50) ? $"({shape}){Pick(2, 3, 4, 7, 10, 16, 100)}" : $"({shape})(({Value(shape, depth)} & 63) + 1)";

    string Integer(Shape shape, int depth) => random.Next(100) switch
    {
        < 36 => $"(({shape})({Value(shape, depth)} {Pick("+", "+", "-", "*", "&", "|", "^")} {Value(shape, depth)}))",
        < 44 => $"(({shape})({Value(shape, depth)} {Pick("<<", ">>", ">>>")} {Value(Shape.Int, depth)}))",
        < 51 => $"(({shape})({Unknown(shape, depth)} {Pick("/", "%")} {Divisor(shape, depth)}))",
        < 54 => $"(({shape})~{Value(shape, depth)})",
        < 57 when Place(shape, true) is { } place => Pick($"({place}++)", $"(--{place})"),
        < 60 when mayThrow => $"checked(({shape})(unchecked({Unknown(shape, 0)}) {Pick("+", "-", "*")} unchecked({Value(shape, depth)})))",
        < 62 when mayThrow => $"checked(({shape})unchecked({Unknown(AnyNumber(), depth)}))",
        < 66 when $"{shape}" != "char" => Pick(
            $"{shape}.{Pick("Min", "Max")}({Value(shape, depth)}, {Value(shape, depth)})",
            $"{shape}.{Pick("PopCount", "LeadingZeroCount", "TrailingZeroCount")}({Value(shape, depth)})",
            $"{shape}.RotateLeft({Value(shape, depth)}, {Value(Shape.Int, 0)})"),
        < 82 => $"(({shape}){Query(depth)})",
        _ => $"(({shape}){Value(AnyNumber(), depth)})",
    };

    /// <summary>A long that a struct, an object or a box gives.</summary>
    string Query(int depth)
    {
        Shape shape = AnyComposite();
        Variable any = AnyVariable(_ => true);
        return random.Next(9) switch
        {
            0 => $"BumpCopy({Value(shape, depth)}, {Value(Shape.Int, 0)})",
            1 => $"{Value(Shape.Interface, depth)}.Get()",
            2 => $"({Value(Shape.Object, depth)} is {shape} m{++names} ? m{names}.Get() : -2)",
            3 => $"(({Value(Shape.Object, depth)} as int?) ?? 3)",
            4 when mayThrow => $"({Value(Shape.Bool, depth)} ? {Value(Pick(classes), 0)} : null).Get()",
            5 or 6 when any != null => Digest(any.Shape, any.Name),
            _ => $"{Value(shape, depth)}.Get()",
        };
    }

    // Min and Max get no constant: CoreCLR 10 gives +0 for Min(-0.0, +0.0) where the first is one.
    string Floating(Shape shape, int depth) => random.Next(10) switch
    {
        < 5 => $"({Value(shape, depth)} {Pick("+", "-", "*", "/", "+", "*", "%")} {Value(shape, depth)})",
        5 => $"{shape}.{Pick("Abs", "Sqrt", "Floor", "Ceiling", "Round", "Truncate")}({Value(shape, depth)})",
        6 => Chance(50) ? $"(-{Value(shape, depth)})" : $"{shape}.{Pick("Min", "Max")}(Opaque({Value(shape, depth)}), Opaque({Value(shape, depth)}))",
        _ => $"(({shape}){Value(AnyNumber(), depth)})",
    };

    string Condition(int depth)
    {
        Shape number = AnyNumber(), subject = Pick(classes), vector = Pick(vectors);
        return random.Next(20) switch
        {
            < 3 => $"({Value(Shape.Bool, depth)} {Pick("&&", "||", "^", "&")} {Value(Shape.Bool, depth)})",
            3 => $"(!{Value(Shape.Bool, depth)})",
            4 => $"({Value(Pick(Shape.Object, Shape.Interface), depth)} is {Pick(AnyComposite().Heirs)})",
            5 => $"({Value(subject, depth)} == {Value(subject, 0)})",
            6 => $"({Value(Shape.Object, depth)}.GetType() == typeof({Pick(subject.Heirs)}))",
            7 when Place(vector) is { } place => $"({place} == {Value(vector, depth)})",
            _ => $"({Unknown(number, depth)} {Pick("<", "<=", ">", ">=", "==", "!=")} {Value(number, depth)})",
        };
    }

    static string VectorClass(Shape shape) => $"{shape}".Split('<')[0];

    // The bits of a NaN are not defined, so floats get no bitwise operation.
    string VectorOperation(Shape shape, int depth) => random.Next(10) switch
    {
        < 4 => $"({Value(shape, depth)} {Pick("+", "-", "*")} {Value(shape, depth)})",
        < 6 => $"{VectorClass(shape)}.{Pick("Min", "Max", "Equals", "GreaterThan", "LessThanOrEqual")}({Value(shape, depth)}, {Value(shape, depth)})",
        6 when shape.Element.Kind == Kind.Integer => $"({Value(shape, depth)} {Pick("&", "|", "^")} {Value(shape, depth)})",
        7 when shape.Element.Kind == Kind.Integer => $"({Value(shape, depth)} {Pick("<<", ">>", ">>>")} {Value(Shape.Int, 0)})",
        8 => $"{VectorClass(shape)}.{Pick("Abs", "Negate")}({Value(shape, depth)})",
        _ => Create(shape, depth),
    };
}
