// A local that must outlive its frame lives in an object: a closure, or an iterator.
Func<int> next = Make.Counter();
int first = next();
int second = next();

IEnumerator<int> squares = Make.Squares(2);
while (squares.MoveNext())
    Console.WriteLine(squares.Current);

static class Make
{
    public static Func<int> Counter()
    {
        int count = 0;
        return () => ++count;
    }

    public static IEnumerator<int> Squares(int limit)
    {
        for (int i = 1; i <= limit; i++)
            yield return i * i;
    }
}
