// The bytes that runtime-async methods allocate. CoreCLR's first tier keeps more in a continuation, so all are optimised.
using System;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;
using System.Threading.Tasks.Sources;
using static System.Runtime.CompilerServices.MethodImplOptions;

record struct Wide(string Text, long First, long Second);

// Each of these suspends until Measure goes on with it.
sealed class Gate : IValueTaskSource<int>, ICriticalNotifyCompletion
{
    public static readonly Gate Only = new();
    public Action<object> Callback;
    public object State;

    public Gate GetAwaiter() => this;
    public bool IsCompleted => false;
    public void GetResult() => Callback = null;
    public void OnCompleted(Action next) => UnsafeOnCompleted(next);
    public void UnsafeOnCompleted(Action next) => (Callback, State) = (static next => ((Action)next)(), next);

    public int GetResult(short token) => 1000;
    public ValueTaskSourceStatus GetStatus(short token) => ValueTaskSourceStatus.Pending;
    public void OnCompleted(Action<object> next, object state, short token, ValueTaskSourceOnCompletedFlags flags) =>
        (Callback, State) = (next, state);
}

struct Latch(Gate gate) : ICriticalNotifyCompletion
{
    public Latch GetAwaiter() => this;
    public bool IsCompleted => false;
    public void GetResult() => gate.GetResult();
    public void OnCompleted(Action next) => gate.OnCompleted(next);
    public void UnsafeOnCompleted(Action next) => gate.OnCompleted(next);
}

interface IStep { Task<int> Take(); }
sealed class ReadyStep : IStep { public Task<int> Take() => Task.FromResult(1000); }

static class Program
{
    const MethodImplOptions Alone = AggressiveOptimization | NoInlining;
    static readonly Task<int> done = Task.FromResult(1000);
    static IStep step = new ReadyStep();
    static object kept;
    static long total;

    [MethodImpl(Alone)] static async Task<int> Ready(int value) => value;
    [MethodImpl(Alone)] static async ValueTask<Wide> ReadyWide() => new("text", 1, 2);
    [MethodImpl(Alone)] static Task<int> Forward() => Ready(1000);
    [MethodImpl(Alone)] static ValueTask<int> Wait() => new(Gate.Only, 0);

    [MethodImpl(Alone)] static async Task AwaitsReady() => total += await Ready(1000);
    [MethodImpl(Alone)] static async Task AwaitsReadyStruct() => total += (await ReadyWide().ConfigureAwait(false)).First;
    [MethodImpl(Alone)] static async Task AwaitsForwarder() => total += await Forward();
    [MethodImpl(Alone)] static async Task AwaitsInterface() => total += await step.Take();
    [MethodImpl(Alone)] static async Task AwaitsFinishedTask() => total += await done;
    [MethodImpl(Alone)] static async Task<int> ReturnsSmallNumber() => 1;
    [MethodImpl(Alone)] static async Task<int> ReturnsLargeNumber() => 1000;

    [MethodImpl(Alone)] static async Task KeepsAwaiter() => await Gate.Only;
    [MethodImpl(Alone)] static async Task KeepsStructAwaiter() => await new Latch(Gate.Only);
    [MethodImpl(Alone)] static async Task<int> KeepsResultAndContext() => await Wait() + 1;
    [MethodImpl(Alone)] static async Task<int> KeepsResult() => await Wait().ConfigureAwait(false) + 1;
    [MethodImpl(Alone)] static async Task<int> KeepsOperand() => (int)total + await Wait();
    [MethodImpl(Alone)] static async Task<int> KeepsTwoFrames() => await KeepsResult() + 1;
    [MethodImpl(Alone)] static async Task<int> ReturnsAwait() => await Wait();
    [MethodImpl(Alone)] static async Task<int> ReturnsConfiguredAwait() => await Wait().ConfigureAwait(false);

    [MethodImpl(Alone)]
    static async Task KeepsLiveVariables(string text, long number, int small, byte tiny, object unused)
    {
        GC.KeepAlive(unused);
        await Wait();
        total += text.Length + number + small + tiny;
    }

    [MethodImpl(Alone)]
    static async Task KeepsStruct(Wide wide)
    {
        await Wait();
        total += wide.Text.Length + wide.First + wide.Second;
    }

    [MethodImpl(Alone)]
    static async Task KeepsException()
    {
        try
        {
            await Wait();
        }
        finally
        {
            total++;
        }
    }

    [MethodImpl(Alone)]
    static async Task SuspendsOften(int times)
    {
        for (int turn = 0; turn < times; turn++)
        {
            await Gate.Only;
            await Wait();
        }
    }

    [MethodImpl(Alone)]
    static async Task CalleeSuspendsOften(int times)
    {
        while (times-- > 0)
            await KeepsResult();
    }

    static void Measure(Func<Task> work, [CallerArgumentExpression(nameof(work))] string name = "")
    {
        long bytes = 0;
        for (int round = 0; round < 2; round++)
        {
            long before = GC.GetAllocatedBytesForCurrentThread();
            for (Task task = work(); !task.IsCompleted; kept = task)
                Gate.Only.Callback(Gate.Only.State);
            bytes = GC.GetAllocatedBytesForCurrentThread() - before;
        }
        Console.WriteLine($"{bytes,4} {name}");
    }

    static void Main()
    {
        Measure(AwaitsReady);
        Measure(AwaitsReadyStruct);
        Measure(AwaitsForwarder);
        Measure(AwaitsInterface);
        Measure(AwaitsFinishedTask);
        Measure(ReturnsSmallNumber);
        Measure(ReturnsLargeNumber);
        Measure(KeepsAwaiter);
        Measure(KeepsStructAwaiter);
        Measure(KeepsResultAndContext);
        Measure(KeepsResult);
        Measure(KeepsOperand);
        Measure(KeepsTwoFrames);
        Measure(ReturnsAwait);
        Measure(ReturnsConfiguredAwait);
        Measure(() => KeepsLiveVariables("text", 1, 2, 3, ""));
        Measure(() => KeepsStruct(new("text", 1, 2)));
        Measure(KeepsException);
        Measure(() => SuspendsOften(10));
        Measure(() => CalleeSuspendsOften(10));
    }
}
