// Stresses boxed numbers, cons cells, closures and environments in a small Lisp.
using System;
using System.Collections.Generic;
using System.Globalization;

sealed class Pair(object head, Pair rest)
{
    public readonly object Head = head;
    public readonly Pair Rest = rest;
}

sealed class Scope(Pair names, object[] values, Scope outer)
{
    public object Find(string name)
    {
        int index = 0;
        for (Pair pair = names; pair != null; pair = pair.Rest, index++)
        {
            if ((object)name == pair.Head)
                return values[index];
        }
        return outer != null ? outer.Find(name) : Program.Globals[name];
    }
}

static class Program
{
    public static readonly Dictionary<string, object> Globals = new()
    {
        ["+"] = (Func<object[], object>)(a => (long)a[0] + (long)a[1]),
        ["-"] = (Func<object[], object>)(a => (long)a[0] - (long)a[1]),
        ["*"] = (Func<object[], object>)(a => (long)a[0] * (long)a[1] % 1000003),
        ["<"] = (Func<object[], object>)(a => (long)a[0] < (long)a[1]),
        ["cons"] = (Func<object[], object>)(a => new Pair(a[0], (Pair)a[1])),
        ["car"] = (Func<object[], object>)(a => ((Pair)a[0]).Head),
        ["cdr"] = (Func<object[], object>)(a => ((Pair)a[0]).Rest),
        ["null?"] = (Func<object[], object>)(a => a[0] == null),
        ["nil"] = null,
    };

    static object Read(Queue<string> words)
    {
        string word = words.Dequeue();
        if (word != "(")
            return long.TryParse(word, out long number) ? number : string.Intern(word);
        return ReadRest(words);
    }

    static Pair ReadRest(Queue<string> words)
    {
        if (words.Peek() != ")")
            return new Pair(Read(words), ReadRest(words));
        words.Dequeue();
        return null;
    }

    static object Evaluate(object form, Scope scope)
    {
        if (form is string name)
            return scope.Find(name);
        if (form is not Pair { Head: var head, Rest: var rest })
            return form;
        if (head == (object)"if")
            return Evaluate((bool)Evaluate(rest.Head, scope) ? rest.Rest.Head : rest.Rest.Rest.Head, scope);
        if (head == (object)"fn")
            return MakeFunction((Pair)rest.Head, rest.Rest.Head, scope);
        var arguments = new List<object>();
        for (; rest != null; rest = rest.Rest)
            arguments.Add(Evaluate(rest.Head, scope));
        return ((Func<object[], object>)Evaluate(head, scope))(arguments.ToArray());
    }

    static Func<object[], object> MakeFunction(Pair names, object body, Scope scope) =>
        values => Evaluate(body, new Scope(names, values, scope));

    static object Run(string source)
    {
        string[] words = source.Replace("(", " ( ").Replace(")", " ) ").Split(' ', StringSplitOptions.RemoveEmptyEntries);
        return Evaluate(Read(new Queue<string>(words)), new Scope(null, null, null));
    }

    static void Main(string[] args)
    {
        double scale = args.Length > 0 ? double.Parse(args[0], CultureInfo.InvariantCulture) : 1;
        Globals["range"] = Run("(fn (a b) (if (< a b) (cons a (range (+ a 1) b)) nil))");
        Globals["map"] = Run("(fn (f l) (if (null? l) nil (cons (f (car l)) (map f (cdr l)))))");
        Globals["fold"] = Run("(fn (f z l) (if (null? l) z (fold f (f z (car l)) (cdr l))))");
        long checksum = 0;
        for (int round = 0; round < Math.Max(1, 4000 * scale); round++)
            checksum = checksum * 31 + (long)Run($"(fold + 0 (map (fn (x) (* x (- x {round}))) (range 0 300)))");
        Console.WriteLine("checksum " + checksum);
    }
}
