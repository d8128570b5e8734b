// Boxing copies a value into a new object. Unboxing copies it out again.
int number = 42;
object box = number;
number = 7; // The box keeps its 42.

object same = box; // No new box.
int copy = (int)box;

try
{
    long wrong = (long)box; // A boxed int is no long.
}
catch (InvalidCastException)
{
    long right = (int)box; // Unbox, and then widen.
    Console.WriteLine($"{number} {copy} {right}");
}
