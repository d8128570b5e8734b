// Checks GC's reports, allocation counts, settings and no-GC regions.
using System;
using System.Runtime;
using System.Threading;

static class Program
{
    static object sink;

    static void Show(string label, Action action)
    {
        try { action(); Console.WriteLine($"{label}: fine"); }
        catch (Exception e) { Console.WriteLine($"{label}: {e.GetType().Name}: {e.Message}"); }
    }

    static long Allocated(int count, int length)
    {
        long before = GC.GetAllocatedBytesForCurrentThread();
        for (int i = 0; i < count; i++)
            sink = new byte[length];
        return GC.GetAllocatedBytesForCurrentThread() - before;
    }

    static void Reports()
    {
        Console.WriteLine($"allocated: {Allocated(1, 1)} {Allocated(100, 1000)} {Allocated(1, 20000)} {Allocated(1, 100000)}");
        long total = GC.GetTotalAllocatedBytes(precise: true);
        var thread = new Thread(() => Allocated(1000, 1000));
        thread.Start();
        thread.Join();
        Console.WriteLine($"an ended thread counts: {GC.GetTotalAllocatedBytes(precise: true) - total >= 1024000}");

        sink = new byte[3000000];
        GC.Collect();
        GCMemoryInfo info = GC.GetGCMemoryInfo();
        Console.WriteLine($"info: generation={info.Generation} index={info.Index == GC.CollectionCount(0)} "
            + $"heap={info.HeapSizeBytes > 3000000} large={info.GenerationInfo[3].SizeAfterBytes > 3000000} "
            + $"load={info.MemoryLoadBytes <= info.TotalAvailableMemoryBytes} concurrent={info.Concurrent}");
        GC.Collect(0);
        Console.WriteLine($"kinds: {GC.GetGCMemoryInfo(GCKind.Ephemeral).Index - GC.GetGCMemoryInfo(GCKind.FullBlocking).Index}");
        Console.WriteLine($"paused: {GC.GetTotalPauseDuration() > TimeSpan.Zero}");
        Console.WriteLine($"threshold: {GC.GetConfigurationVariables()["LOHThreshold"]}");
    }

    static void Settings()
    {
        Console.WriteLine($"settings: {GCSettings.IsServerGC} {GCSettings.LatencyMode}");
        GCSettings.LatencyMode = GCLatencyMode.SustainedLowLatency;
        GCSettings.LargeObjectHeapCompactionMode = GCLargeObjectHeapCompactionMode.CompactOnce;
        Console.WriteLine($"set: {GCSettings.LatencyMode} {GCSettings.LargeObjectHeapCompactionMode}");
        GC.Collect();
        Console.WriteLine($"after a collection: {GCSettings.LargeObjectHeapCompactionMode}");
        GCSettings.LatencyMode = GCLatencyMode.Interactive;
    }

    static void Regions()
    {
        Show("end without a start", GC.EndNoGCRegion);
        Console.WriteLine($"started: {GC.TryStartNoGCRegion(50000000)} {GCSettings.LatencyMode}");
        int count = GC.CollectionCount(0);
        Allocated(40000, 1000);
        Console.WriteLine($"collections: {GC.CollectionCount(0) - count}");
        Show("set the latency", () => GCSettings.LatencyMode = GCLatencyMode.Batch);
        Show("end", GC.EndNoGCRegion);

        GC.TryStartNoGCRegion(1000000);
        GC.Collect();
        Show("end after Collect", GC.EndNoGCRegion);
        GC.TryStartNoGCRegion(1000000);
        Allocated(40000, 1000);
        Show("end after too much", GC.EndNoGCRegion);

        using var called = new ManualResetEventSlim();
        GC.TryStartNoGCRegion(50000000);
        GC.RegisterNoGCRegionCallback(10000000, called.Set);
        Allocated(40000, 1000);
        Console.WriteLine($"called back: {called.Wait(10000)}");
        GC.EndNoGCRegion();
    }

    static void Main()
    {
        Reports();
        Settings();
        Regions();
    }
}
