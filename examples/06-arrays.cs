// An array is an object. Its elements are on the heap, even when they are ints.
int[] numbers = [10, 20, 30, 40];
ref int last = ref numbers[3];
last = 41;

Span<int> middle = numbers.AsSpan(1, 2);
middle[0] = 21;

// Structs lie in the array. For a class, it holds references.
var points = new Point[2];
points[1].X = 5;
var people = new Person[2];
people[0] = new Person { Age = 36 };

// Only stackalloc puts elements on the stack.
Span<int> scratch = stackalloc int[2];
scratch[1] = 9;
Console.WriteLine(string.Join(" ", numbers));

struct Point { public int X, Y; }
class Person { public int Age; }
