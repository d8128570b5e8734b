// An object that nothing reaches stays until a collection. Survivors move together, and age.
var first = new Cell { Value = 1 };
var second = new Cell { Value = 2 };
var third = new Cell { Value = 3 };
var fourth = new Cell { Value = 4 };
ref int inside = ref fourth.Value;

second.Next = third;
third.Next = second; // A cycle keeps nothing alive.
second = null;
third = null;

GC.Collect(0);
inside++; // The reference moved with its object.

first = null;
GC.Collect(0); // Too old for this one.
GC.Collect(2);
Console.WriteLine(fourth.Value);

class Cell { public int Value; public Cell? Next; }
