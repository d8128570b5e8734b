// Checks what others see of a thread that C started, once it has ended, and of the main thread after Main.
using System;
using System.Runtime.InteropServices;
using System.Threading;

static unsafe class Program
{
    // Found through the program, where a sanitizer puts its own.
    static nint Export(string name) => NativeLibrary.GetExport(NativeLibrary.GetMainProgramHandle(), name);

    static readonly Mutex mutex = new();
    static Thread foreign;

    [UnmanagedCallersOnly]
    static nint TakeMutex(nint argument)
    {
        foreign = Thread.CurrentThread;
        Console.WriteLine($"started by C: {foreign.ThreadState}, {foreign.Priority}");
        foreign.IsBackground = false;
        mutex.WaitOne();
        return 0;
    }

    static void Outlive(Thread main)
    {
        SpinWait.SpinUntil(() => !main.IsAlive);
        Console.WriteLine($"main: {main.ThreadState}, joined {main.Join(1)}, mutex free {mutex.WaitOne(1)}");
    }

    static void Main()
    {
        var create = (delegate* unmanaged<nint*, nint, delegate* unmanaged<nint, nint>, nint, int>)Export("pthread_create");
        var join = (delegate* unmanaged<nint, nint, int>)Export("pthread_join");
        nint thread;
        create(&thread, 0, &TakeMutex, 0);
        join(thread, 0);
        Console.WriteLine($"ended: {foreign.ThreadState}, joined {foreign.Join(0)}");
        try
        {
            mutex.WaitOne();
        }
        catch (AbandonedMutexException)
        {
            Console.WriteLine("its mutex is abandoned");
        }
        Thread main = Thread.CurrentThread;
        new Thread(() => Outlive(main)).Start();
    }
}
