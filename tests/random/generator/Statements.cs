// Random statements, methods and programs. Every loop is bounded, and a method calls only earlier ones.
using System;
using System.Collections.Generic;
using System.Linq;

sealed partial class Writer
{
    int names, budget, loopDepth, nesting;
    Shape result; // What a return statement gives; null where there may be none.
    bool mayBreak;

    string NewName() => $"v{++names}";

    void Observe(Variable variable) => Line($"See({Digest(variable.Shape, variable.Name)});");

    Variable Declare(Shape shape, string value)
    {
        scope.Add(new(NewName(), shape));
        Line($"{shape} {scope[^1].Name} = {value};");
        return scope[^1];
    }

    /// <summary>Some variables go unobserved, so that they die early.</summary>
    void Statements(int count, params Variable[] given)
    {
        int outer = scope.Count;
        scope.AddRange(given);
        nesting++;
        for (int index = 0; index < count && (index == 0 || budget > 0); index++)
            Statement();
        nesting--;
        scope[outer..].Where(_ => Chance(70)).ToList().ForEach(Observe);
        scope.RemoveRange(outer, scope.Count - outer);
    }

    void Block(string head, params Variable[] given) => Braces(head, () => Statements(random.Next(1, 4), given));

    /// <summary>A type that some variable holds, at any depth.</summary>
    Shape HeldShape()
    {
        Shape shape = AnyVariable(variable => !variable.IsFixed)?.Shape ?? AnyShape();
        while (shape.Kind == Kind.Span || ((shape.IsIndexed || shape.IsComposite) && Chance(55)))
            shape = shape.IsIndexed ? shape.Element : Pick(shape.Fields).Shape;
        return shape;
    }

    void Statement()
    {
        budget--;
        Shape shape = HeldShape();
        switch (random.Next(nesting > 3 ? 68 : 100))
        {
            case < 12: Declare(shape = AnyShape(), Value(shape, 2)); break;
            case < 16 when Pick(Parts(Pick(statics[^2..]))) is var part: Line($"{part.Name} = {Create(part.Shape, 1)};"); break;
            case < 32: Line($"{Referent(shape)} = {Value(shape, 3)};"); break;
            case < 40 when shape.IsNumber: Line($"{Referent(shape)} {Pick("+", "-", "*")}= {Value(shape, 2)};"); break;
            case < 44: Mutation(); break;
            case < 47: Line($"Swap(ref {Referent(shape)}, ref {Referent(shape)});"); break;
            case < 51: ReferenceLocal(shape); break;
            case < 54: SpanLocal(); break;
            case < 59 when Call(_ => true, 1) is { } call: Line($"_ = {call};"); break;
            case < 61: Line($"See({Value(Shape.Long, 3)});"); break;
            case < 64: Line("Allocate();"); break;
            case < 68: Jump(); break;
            case < 75: Choice(); break;
            case < 88 when loopDepth < 2: Loop(); break;
            case < 97: Protected(); break;
            default: Closure(); break;
        }
    }

    void Mutation()
    {
        Shape shape = Chance(25) ? Shape.Interface : AnyComposite();
        string subject = Referent(shape), amount = Value(Shape.Int, 1);
        Line(Pick($"{subject}.Bump({amount});", $"BumpInPlace(ref {subject}, {amount});", $"((IValue){subject}).Bump({amount});"));
    }

    void ReferenceLocal(Shape shape)
    {
        string name = NewName();
        string target = Chance(60) ? Referent(shape) : $"Either({Value(Shape.Bool, 1)}, ref {Referent(shape)}, ref {Referent(shape)})";
        Line($"ref {shape} {name} = ref {target};");
        scope.Add(new(name, shape, IsReference: true));
    }

    void SpanLocal()
    {
        Shape element = AnyElement();
        bool isOnStack = element.IsNumber && nesting == 1 && Chance(50);
        Declare(element.SpanOf, isOnStack ? $"stackalloc {element}[{random.Next(Shape.LeastLength, 9)}]"
            : $"{Value(element.ArrayOf, 1)}.AsSpan(){Pick("", $"[^{Shape.LeastLength}..]")}");
    }

    void Jump()
    {
        string jump = random.Next(3) switch
        {
            0 when mayThrow => $"throw new Failure({Value(Shape.Int, 1)})",
            1 when result != null && nesting > 1 => $"return {Value(result, 1)}",
            _ => mayBreak ? Pick("break", "continue") : "Allocate()",
        };
        Line($"if ({Condition(1)}) {jump};");
    }

    void Choice()
    {
        if (Chance(80))
        {
            Block($"if ({Condition(2)})");
            if (Chance(50))
                Block("else");
            return;
        }
        Braces($"switch ({Unknown(Shape.Int, 1)} % 5)", () =>
        {
            foreach (string label in new[] { "case 0:", "case 1: case -2:", "case 2: case 4:", "default:" })
            {
                Braces(label, () => Statements(1));
                Line("break;");
            }
        });
    }

    void Loop()
    {
        (bool, int) outer = (mayBreak, loopDepth);
        (mayBreak, loopDepth) = (true, loopDepth + 1);
        string name = NewName();
        Shape element = AnyElement();
        switch (random.Next(10))
        {
            case < 2:
                Block($"foreach ({element} {name} in {Value(element.ArrayOf, 1)})", new Variable(name, element, IsFixed: true));
                break;
            case < 5:
                Shape counter = AnyInteger();
                Block($"for ({counter} {name} = ({counter})1; {name} < {random.Next(2, 7)}; {name}++)", new Variable(name, counter, IsFixed: true));
                break;
            case 5 when loopDepth == 1: LongLoop(name); break;
            case 6: BiasedLoop(name, element); break;
            case 7: CountedLoop(name); break;
            default: IndexedLoop(name, element); break;
        }
        (mayBreak, loopDepth) = outer;
    }

    // The subject is out of scope, so it may be dead while only pointers derived from it are live.
    void IndexedLoop(string index, Shape element)
    {
        string subject = NewName(), value = Value(element.ArrayOf, 1), length = $"{subject}.Length";
        Line($"{Pick(element.ArrayOf, element.SpanOf)} {subject} = {(Chance(40) ? $"Opaque({value})" : value)};");
        (string head, string position) = Pick(
            ($"0; {index} < {length}; {index}++", Pick(index, $"{length} - 1 - {index}", $"{index} / 2")),
            ($"{length} - 1; {index} >= 0; {index}--", index),
            ($"1; {index} < {length}; {index} += 2", Pick(index, $"{index} - 1")),
            ($"0; {index} < {length} / 2; {index}++", $"2 * {index} + 1"),
            ($"0; {index} < {Shape.LeastLength}; {index}++", mayThrow ? $"{index} + {random.Next(3)}" : index));
        Braces($"for (int {index} = {head})", () =>
        {
            if (Chance(50))
                Line("Allocate();");
            Statements(random.Next(1, 4), new Variable(index, Shape.Int, IsFixed: true), new Variable($"{subject}[{position}]", element, IsReference: true));
        });
    }

    // The optimiser folds the bias into the base, which then points outside the array.
    void BiasedLoop(string index, Shape element)
    {
        string subject = NewName(), bias = NewName(), value = $"Opaque({Value(element.ArrayOf, 1)})", counter = Pick("nint", "long", "int");
        int start = Pick(1000, -1000, 100000);
        bool isChecked = Chance(30);
        Line(isChecked ? $"var {subject} = {value};" : $"ref {element} {subject} = ref {value}[0];");
        Line($"{counter} {bias} = Opaque({start});");
        string place = isChecked ? $"{subject}[{index} - {bias}]" : $"Unsafe.Add(ref {subject}, (nint)({index} - {bias}))";
        Braces($"for ({counter} {index} = Opaque({start}); {index} < {start + Shape.LeastLength}; {index}++)", () =>
        {
            Line("Allocate();");
            Statements(1, new Variable(place, element, IsReference: true));
        });
    }

    // Long enough to be vectorised, and entered while it runs.
    void LongLoop(string index)
    {
        Shape element = AnyNumber(), total = AnyInteger();
        string subject = NewName(), sum = Declare(total, Value(total, 0)).Name;
        Line($"var {subject} = new {element}[{(Chance(90) ? random.Next(9, 80) : random.Next(1000, 3000))}];");
        Line($"for (int {index} = 0; {index} < {subject}.Length; {index}++) {subject}[{index}] = ({element})({index} * {Constant(Shape.Int)} + (int){sum});");
        Line($"for (int {index} = {random.Next(1, 4)}; {index} < {subject}.Length; {index} += {Pick(1, 1, 3)}) " +
            $"{sum} {Pick("+", "^", "-")}= ({total})({subject}[{index}] {Pick("+", "*")}= {subject}[{index} - {Pick(0, 1)}]);");
    }

    // Without calls, so its checks are made ahead of it. Where it may throw, its range may run off either end.
    void CountedLoop(string index)
    {
        Shape element = AnyNumber();
        string rows = NewName(), low = NewName(), high = NewName(), row = NewName();
        int length = random.Next(20, 60), slack = mayThrow ? 0 : 3;
        string step = Pick("1", "1", "2", "3", $"1 + {row}");
        Line($"var {rows} = Opaque(new[] {{ new {element}[{length}], new {element}[{length + random.Next(3)}] }});");
        Line($"int {low} = Opaque({slack + random.Next(4)}), {high} = Opaque({length - slack - random.Next(4)}), {row} = Opaque({random.Next(2)});");
        string head = Pick($"{low}; {index} < {high}; {index} += {step}", $"{low}; {index} <= {high}; {index} += {step}",
            $"{high}; {index} >= {low}; {index} -= {step}", $"{low}; {index} != {high}; {index}++");
        string Cell() => $"{rows}[{Pick("0", "1", row)}][{Pick(index, $"{index} + {random.Next(3)}", $"{index} - {random.Next(3)}", $"{length - 1} - {index}", $"{index} >> 1", $"({index} - 1) / 3")}]";
        Line($"try {{ for (int {index} = {head}) {Cell()} {Pick("=", "+=")} ({element})({Cell()} + ({element}){index}); }}");
        Line($"finally {{ See(Bits({rows}[0][{length / 2}]) + Bits({rows}[1][{length - 4}]) + Bits({rows}[0][{length - 1}]) + Bits({rows}[1][0])); }}");
    }

    void Protected()
    {
        bool outerMayThrow = mayThrow, catches = Chance(75);
        mayThrow |= catches;
        Block("try");
        mayThrow = outerMayThrow;
        if (catches && Chance(30))
            Block($"catch ({Pick("Failure", "ArithmeticException", "Exception")}) when ({Condition(1)})");
        if (catches)
        {
            string name = NewName();
            Braces($"catch (Exception {name})", () =>
            {
                Line($"See(Describe({name}));");
                if (Chance(50))
                    Statements(1);
                if (mayThrow && Chance(20))
                    Line("throw;");
            });
        }
        if (catches && Chance(70))
            return;
        (Shape, bool) outer = (result, mayBreak);
        (result, mayBreak) = (null, false);
        Block("finally");
        (result, mayBreak) = outer;
    }

    void Closure()
    {
        (List<Variable>, Shape, bool) outer = (scope, result, mayBreak);
        (scope, result, mayBreak) = ([.. scope.Where(variable => !variable.IsReference && variable.Shape.Kind != Kind.Span)], null, false);
        string name = NewName();
        Block($"Action {name} = () =>");
        (scope, result, mayBreak) = outer;
        Line($"; {Pick(name, $"Opaque({name})")}();");
    }

    void Body(int statements, Variable[] parameters, Func<string> ending) => Braces("unchecked", () =>
    {
        (scope, budget, names) = ([.. parameters], statements, 0);
        for (int count = random.Next(1, 4); count > 0; count--)
        {
            Shape shape = AnyShape();
            Declare(shape, Chance(30) ? $"Opaque({Create(shape, 1)})" : Create(shape, 1));
        }
        Statements(statements);
        scope.Where(_ => Chance(80)).ToList().ForEach(Observe);
        Line(ending());
    });

    void WriteProgram(int number)
    {
        routines.Clear();
        for (int count = random.Next(3); routines.Count < count;)
        {
            Variable[] parameters = [.. Enumerable.Range(0, Chance(15) ? 8 : random.Next(4)).Select(index => new Variable($"p{index}", AnyShape(), Chance(25)))];
            var routine = new Routine($"P{number}M{routines.Count}", AnyShape(), parameters, Chance(20));
            (result, mayThrow) = (routine.Result, routine.MayThrow);
            Braces($"{Inlining()}static {result} {routine.Name}({List(parameters.Select(each => $"{(each.IsReference ? "ref " : "")}{each.Shape} {each.Name}"))})",
                () => Body(random.Next(4), parameters, () => $"return {Value(result, 2)};"));
            routines.Add(routine);
        }
        (result, mayThrow) = (null, false);
        Braces($"static void P{number}()", () => Body(random.Next(3, 9), [], () =>
            string.Concat(routines.Select(routine => Call(each => each == routine, 1) is { } call ? $"var {NewName()} = {call}; See({Digest(routine.Result, $"v{names}")}); " : "")) + "SeeStatics();"));
    }
}
