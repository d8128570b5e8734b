// Runtime-async methods that get hot: they suspend in optimised code, inlined or entered by a loop, and resume in either tier.
using System;
using System.Threading;
using System.Threading.Tasks;

abstract class Worker { public abstract ValueTask<long> Work(int turn); }

sealed class Squarer : Worker
{
    public override async ValueTask<long> Work(int turn) => (long)turn * await Program.Rarely(turn);
}

static class Program
{
    static readonly AsyncLocal<int> local = new();
    static TaskCompletionSource gate;

    public static async ValueTask<int> Rarely(int turn)
    {
        if (turn % 1009 == 0)
        {
            local.Value = turn;
            await (gate = new()).Task;
        }
        if (turn % 50021 == 50020)
        {
            local.Value = -1;
            throw new InvalidOperationException();
        }
        return turn;
    }

    static async Task<string> Sum(Worker worker, int turns)
    {
        (long Sum, string Name, int Failures) totals = (0, new string('s', 3), 0);
        for (int turn = 1; turn <= turns; turn++)
        {
            try
            {
                totals.Sum += await worker.Work(turn) + local.Value;
            }
            catch (InvalidOperationException)
            {
                totals.Failures += 1 + local.Value;
            }
        }
        return totals.ToString();
    }

    // The loop runs long enough to be entered, before the method has suspended and after.
    static async Task<uint> Crunch(uint state, int turns)
    {
        for (int round = 0; round < 3; round++)
        {
            for (int turn = 0; turn < turns; turn++)
                state = state * 1664525 + 1013904223;
            state += (uint)await Rarely(0);
        }
        return state;
    }

    static T Finish<T>(Task<T> task)
    {
        while (!task.IsCompleted)
            gate.SetResult();
        return task.Result;
    }

    static void Main()
    {
        Console.WriteLine(Finish(Sum(new Squarer(), 3_000_000)));
        Console.WriteLine(Finish(Crunch(1, 30_000_000)));
    }
}
