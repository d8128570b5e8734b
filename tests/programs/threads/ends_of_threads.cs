// Checks what others see of a thread that C started, once it has ended, and of the main thread after Main.
using System;
using System.Runtime.InteropServices;
using System.Threading;

static unsafe class Program
{
    [DllImport("libc")] static extern int pthread_create(out nint thread, nint attributes, delegate* unmanaged<nint, nint> body, nint argument);
    [DllImport("libc")] static extern int pthread_join(nint thread, nint result);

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
        pthread_create(out nint thread, 0, &TakeMutex, 0);
        pthread_join(thread, 0);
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
