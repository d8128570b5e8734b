// Eight threads allocate, lock, throw, pin, block in native code and exit while the heap is collected and methods
// change tier. Each checks the structures that it shares with the others. The argument is the seconds to run for.
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

sealed class Node
{
    readonly int seed;
    readonly int[] numbers;
    readonly object boxed;
    public Node Child;

    public Node(int seed, int depth)
    {
        this.seed = seed;
        numbers = new int[seed % 997 == 0 ? 30000 : 1 + seed % 20];
        Array.Fill(numbers, seed);
        boxed = (seed, seed.ToString());
        Child = depth > 0 ? new Node(seed / 2 + depth, depth - 1) : null;
    }

    public int[] Numbers => numbers;

    public void Check()
    {
        for (Node node = this; node != null; node = node.Child)
        {
            var (number, text) = ((int, string))node.boxed;
            if (number != node.seed || int.Parse(text) != number || node.numbers.AsSpan().ContainsAnyExcept(number))
                Environment.FailFast("a node is damaged");
        }
    }
}

sealed class Finalized(Node node)
{
    ~Finalized() => node.Check();
}

sealed class Carrier(Node node) : Exception
{
    public readonly Node Node = node;
}

static unsafe class Program
{
    static readonly Node[] shared = [.. Enumerable.Range(0, 512).Select(seed => new Node(seed, 2))];
    static readonly ConcurrentDictionary<int, WeakReference<Node>> weak = new();
    static readonly ConditionalWeakTable<Node, Node> attached = new();
    static readonly int[] guarded = new int[1];
    [ThreadStatic] static Node own;
    static int increments;

    [DllImport("libc")] static extern int usleep(uint microseconds);
    [DllImport("libc")] static extern void qsort(int* items, nuint count, nuint size, delegate* unmanaged<int*, int*, int> compare);

    [UnmanagedCallersOnly]
    static int Compare(int* left, int* right)
    {
        new Node(*left, 1).Check();
        return left->CompareTo(*right);
    }

    // Each level holds only an interior pointer, and its own type argument makes the loader and compiler work too.
    static void Descend<T>(ref int number, int depth, bool throws)
    {
        int before = number;
        try
        {
            if (depth > 0)
                Descend<Tuple<T>>(ref new Node(depth, 0).Numbers[0], depth - 1, throws);
            else if (throws)
                throw new Carrier(new Node(before, 3));
        }
        finally
        {
            if (number != before)
                Environment.FailFast("an interior pointer is stale");
        }
    }

    static void Pin(Node node)
    {
        var handle = GCHandle.Alloc(node.Numbers, GCHandleType.Pinned);
        int[] items = [3, 1, 2, 5, 4];
        nint address = handle.AddrOfPinnedObject();
        fixed (int* start = items)
        {
            usleep(50);
            qsort(start, 5, sizeof(int), &Compare);
        }
        if (items[4] != 5 || address != (nint)Unsafe.AsPointer(ref node.Numbers[0]))
            Environment.FailFast("a pinned object moved");
        handle.Free();
    }

    static void Step(Random random)
    {
        int index = random.Next(shared.Length);
        Node node = Volatile.Read(ref shared[index]);
        node.Check();
        switch (random.Next(400))
        {
            case < 150: shared[index] = new Node(random.Next(100000), random.Next(6)); break;
            case < 250: node.Child = own = new Node(random.Next(100000), 1); break;
            case < 300:
                lock (node)
                    lock (guarded)
                    {
                        int before = guarded[0];
                        RuntimeHelpers.GetHashCode(node);
                        own = new Node(index, 0);
                        guarded[0] = before + 1;
                    }
                Interlocked.Increment(ref increments);
                break;
            case < 330:
                try { Descend<int>(ref node.Numbers[0], random.Next(60), random.Next(2) == 0); }
                catch (Carrier carrier) when (new Node(index, 1) != carrier.Node) { carrier.Node.Check(); }
                break;
            case < 335: Pin(node); break;
            case < 360:
                if (weak.TryGetValue(index, out var reference) && reference.TryGetTarget(out Node target))
                    target.Check();
                weak[index] = new(node);
                break;
            case < 380: attached.GetValue(node, _ => new Node(index, 1)).Check(); break;
            case < 399: _ = new Finalized(node); break;
            default: GC.Collect(random.Next(3)); break;
        }
        own?.Check();
    }

    static Thread Start(int seed)
    {
        var thread = new Thread(() =>
        {
            var random = new Random(seed);
            for (int steps = random.Next(2000); steps > 0; steps--)
                Step(random);
        });
        thread.Start();
        return thread;
    }

    static void Main(string[] arguments)
    {
        var clock = Stopwatch.StartNew();
        var threads = new Queue<Thread>(Enumerable.Range(0, 8).Select(Start));
        int started = threads.Count;
        while (threads.TryDequeue(out Thread oldest))
        {
            oldest.Join();
            if (clock.Elapsed.TotalSeconds < double.Parse(arguments[0]))
                threads.Enqueue(Start(started++));
        }
        Console.WriteLine(guarded[0] == increments ? "sound" : "a lock let two threads in");
        Console.Error.WriteLine($"{started} threads, {GC.CollectionCount(0)} collections, {GC.GetGCMemoryInfo().TotalCommittedBytes >> 20} MB of heap");
    }
}
