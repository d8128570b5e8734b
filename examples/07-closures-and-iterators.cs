// A local that must outlive its frame is moved into an object: a closure, or an iterator.
Func<int> next = MakeCounter();
int first = next();
int second = next();

IEnumerator<int> squares = Squares(2);
while (squares.MoveNext())
    Console.WriteLine(squares.Current);

static Func<int> MakeCounter()
{
    int count = 0;
    return () => ++count;
}

static IEnumerator<int> Squares(int limit)
{
    for (int i = 1; i <= limit; i++)
        yield return i * i;
}
