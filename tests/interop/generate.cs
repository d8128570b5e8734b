// Writes convention.c and convention.cs: random signatures of scalars and structs, called in both directions.
// Each side checks every field that it receives, so the program prints only the number of calls that it checked.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;

var random = new Random(int.Parse(args[0]));
const int Calls = 40;
Shape[] scalars =
[
    new("int8_t", "sbyte"), new("uint8_t", "byte"), new("int16_t", "short"), new("int32_t", "int"), new("int64_t", "long"),
    new("float", "float"), new("double", "double"), new("float", "float"), new("double", "double"),
];
var shapes = new List<Shape>(scalars);
using StreamWriter c = File.CreateText("convention.c"), cs = File.CreateText("convention.cs");
c.WriteLine("#include <assert.h>\n#include <stdint.h>");
cs.WriteLine("using System; using System.Runtime.InteropServices;\nunsafe class Program {");
cs.WriteLine("static void assert(bool holds) { if (!holds) throw new(); }");

for (int index = 0; index < 30; index++)
{
    string name = $"S{index}", cFields = "", csFields = "";
    var leaves = new List<string>();
    bool isPacked = random.Next(6) == 0, isConverted = false;
    for (int number = random.Next(1, 4); number > 0; number--)
    {
        Shape field = random.Next(5) == 0 ? shapes[random.Next(shapes.Count)] : scalars[random.Next(scalars.Length)];
        int length = field.Leaves == null && random.Next(6) == 0 ? random.Next(1, 4) : 0;
        string suffix = length > 0 ? $"[{length}]" : "";
        cFields += $"{field.C} f{number}{suffix}; ";
        csFields += $"public {(length > 0 ? "fixed " : "")}{field.Sharp} f{number}{suffix}; ";
        leaves.AddRange(length > 0 ? Enumerable.Range(0, length).Select(i => $".f{number}[{i}]") : field.Paths($".f{number}"));
        isConverted |= field.IsConverted;
    }
    if (random.Next(6) == 0 && !csFields.Contains("fixed") && !csFields.Contains("S"))
        (cFields, csFields, isConverted) = (cFields + "int32_t flag;", csFields + "public bool flag;", true);
    if (isConverted && leaves.Any(leaf => leaf.Contains('[')))
        continue; // Marshalling copies only the first element of a fixed buffer.
    c.WriteLine($"typedef struct {(isPacked ? "__attribute__((packed))" : "")} {{ {cFields} }} {name};");
    cs.WriteLine($"[StructLayout(LayoutKind.Sequential, Pack = {(isPacked ? 1 : 0)})] struct {name} {{ {csFields} }}");
    shapes.Add(new(name, name, [.. leaves], isConverted));
}

for (int index = 0; index < Calls; index++)
{
    Shape result = shapes[random.Next(shapes.Count)];
    var parameters = Enumerable.Range(0, random.Next(13)).Select(i => (Shape: shapes[random.Next(shapes.Count)], Name: $"p{i}")).ToList();
    var given = parameters.SelectMany(p => p.Shape.Paths(p.Name)).Select(path => (path, value: random.Next(1, 100))).ToList();
    var returned = result.Paths("r").Select(path => (path, value: random.Next(1, 100))).ToList();
    string Set(List<(string path, int value)> list) => string.Concat(list.Select(leaf => $"{leaf.path} = {leaf.value}; "));
    string Check(List<(string path, int value)> list) => string.Concat(list.Select(leaf => $"assert({leaf.path} == {leaf.value}); "));
    string Join(Func<(Shape Shape, string Name), string> part) => string.Join(", ", parameters.Select(part));
    string names = Join(p => p.Name), cList = Join(p => $"{p.Shape.C} {p.Name}"), csList = Join(p => $"{p.Shape.Sharp} {p.Name}");
    string pointer = $"delegate* unmanaged<{string.Concat(parameters.Select(p => p.Shape.Sharp + ", "))}{result.Sharp}>";
    string body = $"{{ {Check(given)} {result.Sharp} r = default; {Set(returned)} return r; }}";
    bool isConverted = result.IsConverted || parameters.Any(p => p.Shape.IsConverted);

    c.WriteLine($"{result.C} take{index}({cList}) {{ {Check(given)} {result.C} r = {{0}}; {Set(returned)} return r; }}");
    c.WriteLine($"void give{index}({result.C} (*f)({cList})) {{ {string.Concat(parameters.Select(p => $"{p.Shape.C} {p.Name} = {{0}}; "))}" +
        $"{Set(given)} {result.C} r = f({names}); {Check(returned)} }}");
    cs.WriteLine($$"""
        [DllImport("convention")] static extern {{result.Sharp}} take{{index}}({{csList}});
        [DllImport("convention")] static extern void give{{index}}(nint function);
        delegate {{result.Sharp}} D{{index}}({{csList}});
        static readonly D{{index}} managed{{index}} = ({{names}}) => {{body}};
        {{(isConverted ? "" : $"[UnmanagedCallersOnly] static {result.Sharp} Unmanaged{index}({csList}) {body}")}}
        static int Test{{index}}(nint library) {
            {{string.Concat(parameters.Select(p => $"{p.Shape.Sharp} {p.Name} = default; "))}} {{Set(given)}}
            var r = take{{index}}({{names}}); {{Check(returned)}}
            r = (({{pointer}})NativeLibrary.GetExport(library, "take{{index}}"))({{names}}); {{Check(returned)}}
            give{{index}}(Marshal.GetFunctionPointerForDelegate(managed{{index}}));
            {{(isConverted ? "" : $"give{index}((nint)({pointer})&Unmanaged{index});")}}
            return 1;
        }
        """);
}
cs.WriteLine("static void Main() { nint library = NativeLibrary.Load(\"convention\", typeof(Program).Assembly, null);");
cs.WriteLine($"Console.WriteLine({string.Join(" + ", Enumerable.Range(0, Calls).Select(index => $"Test{index}(library)"))}); }} }}");

record Shape(string C, string Sharp, string[] Leaves = null, bool IsConverted = false)
{
    public IEnumerable<string> Paths(string name) => Leaves?.Select(leaf => name + leaf) ?? [name];
}
