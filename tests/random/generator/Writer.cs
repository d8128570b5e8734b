// Writes a batch of random programs, which share their types and statics.
//
//     generator.dll FIRST COUNT > batch.cs
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;

sealed partial class Writer(TextWriter output, int seed)
{
    readonly Random random = new(seed);
    readonly List<Shape> structs = [], classes = [], vectors = [];
    readonly List<Variable> statics = [];
    int indent;

    static void Main(string[] arguments)
    {
        using var output = new StreamWriter(Console.OpenStandardOutput());
        int first = int.Parse(arguments[0]);
        new Writer(output, first).WriteBatch(first, int.Parse(arguments[1]));
    }

    bool Chance(int percent) => random.Next(100) < percent;
    T Pick<T>(params IReadOnlyList<T> items) => items[random.Next(items.Count)];
    static string List<T>(IEnumerable<T> items) => string.Join(", ", items);

    void Line(string text) => output.WriteLine(new string(' ', 4 * indent) + text);

    void Braces(string head, Action body)
    {
        Line(head + " {");
        indent++;
        body();
        indent--;
        Line("}");
    }

    string Inlining() => Pick("", "", "[MethodImpl(MethodImplOptions.NoInlining)] ", "[MethodImpl(MethodImplOptions.AggressiveInlining)] ");

    Shape AnyInteger() => Chance(40) ? Pick(Shape.Int, Shape.Long) : Pick(Shape.Integers);
    Shape AnyNumber() => Chance(80) ? AnyInteger() : Pick(Shape.Float, Shape.Double);
    Shape AnyComposite() => Pick([.. structs, .. classes]);
    Shape AnyElement() => Chance(55) ? AnyNumber() : AnyComposite();

    Shape AnyShape() => random.Next(100) switch
    {
        < 42 => AnyNumber(),
        < 45 => Shape.Bool,
        < 48 => Pick(vectors),
        < 74 => AnyComposite(),
        < 83 => Pick(Shape.Interface, Shape.Object),
        < 87 => (Chance(50) ? AnyNumber() : Pick(structs)).NullableOf,
        _ => AnyElement().ArrayOf,
    };

    /// <summary>A number that depends on all of a value.</summary>
    static string Digest(Shape shape, string value) => shape.Kind switch
    {
        Kind.Integer => $"(long){value}",
        Kind.Float => $"Batch.Bits({value})",
        Kind.Boolean => $"({value} ? 1L : 0L)",
        Kind.Vector => $"({Digest(shape.Element, value + "[0]")} * 3 + {Digest(shape.Element, value + "[1]")})",
        Kind.Object => $"Describe({value})",
        Kind.Nullable => $"({value}.HasValue ? {Digest(shape.Element, value + ".Value")} : 7)",
        Kind.Array or Kind.Span => $"({Digest(shape.Element, value + "[1]")} * 3 + {Digest(shape.Element, value + "[^1]")})",
        _ => $"{value}.Get()",
    };

    // Fields are only of earlier types, so no value is endless.
    Shape AnyFieldShape() => random.Next(100) switch
    {
        < 20 when structs.Count > 0 => Pick(structs),
        < 38 when classes.Count > 0 => Pick(classes),
        < 42 => AnyNumber().ArrayOf,
        _ => AnyNumber(),
    };

    void WriteMembers(Shape shape, string modifier)
    {
        string digest = shape.Fields.Aggregate($"{random.Next(9)}L", (sum, field) => $"({sum}) * 31 + {Digest(field.Shape, field.Name)}");
        Line($"{Inlining()}public {modifier}long Get() => {digest};");
        Variable bumped = Pick(shape.Fields);
        string bump = bumped.Shape.IsComposite ? $"{bumped.Name}.Bump(amount + 1)"
            : bumped.Shape.IsNumber ? $"{bumped.Name} += ({bumped.Shape})amount" : $"{bumped.Name}[0]++";
        Line($"{Inlining()}public {modifier}void Bump(int amount) => {bump};");
    }

    Shape WriteComposite(string name, Kind kind)
    {
        var shape = new Shape(name, kind);
        if (name is "C4" or "S5")
            shape.Fields.Add(new("f0", Pick(classes))); // So that each batch stores references in both.
        for (int count = random.Next(1, 5); shape.Fields.Count < count;)
            shape.Fields.Add(new($"f{shape.Fields.Count}", AnyFieldShape()));
        string layout = kind == Kind.Class ? "" : Pick("", "", "[StructLayout(LayoutKind.Auto)] ", "[StructLayout(LayoutKind.Sequential, Pack = 1)] ");
        Braces($"{layout}{(kind == Kind.Class ? "class" : "struct")} {name} : IValue", () =>
        {
            shape.Fields.ForEach(field => Line($"public {field.Shape} {field.Name};"));
            WriteMembers(shape, kind == Kind.Class ? "virtual " : "");
        });
        shape.Heirs.Add(shape);
        for (int count = kind == Kind.Class ? random.Next(1, 4) : 0; shape.Heirs.Count < count;)
        {
            shape.Heirs.Add(new($"{name}Heir{shape.Heirs.Count}", kind));
            Braces($"{Pick("", "sealed ")}class {shape.Heirs[^1]} : {name}", () => WriteMembers(shape, "override "));
        }
        return shape;
    }

    void WriteTypes()
    {
        for (int index = 0; index < 7; index++)
        {
            if (index % 3 == 1)
                classes.Add(WriteComposite($"C{index}", Kind.Class));
            else
                structs.Add(WriteComposite($"S{index}", Kind.Struct));
        }
        foreach (int bits in new[] { 128, 256 })
        {
            Shape element = Pick([.. Shape.Integers[..8], Shape.Float, Shape.Double]);
            vectors.Add(new($"Vector{bits}<{element}>", Kind.Vector, element));
        }
    }

    static List<Variable> Parts(Variable whole) => whole.Shape.IsIndexed
        ? [.. Enumerable.Range(0, Shape.LeastLength).Select(index => new Variable($"{whole.Name}[{index}]", whole.Shape.Element))]
        : [.. whole.Shape.Fields.Select(field => field with { Name = $"{whole.Name}.{field.Name}" })];

    void WriteStatics()
    {
        var resets = new List<string>();
        foreach (Shape shape in (Shape[])[Shape.Int, Shape.Long, Shape.Object, AnyComposite(), Pick(classes), AnyElement().ArrayOf])
        {
            resets.Add($"g{statics.Count} = {Create(shape, 0)};");
            Line($"static {shape} g{statics.Count};");
            statics.Add(new($"g{statics.Count}", shape));
        }
        // These outlive the programs, so a store into one needs its barrier.
        foreach (Shape shape in (Shape[])[classes[^1], structs[^2].ArrayOf])
        {
            var old = new Variable($"g{statics.Count}", shape, IsFixed: true);
            Line($"static {shape} {old.Name};");
            resets.Add($"{old.Name} ??= new {(shape.IsIndexed ? $"{shape.Element}[{Shape.LeastLength}]" : "()")};");
            resets.AddRange(Parts(old).Select(part => $"{part.Name} = {Create(part.Shape, 0)};"));
            statics.Add(old);
        }
        Braces("static void Reset()", () => Braces("unchecked", () => resets.ForEach(Line)));
        Braces("static void SeeStatics()", () => statics.ForEach(Observe));
    }

    void WriteBatch(int first, int count)
    {
        foreach (string name in new[] { "", ".Numerics", ".Runtime.CompilerServices", ".Runtime.InteropServices", ".Runtime.Intrinsics" })
            Line($"using System{name};");
        WriteTypes();
        Braces("static partial class Batch", () =>
        {
            Line($"const int First = {first};");
            WriteStatics();
            for (int number = first; number < first + count; number++)
                WriteProgram(number);
            Line($"[MethodImpl(MethodImplOptions.NoOptimization)] static Action[] Programs() => [{List(Enumerable.Range(first, count).Select(number => $"P{number}"))}];");
        });
    }
}
