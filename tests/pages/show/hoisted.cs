int early = 0;
int late = 0;
int byLambda;
Action both = () => byLambda = early + late;
both();
var walk = Make.Walk().GetEnumerator();
walk.MoveNext();
walk.MoveNext();
Make.WaitAsync<string>(new TaskCompletionSource().Task);
Make.Local();

static class Make
{
    public static IEnumerable<int> Walk()
    {
        int first = 0;
        yield return first;
        int outer;
        for (int i = 0; i < 2; i++)
        {
            int inner = 0;
            outer = 0;
            yield return inner + outer;
        }
        (int, long) pair = (0, 0);
        yield return pair.Item1;
    }

    public static async Task WaitAsync<T>(Task task)
    {
        T before = default;
        Func<T> read = () => before;
        await task;
        int after = 1;
    }

    public static void Local()
    {
        int byFunction;
        int own = 0;
        Set();
        Console.WriteLine(byFunction);
        void Set() => byFunction = own;
    }
}
