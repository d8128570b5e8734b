// Exceptions and cancellation in runtime-async methods, before and after they suspend, and the traces that they leave.
using System;
using System.Diagnostics;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Text.RegularExpressions;
using System.Threading;
using System.Threading.Tasks;

sealed class Resource(string name) : IDisposable, IAsyncDisposable
{
    public void Dispose() => Console.WriteLine($"disposed {name}");

    public async ValueTask DisposeAsync()
    {
        await Program.Step();
        Console.WriteLine($"disposed {name} later");
    }
}

static class Unready
{
    static Unready() => throw new InvalidOperationException();
    public static async Task Start() => await Program.Step();
}

static class Program
{
    static TaskCompletionSource gate;
    static bool suspends;

    public static Task Step() => suspends ? (gate = new()).Task : Task.CompletedTask;

    static async Task<int> Fail(string message)
    {
        await Step();
        throw new InvalidOperationException(message);
    }

    static async ValueTask<int> Relay(string message)
    {
        int result = await Fail(message);
        return result + 1;
    }

    static Task<int> Forward() => Fail("forwarded");

    static Task ForwardAsPlainTask() => Fail("forwarded as a plain task");

    static Task<int> ForwardAsTask() => Relay("adapted").AsTask();

    static void Print(Exception exception)
    {
        Console.WriteLine(exception.Message);
        foreach (string line in exception.StackTrace.Split('\n').Where(line => !line.Contains("at System.")))
            Console.WriteLine(Regex.Replace(line, " in .*:line", " line"));
    }

    static async Task Report(Func<Task> work)
    {
        try
        {
            await work();
        }
        catch (Exception exception)
        {
            Print(exception);
        }
    }

    static async Task Traces()
    {
        try
        {
            await Relay("relayed");
        }
        catch (Exception exception)
        {
            Print(exception);
        }
        await Report(async () => await Forward());
        await Report(async () => await ForwardAsPlainTask());
        await Report(async () => await ForwardAsTask());
        await Report(Rethrow);
        await Report(ThroughFinally);
        await Step();
        Console.WriteLine(new StackTrace().GetFrame(0).GetMethod());
    }

    static async Task Rethrow()
    {
        try
        {
            await Fail("thrown again");
        }
        catch (InvalidOperationException)
        {
            throw;
        }
    }

    static async Task ThroughFinally()
    {
        using var first = new Resource("first");
        await using var second = new Resource("second");
        await Fail("through finally blocks");
    }

    static bool Note(string text, bool verdict)
    {
        Console.WriteLine(text);
        return verdict;
    }

    static async Task<int> Handlers()
    {
        int caught = 0;
        for (int turn = 0; turn < 4; turn++)
        {
            try
            {
                try
                {
                    if (turn % 2 == 0)
                        await Fail($"turn {turn}");
                    await Step();
                }
                catch (Exception exception) when (Note($"filter sees {exception.Message}", turn == 0))
                {
                    await Step();
                    caught += 1;
                }
                finally
                {
                    Console.WriteLine($"finally {turn}");
                }
            }
            catch (InvalidOperationException)
            {
                caught += 10;
            }
        }
        return caught;
    }

    static async Task Cancel(CancellationToken token)
    {
        await Step();
        token.ThrowIfCancellationRequested();
    }

    static async Task<int> Length(string text)
    {
        await Step();
        return text.Length;
    }

    static Task Missing() => null;

    static async Task AwaitMissing() => await Missing();

    static async Task Quietly() => await ((Task)Fail("unseen")).ConfigureAwait(ConfigureAwaitOptions.SuppressThrowing);

    static T Finish<T>(T task) where T : Task
    {
        while (!task.IsCompleted)
            gate.SetResult();
        return task;
    }

    static void Describe(Task task) =>
        Console.WriteLine($"{Finish(task).Status} {task.Exception?.InnerException.GetType().Name}");

    static void Main()
    {
        foreach (bool mode in new[] { false, true })
        {
            suspends = mode;
            Describe(Traces());
            Console.WriteLine(Finish(Handlers()).Result);
            Describe(Cancel(new CancellationToken(true)));
            Describe(Cancel(default));
            Describe(Length(null));
            Describe(AwaitMissing());
            Describe(Quietly());
            Print(Finish(Relay("kept in the task").AsTask()).Exception.InnerException);
        }
        try
        {
            Describe(Unready.Start());
        }
        catch (TypeInitializationException exception)
        {
            Console.WriteLine($"{exception.TypeName} fails before there is a task");
        }
    }
}
