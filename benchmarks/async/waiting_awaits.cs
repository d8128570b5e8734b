// Stresses runtime-async calls that suspend: workers that wait, three calls deep, for tasks that one thread completes.
using System;
using System.Collections.Generic;
using System.Threading.Tasks;

static class Program
{
    static readonly Queue<TaskCompletionSource<int>> pending = new();

    static Task<int> ReceiveAsync()
    {
        var reply = new TaskCompletionSource<int>();
        pending.Enqueue(reply);
        return reply.Task;
    }

    static async ValueTask<int> ReadAsync(int key) => key ^ await ReceiveAsync().ConfigureAwait(false);

    static async Task<long> RequestAsync(int number)
    {
        int header = await ReadAsync(number);
        return header + await ReadAsync(header) * 3L;
    }

    static async Task<long> WorkAsync(int requests)
    {
        long sum = 0;
        for (int number = 0; number < requests; number++)
            sum += await RequestAsync(number);
        return sum;
    }

    static void Main(string[] args)
    {
        int scale = args.Length > 0 ? int.Parse(args[0]) : 1;
        long sum = 0;
        for (int batch = 0; batch < scale * 2000; batch++)
        {
            var workers = new Task<long>[100];
            for (int index = 0; index < workers.Length; index++)
                workers[index] = WorkAsync(10);
            for (int answer = 0; pending.TryDequeue(out TaskCompletionSource<int> reply); answer++)
                reply.SetResult(answer);
            foreach (Task<long> worker in workers)
                sum += worker.Result;
        }
        Console.WriteLine(sum);
    }
}
