// Checks the finalizer thread, critical finalizers, repeated registration, and weak references that die unfinalized.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Runtime.ConstrainedExecution;
using System.Threading;

class Ordinary(string name)
{
    public object Inner;
    ~Ordinary() => Program.Log.Add(name);
}

class Critical : CriticalFinalizerObject
{
    ~Critical() => Program.Log.Add("critical");
}

class Inspector
{
    public WeakReference<object> Weak;

    ~Inspector()
    {
        GC.WaitForPendingFinalizers();
        Thread thread = Thread.CurrentThread;
        Program.Log.Add($"thread {thread.ManagedThreadId}, background {thread.IsBackground}, weak {Weak.TryGetTarget(out _)}");
    }
}

class Cloneable() : Ordinary("clone or original")
{
    public object Clone() => MemberwiseClone();
}

static class Program
{
    public static readonly List<string> Log = new();

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Check(string label, Action makeGarbage)
    {
        var thread = new Thread(() => makeGarbage());
        thread.Start();
        thread.Join();
        GC.Collect();
        GC.WaitForPendingFinalizers();
        Console.WriteLine($"{label}: {string.Join("; ", Log)}");
        Log.Clear();
    }

    static void Main()
    {
        Check("critical ones last", () => GC.KeepAlive(new object[] { new Critical(), new Ordinary("ordinary") { Inner = new Critical() } }));
        Check("registered twice", () => GC.ReRegisterForFinalize(new Ordinary("twice")));
        Check("suppressed, then registered", () =>
        {
            var item = new Ordinary("once");
            GC.SuppressFinalize(item);
            GC.ReRegisterForFinalize(item);
        });
        Check("a clone is registered", () => new Cloneable().Clone());
        Check("inside a finalizer", () => GC.KeepAlive(new Inspector { Weak = new WeakReference<object>(Log) }));
    }
}
