// An EventListener hears the program's own sources, the class library's, and counters.
using System;
using System.Buffers;
using System.Collections.Concurrent;
using System.Diagnostics.Tracing;
using System.Linq;
using System.Runtime;
using System.Threading;

[EventSource(Name = "Shop")]
sealed class ShopSource : EventSource
{
    [Event(1, Level = EventLevel.Informational)] public void Sold(string item, int count) => WriteEvent(1, item, count);
    [Event(2, Level = EventLevel.Verbose)] public void Looked() => WriteEvent(2);
}

sealed class Listener : EventListener
{
    public readonly ConcurrentQueue<string> Heard = [];
    public readonly ManualResetEventSlim HasCounted = new();

    protected override void OnEventSourceCreated(EventSource source)
    {
        if (source.Name is "Shop" or "Loose") EnableEvents(source, EventLevel.Informational);
        if (source.Name is "System.Buffers.ArrayPoolEventSource") EnableEvents(source, EventLevel.Verbose);
        if (source.Name is "Microsoft-Windows-DotNETRuntime") EnableEvents(source, EventLevel.Critical, (EventKeywords)1);
        if (source.Name is "System.Runtime") EnableEvents(source, EventLevel.Informational, EventKeywords.All, new System.Collections.Generic.Dictionary<string, string> { ["EventCounterIntervalSec"] = "0.02" });
    }

    protected override void OnEventWritten(EventWrittenEventArgs e)
    {
        if (e.EventSource.Name is "Shop" or "Loose") Heard.Enqueue($"{e.EventName}({string.Join(", ", e.Payload)})");
        if (e.EventName is "BufferRented" && e.Payload[1] is 1 << 20) Heard.Enqueue(e.EventName);
        if (e.EventName is "EventCounters" && ((System.Collections.Generic.IDictionary<string, object>)e.Payload[0])["Name"] is "time-in-jit") HasCounted.Set();
    }
}

class Program
{
    static void Main()
    {
        using Listener listener = new();
        using ShopSource shop = new();
        shop.Sold("tea", 2);
        shop.Looked();
        using EventSource loose = new("Loose");
        loose.Write("Noted", new EventSourceOptions { Level = EventLevel.Warning }, new { Level = 3, Text = "x" });
        ArrayPool<byte>.Shared.Rent(1 << 20);
        Console.WriteLine($"{shop.ConstructionException == null} {string.Join(" ", listener.Heard)} {listener.HasCounted.Wait(60_000)}");

        Guid activity = Guid.NewGuid();
        EventSource.SetCurrentThreadActivityId(activity, out Guid earlier);
        Console.WriteLine($"{earlier} {EventSource.CurrentThreadActivityId == activity}");
        Console.WriteLine(string.Join(" ", EventSource.GetSources().Select(source => source.Name).Intersect(["System.Runtime", "Shop", "System.Diagnostics.Metrics"]).Order()));
        Console.WriteLine($"{JitInfo.GetCompiledMethodCount() > 3} {JitInfo.GetCompiledILBytes() >= JitInfo.GetCompiledILBytes(true)} {JitInfo.GetCompilationTime() > TimeSpan.Zero}");
    }
}
