// Stresses runtime-async calls that finish at once: chains of awaits through an interface, with a cache at the bottom.
using System;
using System.Threading.Tasks;

interface IPrices { ValueTask<long> FindAsync(int item); }

sealed class CachedPrices : IPrices
{
    readonly long[] known = new long[1024];

    public async ValueTask<long> FindAsync(int item)
    {
        if (known[item & 1023] == 0)
            known[item & 1023] = await LoadAsync(item & 1023);
        return known[item & 1023];
    }

    static Task<long> LoadAsync(int item) => Task.FromResult(item * 37L + 100);
}

sealed class Shop(IPrices prices)
{
    async Task<long> LineAsync(int item, int count) => await prices.FindAsync(item).ConfigureAwait(false) * count;

    public async Task<long> OrderAsync(int number)
    {
        long total = 0;
        for (int line = 0; line < 8; line++)
            total += await LineAsync(number * 31 + line, line + 1);
        return total;
    }
}

static class Program
{
    static async Task<int> Fibonacci(int n) => n < 2 ? n : await Fibonacci(n - 1) + await Fibonacci(n - 2);

    static async Task Main(string[] args)
    {
        int scale = args.Length > 0 ? int.Parse(args[0]) : 1;
        var shop = new Shop(new CachedPrices());
        long sum = 0;
        for (int number = 0; number < scale * 5_000_000; number++)
            sum += await shop.OrderAsync(number);
        for (int round = 0; round < scale * 10; round++)
            sum += await Fibonacci(30);
        Console.WriteLine(sum);
    }
}
