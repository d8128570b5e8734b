// Where runtime-async methods go on, and which AsyncLocal values and synchronization context they and their callers see.
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;
using System.Threading.Tasks.Sources;

sealed class Pump : SynchronizationContext
{
    readonly BlockingCollection<(SendOrPostCallback, object)> posted = [];

    public override void Post(SendOrPostCallback callback, object state) => posted.Add((callback, state));

    public static void Run(Func<Task> work)
    {
        var pump = new Pump();
        SetSynchronizationContext(pump);
        work().ContinueWith(task =>
        {
            Console.WriteLine(task.Status);
            pump.posted.CompleteAdding();
        }, TaskScheduler.Default);
        foreach (var (callback, state) in pump.posted.GetConsumingEnumerable())
            callback(state);
        SetSynchronizationContext(null);
    }
}

// Completes on the pool, but only once something waits for it.
sealed class Source : IValueTaskSource<int>, IValueTaskSource
{
    ManualResetValueTaskSourceCore<int> core;

    public int GetResult(short token) => core.GetResult(token);
    void IValueTaskSource.GetResult(short token) => core.GetResult(token);
    public ValueTaskSourceStatus GetStatus(short token) => core.GetStatus(token);

    public void OnCompleted(Action<object> next, object state, short token, ValueTaskSourceOnCompletedFlags flags)
    {
        if (Program.ShowsFlags)
            Console.WriteLine($"  the source is given {flags}");
        core.OnCompleted(next, state, token, flags);
        ThreadPool.UnsafeQueueUserWorkItem(_ => core.SetResult(42), null);
    }
}

static class Program
{
    public static bool ShowsFlags;
    static readonly AsyncLocal<string> local = new();

    static ValueTask<int> Later() => new(new Source(), 0);
    static ValueTask LaterWithoutResult() => new(new Source(), 0);
    static Task<int> LaterAsTask() => Later().AsTask();

    static void Where(string label) =>
        Console.WriteLine($"{label}: {SynchronizationContext.Current?.GetType().Name ?? "no context"}, " +
            $"{(TaskScheduler.Current == TaskScheduler.Default ? "default" : "own")} scheduler, {local.Value}");

    static async Task Change(string value, bool suspends, bool fails)
    {
        local.Value = value;
        SynchronizationContext.SetSynchronizationContext(new SynchronizationContext());
        if (suspends)
            await Later();
        Console.WriteLine($"inside: {local.Value}");
        if (fails)
            throw new InvalidOperationException();
    }

    static Task ChangeWithoutAsync()
    {
        local.Value = "leaked";
        return Task.CompletedTask;
    }

    static async Task Isolation()
    {
        local.Value = "outer";
        for (int kind = 0; kind < 4; kind++)
        {
            try
            {
                await Change($"inner {kind}", kind % 2 == 1, kind >= 2);
            }
            catch (InvalidOperationException)
            {
                Where("caught");
            }
            Where("after");
        }
        await ChangeWithoutAsync();
        Where("after a method that is not async");
    }

    static async Task Detached()
    {
        await Later().ConfigureAwait(false);
        Where("detached");
    }

    static async Task Configured(string name, Func<Task> work)
    {
        Console.WriteLine(name);
        await work();
        Where("  back");
    }

    static async Task Configurations()
    {
        local.Value = "flows";
        bool no = false;
        await Detached();
        Where("attached again");
        ShowsFlags = true;
        await Configured("plain", async () => { await Later(); Where("  then"); });
        await Configured("true", async () => { await LaterWithoutResult().ConfigureAwait(true); Where("  then"); });
        await Configured("false", async () => { await Later().ConfigureAwait(false); Where("  then"); });
        await Configured("variable", async () => { await Later().ConfigureAwait(no); Where("  then"); });
        await Configured("as a task", async () => { await LaterAsTask(); Where("  then"); });
        await Configured("no options", async () =>
        {
            await LaterAsTask().ConfigureAwait(ConfigureAwaitOptions.None);
            Where("  then");
        });
        await Configured("forced", async () =>
        {
            await Task.CompletedTask.ConfigureAwait(ConfigureAwaitOptions.ForceYielding);
            Where("  then");
        });
        await Configured("yield", async () => { await Task.Yield(); Where("  then"); });
        ShowsFlags = false;
    }

    static async Task Notified()
    {
        var changes = new List<string>();
        var watched = new AsyncLocal<int>(change => changes.Add($"{change.PreviousValue}>{change.CurrentValue}"));
        var gate = new TaskCompletionSource();
        async Task Set(int value, Task wait)
        {
            watched.Value = value;
            await wait;
        }
        await Set(1, Task.CompletedTask);
        Task pending = Set(2, gate.Task);
        gate.SetResult();
        await pending;
        Console.WriteLine(string.Join(" ", changes));
    }

    static async Task Main()
    {
        await Notified();
        Pump.Run(Isolation);
        Where("in Main");
        Pump.Run(Configurations);
        TaskScheduler exclusive = new ConcurrentExclusiveSchedulerPair().ExclusiveScheduler;
        await Task.Factory.StartNew(Configurations, default, TaskCreationOptions.None, exclusive).Unwrap();
    }
}
