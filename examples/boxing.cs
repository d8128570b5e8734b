// What boxing costs, and why a box is a copy. Run it with: build/vitro run examples/boxing.cs
using System.Collections;

const int Count = 1000;

var typed = new List<int>(Count);
var untyped = new ArrayList(Count);
Console.WriteLine($"Adding {Count} numbers allocates");
Console.WriteLine($"  {BytesAllocatedBy(i => typed.Add(i)),5} bytes in a List<int>, which holds them in place");
Console.WriteLine($"  {BytesAllocatedBy(i => untyped.Add(i)),5} bytes in an ArrayList, which holds a box for each");

var counter = new Counter();
ICounter boxed = counter; // Copies the struct into a new object on the heap.
boxed.Increment();
Console.WriteLine($"After Increment() through an interface, the box has {boxed.Value} and the variable has {counter.Value}");

static long BytesAllocatedBy(Action<int> add)
{
    long before = GC.GetAllocatedBytesForCurrentThread();
    for (int i = 0; i < Count; i++)
        add(i);
    return GC.GetAllocatedBytesForCurrentThread() - before;
}

interface ICounter
{
    int Value { get; }
    void Increment();
}

struct Counter : ICounter
{
    public int Value { get; private set; }
    public void Increment() => Value++;
}
