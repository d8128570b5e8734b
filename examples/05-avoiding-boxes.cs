// A struct is boxed where it must pass for an object or an interface. Generics avoid that.
using System.Collections;

var counter = new Counter();
ICounter boxed = counter;
boxed.Increment(); // Changes the box, not the variable.

Bump(ref counter); // No box.

var untyped = new ArrayList { 1, 2 }; // A box for each.
var typed = new List<int> { 1, 2 };   // None.
var ages = new Dictionary<string, int> { ["Ada"] = 36 };
Console.WriteLine($"{counter.Count} {typed.Count + untyped.Count + ages.Count}");

static void Bump<T>(ref T item) where T : ICounter => item.Increment();

interface ICounter { void Increment(); }

struct Counter : ICounter
{
    public int Count;
    public void Increment() => Count++;
}
