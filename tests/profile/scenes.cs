// Small programs for the profiler's tests. The first argument chooses one. Tests find a line by its "// @mark".
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;

namespace Shop;

static class Program
{
    public static object kept;

    static int Main(string[] arguments)
    {
        switch (arguments[0])
        {
            case "tree": Tree.Run(); break;
            case "threads": Work.Threads(); break;
            case "tasks": Work.Tasks(); break;
            case "exceptions": Faults.Run(); break;
            case "survivors": Heap.Survive(); break;
            case "peak": Heap.RiseAndFall(); break;
            case "large": Heap.OneLargeArray(); break;
            case "many": Heap.Churn(int.Parse(arguments[1])); break;
            case "local":
                Link held = Heap.Chain(3000);
                Boxes(1);
                return held.Next == held ? 1 : 0;
            case "escapes": Escapes.Run(); break;
            case "copies": Copies.Run(); break;
            case "maze": Maze.Enter(); break;
            case "status": Boxes(10); return 7;
            case "exit": Boxes(10); Environment.Exit(5); break;
            case "throw": Boxes(10); throw new InvalidOperationException("on purpose");
            case "elsewhere": Boxes(10); Environment.CurrentDirectory = "/"; break;
            case "cancel":
                var cancelled = new ManualResetEventSlim();
                Console.CancelKeyPress += (_, press) => { press.Cancel = true; cancelled.Set(); };
                Console.WriteLine("ready");
                cancelled.Wait();
                Boxes(10);
                break;
            case "spin":
                Boxes(10);
                Console.WriteLine("ready");
                for (;;) kept = new byte[100];
            case "slow":
                for (long end = Environment.TickCount64 + 2500; Environment.TickCount64 < end; Thread.Sleep(1))
                    kept = new byte[100];
                Console.WriteLine("done");
                break;
        }
        return 0;
    }

    public static void Boxes(int count)
    {
        for (int i = 0; i < count; i++)
            kept = i; // @boxes
    }
}

static class Tree
{
    public static void Run()
    {
        for (int round = 0; round < 3000; round++)
        {
            Few();
            Many();
        }
        Program.kept = Enumerable.Range(0, 50).Select(number => (object)(long)number).ToList(); // @lambda
        Even(1000);
        Program.kept = Walk().Count();
        Quiet();
    }

    static void Few() => Program.Boxes(1);
    static void Many() => Program.Boxes(4);
    static int Quiet() => 1;
    static void Unused() { }

    static void Even(int depth)
    {
        Program.kept = 'e'; // @even
        if (depth > 0) Odd(depth - 1);
    }

    static void Odd(int depth) => Even(depth - 1);

    static IEnumerable<object> Walk()
    {
        for (byte step = 0; step < 5; step++)
            yield return step; // @walk
    }
}

static class Work
{
    public static void Threads()
    {
        Thread[] threads = [.. Enumerable.Range(0, 4).Select(_ => new Thread(Fill))];
        foreach (Thread thread in threads) thread.Start();
        foreach (Thread thread in threads) thread.Join();
    }

    static void Fill()
    {
        var texts = new List<string>();
        for (int i = 0; i < 20_000; i++)
        {
            Program.Boxes(5);
            texts.Add(new string('x', i % 50 + 1)); // @text
        }
    }

    public static void Tasks()
    {
        InPool();
        InParallel();
        ResumeAsync().Wait();
        Queued();
        Timed();
    }

    static void InPool() => Task.WaitAll(Task.Run(() => Program.Boxes(100)), Task.Delay(5));
    static void InParallel() => Parallel.For(0, 200, _ => Program.Boxes(1));

    static void Queued()
    {
        var done = new CountdownEvent(4);
        void Work(object state) { Program.Boxes(10); done.Signal(); }
        ThreadPool.QueueUserWorkItem(Work);
        ThreadPool.QueueUserWorkItem<object>(Work, null, preferLocal: false);
        new AsyncLocal<string>().Value = "a context that has to flow";
        ThreadPool.QueueUserWorkItem(Work);
        ThreadPool.QueueUserWorkItem<object>(Work, null, preferLocal: false);
        done.Wait();
    }

    static void Timed()
    {
        var done = new ManualResetEventSlim();
        using var timer = new Timer(_ => { Program.Boxes(5); done.Set(); }, null, 1, Timeout.Infinite);
        done.Wait();
    }

    static async Task ResumeAsync()
    {
        await Task.Delay(5);
        Program.Boxes(300);
        await Task.Yield();
        Program.Boxes(100);
    }
}

static class Faults
{
    public static void Run()
    {
        for (int round = 0; round < 100; round++)
        {
            try { Index(new int[1]); }
            catch (IndexOutOfRangeException) when (Note(1.5f)) { Program.kept = new List<short>(5); } // @handler
            // The library catches this, and goes on allocating for the same line.
            new Task(Throw).RunSynchronously(); // @swallowed
        }
    }

    static int Index(int[] numbers) => numbers[1]; // @index
    static void Throw() => throw new FormatException(string.Concat("a", Program.kept.ToString()));

    static bool Note(float value)
    {
        Program.kept = value; // @filter
        return true;
    }
}

class Link
{
    public Link Next;
    public byte[] Payload;
}

static class Heap
{
    static readonly List<Link> cache = [];

    public static void Survive()
    {
        for (int i = 0; i < 1000; i++)
        {
            cache.Add(new Link()); // @lasting
            Program.kept = new Link(); // @fleeting
        }
        Program.kept = null;
        GC.Collect(0);
        GC.Collect();
        GC.Collect();
    }

    public static Link Chain(int length)
    {
        Link first = null;
        for (int i = 0; i < length; i++)
            first = new Link { Next = first }; // @chain
        return first;
    }

    public static void RiseAndFall()
    {
        for (int i = 0; i < 20_000; i++)
            cache.Add(new Link { Payload = new byte[200] }); // @risen
        cache.Clear();
        Churn(500_000);
    }

    public static void OneLargeArray()
    {
        Churn(500_000);
        Program.kept = Sum(new int[5_000_000]); // @large
        Churn(500_000);
    }

    static int Sum(int[] numbers) => numbers[0] + numbers[^1];

    public static void Churn(int count)
    {
        for (int i = 0; i < count; i++)
            Program.kept = new Link();
    }
}

static class Escapes
{
    class Pair(int first, int second)
    {
        public int Sum() => first + second;
    }

    static int total;

    public static void Run()
    {
        total += new Pair(1, total).Sum(); // @local-object
        Program.kept = new Pair(2, total); // @stored
        total += Opaque(new Pair(3, total)); // @passed
        total += Make().Sum();
        int[] fixedLength = [total, 2]; // @local-array
        int[] anyLength = new int[fixedLength[1]]; // @any-length
        object box = total; // @local-box
        total += (int)box + box.GetHashCode() + anyLength.Length + fixedLength[0];
    }

    static Pair Make() => new(4, total); // @returned
    [MethodImpl(MethodImplOptions.NoInlining)] static int Opaque(Pair pair) => pair.Sum();
}

static class Copies
{
    struct Big
    {
        public long A, B, C, D;
        public long Sum() => A + B + C + D;
        public readonly long First() => A;
    }

    static readonly Big constant = new() { A = 1 };
    static Big variable;
    static long total;

    public static void Run()
    {
        List<Big> list = [constant];
        for (int i = 0; i < 5000; i++)
        {
            total += constant.Sum(); // @readonly-field
            total += variable.Sum() + constant.First() + constant.B; // @no-copy
            total += ByReference(in variable);
            total += ByValue(variable); // @argument
            variable = constant; // @assignment
            total += Get().A;
            total += list[0].A; // @indexer
        }
    }

    static long ByReference(in Big big) => big.Sum(); // @in-parameter
    static long ByValue(Big big) => big.A;
    static Big Get() => variable; // @return
}

// Each level is a method of its own, and calls the next from two lines: more paths than the profiler keeps.
static class Maze
{
    struct Level<T>;

    public static void Enter() => Descend<int>(18);

    static void Descend<T>(int depth)
    {
        if (depth == 0)
        {
            Program.kept = depth; // @maze
            return;
        }
        Descend<Level<T>>(depth - 1);
        Descend<Level<T>>(depth - 1);
    }
}
