// ArgumentNullException.ThrowIfNull takes an object, and yet a value passed to it is not boxed.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;

var sorted = new SortedDictionary<int, int> { [1] = 1 };
Measure("int", () => Guard(5));
Measure("Guid", () => Guard(Guid.Empty));
Measure("SortedDictionary", () => sorted.ContainsKey(1));
Guard<int?>(5);
try { Guard<int?>(null); }
catch (ArgumentNullException exception) { Console.WriteLine($"null: {exception.ParamName}"); }

[MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.AggressiveOptimization)]
static void Guard<T>(T value) => ArgumentNullException.ThrowIfNull(value);

static void Measure(string name, Action action)
{
    action();
    long before = GC.GetAllocatedBytesForCurrentThread();
    action();
    long bytes = GC.GetAllocatedBytesForCurrentThread() - before;
    Console.WriteLine($"{name}: {bytes}");
}
