// What a runtime-async method keeps across its awaits: arguments, locals and half-evaluated expressions of every kind.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;

record struct Pair(string Name, int Number);
record struct Wide(string First, long Second, double Third, object Fourth, byte Fifth);
record struct Odd(byte A, byte B, byte C);
enum Shade : byte { Light, Dark }

// Suspends until Main runs it, so that one thread does everything in a fixed order.
struct Pause : ICriticalNotifyCompletion
{
    public static readonly Queue<Action> Waiting = new();
    public Pause GetAwaiter() => this;
    public bool IsCompleted => false;
    public void GetResult() { }
    public void OnCompleted(Action next) => Waiting.Enqueue(next);
    public void UnsafeOnCompleted(Action next) => Waiting.Enqueue(next);
}

struct Counter
{
    public int Count;

    public async Task<int> Bump()
    {
        Count++;
        await new Pause();
        return ++Count;
    }
}

static class Program
{
    static bool suspends;

    static async Task<T> Echo<T>(T value)
    {
        if (suspends)
            await new Pause();
        return value;
    }

    static async ValueTask<T> EchoValue<T>(T value) => await Echo(value);

    static Task Forget<T>(T value) => Echo(value);

    static async Task Results()
    {
        Console.WriteLine(await Echo(true));
        Console.WriteLine(await EchoValue((sbyte)-3));
        Console.WriteLine(await Echo('x'));
        Console.WriteLine(await EchoValue(Shade.Dark));
        Console.WriteLine(await Echo(-70000));
        Console.WriteLine(await EchoValue(long.MinValue));
        Console.WriteLine(await Echo(1.5f));
        Console.WriteLine(await EchoValue(2.25));
        Console.WriteLine(await Echo(3.125m));
        Console.WriteLine(await EchoValue(new string('s', 3)));
        Console.WriteLine(await Echo<int?>(null) ?? await EchoValue<int?>(4));
        Console.WriteLine(await Echo(new Odd(1, 2, 3)));
        Console.WriteLine(await EchoValue(new Pair(new string('p', 2), 5)));
        Console.WriteLine(await Echo(new Wide(new string('w', 2), 6, 7.5, 8, 9)));
        Console.WriteLine(await await Echo(Echo("nested")));
        await Forget(new Wide("dropped", 0, 0, null, 0));
    }

    static async Task<string> Arguments(byte small, Pair pair, double real, Wide wide, string text, Odd odd, long big,
        float single, object box, short last)
    {
        await Echo(0);
        wide.Second++;
        small++;
        await Echo(1);
        return $"{small} {pair} {real} {wide} {text} {odd} {big} {single} {box} {last}";
    }

    static string Join(int a, object b, Pair c, double d, Wide e, int f) => $"{a} {b} {c} {d} {e} {f}";

    static async Task Expressions(int seed)
    {
        int total = seed;
        total += await Echo(10) * (total + await EchoValue(100));
        Console.WriteLine(total);
        Console.WriteLine(Join(total++, total, new Pair("c", total), total / 8.0, new Wide("e", total, 0, seed, 1),
            await Echo(total)));
        int[] numbers = [await Echo(1), await EchoValue(2), seed];
        numbers[await Echo(2)] += await Echo(40);
        Console.WriteLine(string.Join(",", numbers));
        Console.WriteLine((seed > 0 ? await Echo("yes") : await Echo("no")) + await Echo("!"));
    }

    static async Task<long> Loops()
    {
        long sum = 0;
        string trail = null;
        foreach (Pair pair in new List<Pair> { new("a", 1), new("b", 2), new("c", 3) })
        {
            for (int turn = 0; turn < pair.Number; turn++)
            {
                int.TryParse(await Echo(turn.ToString()), out int parsed);
                if (parsed == 1)
                    continue;
                sum = sum * 10 + await EchoValue(parsed + 1);
            }
            Span<int> scratch = [1, 2, 3];
            sum += scratch[pair.Number - 1];
            trail += pair.Name;
        }
        Console.WriteLine(trail);
        return sum;
    }

    // A variable is read only by a handler, or only on the next turn.
    static async Task ReadLate()
    {
        string note = new('n', 2);
        try
        {
            await Echo(0);
            throw new InvalidOperationException();
        }
        catch (InvalidOperationException) when (note.Length == 2)
        {
            Console.WriteLine(note);
        }
        Pair previous = default;
        for (int turn = 0; turn < 3; turn++)
        {
            await Echo(turn);
            Console.WriteLine(previous);
            previous = new Pair(turn.ToString(), turn);
        }
    }

    static async Task All()
    {
        await Results();
        Console.WriteLine(await Arguments(1, new Pair(new string('p', 1), 2), 3.5, new Wide(new string('w', 1), 4, 5, 6, 7),
            new string('t', 1), new Odd(8, 9, 10), 11, 12.5f, 13, -14));
        await Expressions(7);
        Console.WriteLine(await Loops());
        await ReadLate();
        var counter = new Counter { Count = 5 };
        Console.WriteLine($"{await counter.Bump()} {counter.Count}");
    }

    static void Main()
    {
        foreach (bool mode in new[] { false, true })
        {
            suspends = mode;
            Task all = All();
            int pauses = 0;
            for (; Pause.Waiting.TryDequeue(out Action next); pauses++)
                next();
            Console.WriteLine($"{all.Status} after {pauses} pauses");
        }
    }
}
