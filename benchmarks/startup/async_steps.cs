// Stresses start-up of a small program that awaits tasks on the thread pool and reads from a channel.
using System;
using System.Linq;
using System.Threading.Channels;
using System.Threading.Tasks;

static class Program
{
    static async Task<int> Square(int number)
    {
        await Task.Yield();
        return await Task.Run(() => number * number);
    }

    static async Task Main()
    {
        var channel = Channel.CreateUnbounded<int>();
        foreach (int square in await Task.WhenAll(Enumerable.Range(1, 5).Select(Square)))
            await channel.Writer.WriteAsync(square);
        channel.Writer.Complete();
        await foreach (int square in channel.Reader.ReadAllAsync())
            Console.WriteLine(square);
    }
}
