using Jint;
using Jint.Runtime;

static class Script
{
    public static void Run()
    {
        var engine = new Engine(options => options.LimitRecursion(200))
            .SetValue("print", new Action<object>(Console.WriteLine))
            .SetValue("orders", Sample.Orders(500));
        engine.Execute("""
            class Tally extends Map { add(key, amount) { return this.set(key, (this.get(key) ?? 0) + amount); } }
            const tally = new Tally();
            for (const { Lines } of orders) for (const line of Lines) tally.add(line.Product, line.Quantity * line.Price);
            print(JSON.stringify([...tally].sort((a, b) => b[1] - a[1]).slice(0, 3)));

            function* primes() { for (let n = 2, found = []; ; n++) if (found.every(p => n % p)) { found.push(n); yield n; } }
            let sum = 0;
            for (const prime of primes()) { if (prime > 5000) break; sum += prime; }
            print(`${sum} ${2n ** 100n} ${"2020-03-04".replace(/(?<y>\d+)-(\d+)-(\d+)/, "$3.$2.$<y>")} ${new Date(1e12).toISOString()}`);
            print(new Proxy({}, { get: (_, key) => key.toUpperCase() }).shout + new Float32Array([0.1])[0]);
            Promise.all([1, 2].map(async n => n * 2)).then(values => print(values.join()));
            var fibonacci = n => n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
            """);
        Console.WriteLine(engine.Invoke("fibonacci", 24));
        Sample.PrintFailure<JavaScriptException>(() => engine.Execute("null.member"));
        Sample.PrintFailure<RecursionDepthOverflowException>(() => engine.Execute("(function forever() { forever(); })()"));
    }
}
