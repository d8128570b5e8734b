// A named mutex is one object for all its handles and threads.
using System;
using System.Threading;

string name = $"Global\\vitro-test-{Guid.NewGuid()}";
Console.WriteLine($"there before: {Mutex.TryOpenExisting(name, out _)}");
using (var first = new Mutex(true, name, out bool isNew))
{
    using var second = new Mutex(true, name, out bool isNewAgain);
    using Mutex third = Mutex.OpenExisting(name);
    Console.WriteLine($"new: {isNew}, {isNewAgain}");
    Console.WriteLine($"again by its owner: {third.WaitOne(0)}");
    second.ReleaseMutex();
    OnAnotherThread(() => Console.WriteLine($"while owned: {second.WaitOne(20)}"));
    first.ReleaseMutex();
    Report("released too often", first.ReleaseMutex);
    OnAnotherThread(() => Console.WriteLine($"once free: {second.WaitOne(0)}"));
    Report("after its owner ended", () => third.WaitOne());
    third.ReleaseMutex();
    Report("with another handle", () => WaitHandle.WaitAny([first, new ManualResetEvent(true)]));
}
Console.WriteLine($"there after: {Mutex.TryOpenExisting(name, out _)}");
Report("a long name", () => new Mutex(false, new string('x', 300)));
Report("a slash", () => new Mutex(false, "a/b"));

static void OnAnotherThread(ThreadStart action)
{
    var thread = new Thread(action);
    thread.Start();
    thread.Join();
}

static void Report(string what, Action action)
{
    try
    {
        action();
        Console.WriteLine($"{what}: fine");
    }
    catch (Exception error)
    {
        Console.WriteLine($"{what}: {error.GetType().Name}");
    }
}
