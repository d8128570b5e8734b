// With a listener on the events of tasks and of the async profiler, CoreLib resumes continuations by other code.
using System;
using System.Collections.Generic;
using System.Diagnostics.Tracing;
using System.Threading.Tasks;

sealed class Listener : EventListener
{
    public static readonly SortedSet<string> Sources = [];

    protected override void OnEventSourceCreated(EventSource source)
    {
        if (source.Name.EndsWith("TplEventSource") || source.Name.EndsWith("AsyncProfilerEventSource"))
            EnableEvents(source, EventLevel.Verbose, EventKeywords.All);
    }

    protected override void OnEventWritten(EventWrittenEventArgs written)
    {
        lock (Sources)
            Sources.Add(written.EventSource.Name);
    }
}

static class Program
{
    static TaskCompletionSource<int> gate;

    static async Task<int> Leaf(bool fails) => await (gate = new()).Task + (fails ? throw new TimeoutException() : 1);

    static async IAsyncEnumerable<int> Numbers()
    {
        yield return await Leaf(false);
        yield return await Leaf(true);
    }

    static async Task<int> Sum()
    {
        int sum = await Leaf(false);
        try
        {
            await foreach (int number in Numbers())
                sum += number;
        }
        catch (TimeoutException)
        {
            sum = -sum;
        }
        return sum;
    }

    static void Main()
    {
        using (new Listener())
        {
            Task<int> sum = Sum();
            while (!sum.IsCompleted)
                gate.SetResult(10);
            Console.WriteLine(sum.Result);
        }
        lock (Listener.Sources)
            Console.WriteLine(string.Join("\n", Listener.Sources));
    }
}
