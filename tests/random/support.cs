// What every batch of random programs is compiled with: the checksum, generic helpers, and the entry point.
//
//     batch.dll             prints each program's number and checksum
//     batch.dll hot         the same, once the programs have run until the optimiser has nothing left to do
//     batch.dll NUMBER      prints each value that one program observes, with its line
using System;
using System.Runtime.CompilerServices;
using System.Threading;

interface IValue
{
    long Get();
    void Bump(int amount);
}

sealed class Failure(int code) : Exception
{
    public readonly int Code = code;
}

static partial class Batch
{
    static long checksum;
    static bool traces;
    static object litter;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void See(long value, [CallerLineNumber] int line = 0)
    {
        checksum = (checksum ^ value) * 1099511628211 + line;
        if (traces)
            Console.WriteLine($"line {line}: {value}");
    }

    // Which NaN an operation gives is not defined.
    public static long Bits(double value) => double.IsNaN(value) ? 1 : BitConverter.DoubleToInt64Bits(value);

    static long Describe(object value) => value switch
    {
        IValue known => known.Get(),
        int number => number,
        double number => Bits(number),
        Failure failure => failure.Code,
        _ => value?.GetType().Name.Length ?? -1,
    };

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Allocate() => litter = new long[3];

    [MethodImpl(MethodImplOptions.NoInlining)]
    static T Opaque<T>(T value) => value;

    static T Same<T>(T value) => value;
    static T[] Repeated<T>(T first, T second) => [first, second, second, first, second];
    static T Reboxed<T>(T value) => (T)(object)value;
    static ref T Either<T>(bool isFirst, ref T first, ref T second) => ref isFirst ? ref first : ref second;
    static void Swap<T>(ref T first, ref T second) => (first, second) = (second, first);
    static void BumpInPlace<T>(ref T value, int amount) where T : IValue => value.Bump(amount);

    static long BumpCopy<T>(T value, int amount) where T : IValue
    {
        value.Bump(amount);
        return value.Get();
    }

    static long Run(Action program)
    {
        checksum = 0;
        Reset();
        program();
        return checksum;
    }

    static bool IsIdle()
    {
        TimeSpan before = Environment.CpuUsage.TotalTime;
        Thread.Sleep(300);
        return Environment.CpuUsage.TotalTime - before < TimeSpan.FromMilliseconds(1);
    }

    // A round that differs from the first is printed, and so shows as a difference.
    static void Heat(Action[] programs)
    {
        long[] first = Array.ConvertAll(programs, Run);
        for (int round = 0; round < 2500; round++)
            for (int index = 0; index < programs.Length; index++)
                if (Run(programs[index]) != first[index])
                    Console.WriteLine($"{First + index} changed in round {round}");
        while (!IsIdle())
        {
        }
    }

    static void Main(string[] arguments)
    {
        Action[] programs = Programs();
        if (arguments is ["hot"])
            Heat(programs);
        traces = arguments is [not "hot"];
        if (traces)
            Run(programs[int.Parse(arguments[0]) - First]);
        else
            for (int index = 0; index < programs.Length; index++)
                Console.WriteLine($"{First + index} {Run(programs[index])}");
    }
}
