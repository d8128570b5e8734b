// Checks collections while threads allocate, exchange objects, hold thread statics and pass many reflection arguments.
using System;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Threading;

record Parcel(int Number, string Label, int[] Contents);

static class Program
{
    static readonly Parcel[] shelf = new Parcel[20000];
    [ThreadStatic] static string name;
    static int damaged;

    static void Work(int worker)
    {
        name = "worker " + worker;
        GCHandle handle = GCHandle.Alloc(null);
        for (int i = 0; i < 60000; i++)
        {
            var parcel = new Parcel(i, i.ToString(), new int[i % 1000 == 0 ? 30000 : i % 40 + 1]);
            parcel.Contents[^1] = i;
            handle.Target = parcel.Label;
            Parcel old = Interlocked.Exchange(ref shelf[(i * 31 + worker) % shelf.Length], parcel);
            if (i % 20000 == 0)
                GC.Collect(worker % 3);
            if (old is not null && (old.Label != old.Number.ToString() || old.Contents[^1] != old.Number)
                || (string)handle.Target != i.ToString())
                Interlocked.Increment(ref damaged);
        }
        handle.Free();
        if (name != "worker " + worker)
            Interlocked.Increment(ref damaged);
    }

    static string Join(string a, ref string b, string c, string d, int e, ref long f)
    {
        GC.Collect();
        b += a;
        f += e;
        GC.Collect();
        return c + d;
    }

    static void Main()
    {
        Thread[] threads = Enumerable.Range(0, 4).Select(worker => new Thread(() => Work(worker))).ToArray();
        Array.ForEach(threads, thread => thread.Start());
        Array.ForEach(threads, thread => thread.Join());
        Console.WriteLine($"damaged: {damaged}");

        object[] arguments = [11.ToString(), 1200.ToString(), 1300.ToString(), 1400.ToString(), 5, 6L];
        object result = typeof(Program).GetMethod("Join", BindingFlags.NonPublic | BindingFlags.Static).Invoke(null, arguments);
        Console.WriteLine($"{result} {arguments[1]} {arguments[5]}");
    }
}
