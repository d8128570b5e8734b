// Every way to reach a method that returns a task from a runtime-async one, and a runtime-async one from elsewhere.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;

interface INamed
{
    ValueTask<string> Name();
    async Task<string> Greeting() => "hello, " + await Name();
    Task<string> Describe<T>(T value);
    static abstract Task<string> Kind();
}

abstract class Animal
{
    public abstract Task<string> Sound();
    public virtual Task Feed() => Task.CompletedTask;

    public virtual async Task<string> Move()
    {
        await Task.Yield();
        return "moves";
    }
}

class Dog : Animal, INamed
{
    public override Task<string> Sound() => Task.Run(() => "barks");
    public override async Task<string> Move() => await base.Move() + " fast";
    public ValueTask<string> Name() => new("dog");
    public virtual async Task<string> Describe<T>(T value) => $"{await Name()} with {typeof(T).Name} {value}";
    static Task<string> INamed.Kind() => Task.FromResult("class");

    public override async Task<(long, long, string)> Feed()
    {
        await Task.Yield();
        Console.WriteLine("fed");
        return (1, 2, "covariant");
    }
}

struct Tag : INamed
{
    public int Uses;
    public ValueTask<string> Name() => new($"tag {++Uses}");
    public async Task<string> Describe<T>(T value) => await Task.Run(() => $"tag with {value}");
    public static async Task<string> Kind() => await Task.Run(() => "struct");
}

sealed class Signal(string name) : INotifyCompletion
{
    public Signal GetAwaiter() => this;
    public bool IsCompleted => false;
    public string GetResult() => name;
    public void OnCompleted(Action next) => Task.Run(next);
}

struct Ticket(string name, long number) : INotifyCompletion
{
    public Ticket GetAwaiter() => this;
    public bool IsCompleted => false;
    public string GetResult() => $"{name} {number}";

    public void OnCompleted(Action next)
    {
        Console.WriteLine($"waiting for {name} {number}");
        Task.Run(next);
    }
}

static class Program
{
    static async Task Use<T>(T named) where T : INamed
    {
        Console.WriteLine($"{await T.Kind()}: {await named.Name()}, {await named.Name()}");
        Console.WriteLine($"{await named.Greeting()}; {await named.Describe(1.5)}; {await named.Describe("text")}");
    }

    static async Task<int> Twice(int value)
    {
        await Task.Yield();
        return 2 * value;
    }

    static async ValueTask<int> Depth(int level) => level == 0 ? await Twice(0) : 1 + await Depth(level - 1);

    [MethodImpl(MethodImplOptions.Synchronized)]
    static Task<int> Locked() => Twice(4);

    static ValueTask<int> Wrapped() => new(Twice(5));

    static Task<int> Checked(int value) => value < 0 ? throw new ArgumentException("negative") : Twice(value);

    [RuntimeAsyncMethodGeneration(false)]
    static async Task<int> StateMachine(int value) => await Twice(value) + 1;

    static async IAsyncEnumerable<int> Evens(int count)
    {
        for (int index = 0; index < count; index++)
            yield return await Twice(index);
    }

    static async void Notify(TaskCompletionSource<int> done) => done.SetResult(await Twice(9));

    static async Task Indirectly()
    {
        MethodInfo twice = typeof(Program).GetMethod(nameof(Twice), BindingFlags.NonPublic | BindingFlags.Static);
        Console.WriteLine($"{twice} is {twice.MethodImplementationFlags}");
        Console.WriteLine(await (Task<int>)twice.Invoke(null, [1]));
        Console.WriteLine(await twice.CreateDelegate<Func<int, Task<int>>>()(2));
        Func<Task<string>> move = ((Animal)new Dog()).Move;
        Console.WriteLine($"{await move()} from {move.Method.DeclaringType}");
        Console.WriteLine(string.Join(",", await Task.WhenAll(Enumerable.Range(0, 4).Select(Twice))));
    }

    static async Task Streams()
    {
        var stream = new MemoryStream();
        await using (var writer = new StreamWriter(new BufferedStream(stream), leaveOpen: true))
        {
            await writer.WriteLineAsync("first line");
            await writer.WriteAsync("the rest");
            await writer.FlushAsync();
        }
        stream.Position = 0;
        using var reader = new StreamReader(stream);
        char[] block = new char[3];
        Console.WriteLine($"{await reader.ReadLineAsync()} {await reader.ReadBlockAsync(block, 0, 3)}");
        Console.WriteLine($"{new string(block)}|{await reader.ReadToEndAsync()}");
    }

    static async Task<int> Main()
    {
        Animal animal = new Dog();
        Console.WriteLine($"{await animal.Sound()} and {await animal.Move()}");
        await animal.Feed();
        Console.WriteLine(await new Dog().Feed());
        await Use(new Dog());
        await Use(new Tag());
        foreach (INamed named in new INamed[] { new Dog(), new Tag() })
            Console.WriteLine($"{await named.Greeting()}; {await named.Name()}; {await named.Describe('c')}");
        Console.WriteLine($"{await new Signal("signal")}, {await new Ticket("ticket", 7)}");
        Console.WriteLine($"{await Depth(200)} {await Locked()} {await Wrapped()} {await StateMachine(6)}");
        try
        {
            await Checked(await Checked(1) - 3);
        }
        catch (ArgumentException exception)
        {
            Console.WriteLine(exception.Message);
        }
        await foreach (int even in Evens(3))
            Console.WriteLine(even);
        var done = new TaskCompletionSource<int>();
        Notify(done);
        Console.WriteLine(await done.Task);
        await Indirectly();
        await Streams();
        return await Twice(0);
    }
}

namespace System.Runtime.CompilerServices
{
    sealed class RuntimeAsyncMethodGenerationAttribute(bool runtimeAsync) : Attribute
    {
        public bool RuntimeAsync => runtimeAsync;
    }
}
