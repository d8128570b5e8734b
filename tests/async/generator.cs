// generator SEED COUNT writes a program of COUNT random async methods, which prints a checksum for each.
// They mix awaits of every pattern with loops, handlers and variables of every size.
using System;
using System.Linq;

var random = new Random(int.Parse(args[0]));
int count = int.Parse(args[1]), method = 0, names = 0;

Console.WriteLine("""
    using System;
    using System.Collections.Generic;
    using System.Runtime.CompilerServices;
    using System.Threading;
    using System.Threading.Tasks;

    record struct Wide(long Number, string Text, double Real);

    struct Pause(bool isReady) : ICriticalNotifyCompletion
    {
        public Pause GetAwaiter() => this;
        public bool IsCompleted => isReady;
        public int GetResult() => isReady ? 1 : 2;
        public void OnCompleted(Action next) => Program.Waiting.Enqueue(next);
        public void UnsafeOnCompleted(Action next) => Program.Waiting.Enqueue(next);
    }

    static class Program
    {
        public static readonly Queue<Action> Waiting = new();
        static readonly AsyncLocal<int> local = new();
        static uint sum;
        static int fuel;

        static int See(long value) => (int)((sum = sum * 31 + (uint)value) >> 8) & 1023;
        static bool Toss(int odds) => fuel-- > 0 && See(1) % odds == 0;
        static int Mix(int a, object b, Wide c, float d, int e) => See(a + b.ToString().Length + c.Number + (long)d + e);
        static void Give(out Wide wide, int value) => wide = new(value, value.ToString(), value / 2.0);
        static Task<T> Forward<T>(T value) => Echo(value);
        static Task<T> Adapt<T>(T value) => EchoValue(value).AsTask();
        static async ValueTask<T> EchoValue<T>(T value) => await Echo(value).ConfigureAwait(false);

        static async Task<T> Echo<T>(T value)
        {
            await new Pause(Toss(2));
            return Toss(23) ? throw new InvalidOperationException() : value;
        }

        [MethodImpl(MethodImplOptions.NoInlining)]
        static void Run(int number, Func<Task<int>> work, int rounds)
        {
            for (sum = 0; rounds-- > 0;)
            {
                fuel = 300;
                Task<int> task = work();
                while (Waiting.TryDequeue(out Action next))
                    next();
                See(task.IsCompletedSuccessfully ? task.Result : (int)task.Status);
            }
            Console.WriteLine($"{number} {sum}");
        }
    """);
for (; method < count; method++)
    Console.WriteLine($$"""
        static async {{Pick("Task", "ValueTask")}}<int> M{{method}}(int a, byte b, string s, Wide w)
        {
            int c = 3; short d = 4; double r = 0.5; object o = a; Wide v = default;
            {{Block(3, false)}}
            return {{Number(2)}};
        }
        """);
Console.WriteLine("static void Main(string[] args) {");
for (method = 0; method < count; method++)
    Console.WriteLine($"""Run({method}, async () => await M{method}(1, 2, "s", new(5, "w", 6)), int.Parse(args[0]));""");
Console.WriteLine("} }");

string Pick(params string[] choices) => choices[random.Next(choices.Length)];

string Awaited(string value) =>
    $"(await {Pick("Echo", "EchoValue", "Forward", "Adapt")}({value}){Pick("", "", ".ConfigureAwait(false)")})";

string Number(int depth) => random.Next(depth == 0 ? 1 : 10) switch
{
    0 or 1 => Pick("a", "b", "c", "d", "(int)r", "s.Length", "(int)w.Number", "(int)v.Real", "(int)o", "local.Value", "7"),
    2 or 3 => $"({Number(depth - 1)} {Pick("+", "-", "^")} {Number(depth - 1)})",
    4 or 5 => Awaited(Number(depth - 1)),
    6 => $"(Toss(2) ? {Number(depth - 1)} : {Number(depth - 1)})",
    7 => $"Mix({Number(depth - 1)}, {Pick("a", "s", "o")}, {Pick("w", "v", Awaited("w"))}, (float)r, {Number(depth - 1)})",
    8 when method > 0 => $"(Toss(2) ? await M{random.Next(method)}({Number(depth - 1)}, b, s, v) : 0)",
    _ => "(await new Pause(Toss(2)))",
};

string Block(int depth, bool inLoop) =>
    $"{{ {string.Join(" ", Enumerable.Range(0, random.Next(1, 4)).Select(_ => Statement(depth, inLoop)))} }}";

string Loop(int depth, string turn) => random.Next(3) switch
{
    0 => $"for (int {turn} = 0; {turn} < 3 && fuel > 0; {turn}++) {{ See({turn}); {Block(depth, true)} }}",
    1 => $"foreach (int {turn} in new List<int> {{ a, c }}) {{ {Block(depth, true)} See({turn}); }}",
    _ => $"do {Block(depth, true)} while (Toss(2) && {Number(1)} != 0);",
};

string Statement(int depth, bool inLoop) => random.Next(depth == 0 ? 9 : 16) switch
{
    0 or 1 => $"{Pick("a", "c")} {Pick("=", "+=")} {Number(2)};",
    2 => Pick($"b = (byte){Number(2)};", $"d = (short){Number(2)};", $"r = {Number(1)} / 4.0;", $"o = (int){Number(1)};"),
    3 => Pick($"w = {Awaited("v")};", $"Give(out v, {Number(1)});", $"v.Number = {Number(1)};", "v = w;", "w = default;"),
    4 => $"s = {Awaited($"((int){Number(1)}).ToString()")};",
    5 or 6 => $"See({Number(2)} + (v.Text ?? s).Length);",
    7 => $"local.Value = {Number(1)};",
    8 => $"if (Toss(5)) {Pick("throw new ArgumentException()", inLoop ? "break" : "c++", inLoop ? "continue" : "a++")};",
    9 => $"if (Toss(2)) {Block(depth - 1, inLoop)} else {Block(depth - 1, inLoop)}",
    10 or 11 => Loop(depth - 1, $"turn{names++}"),
    12 => $"try {Block(depth - 1, inLoop)} catch (InvalidOperationException) {Block(depth - 1, inLoop)}",
    // The optimising tier declines a method that has a filter.
    13 when method % 4 == 0 => $"try {Block(depth - 1, inLoop)} catch (Exception) when (See(c) % 4 != 0) {Block(depth - 1, inLoop)}",
    14 => $"try {Block(depth - 1, inLoop)} finally {Block(depth - 1, false)}",
    _ => $"try {Block(depth - 1, inLoop)} finally {{ c += See(d); }}",
};
