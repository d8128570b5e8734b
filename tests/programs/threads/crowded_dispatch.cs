// Two threads call more interface methods than a type's dispatch cache has words, while those methods are optimised.
using System;
using System.Linq;
using System.Threading.Tasks;

interface ILevel
{
    static abstract int Number { get; }
}

struct Ground : ILevel
{
    public static int Number => 0;
}

struct Above<T> : ILevel where T : ILevel
{
    public static int Number => T.Number + 1;
}

interface IAnswer
{
    int Of<TQuestion>() where TQuestion : ILevel;
}

sealed class Answer<TOwner> : IAnswer where TOwner : ILevel
{
    public int Of<TQuestion>() where TQuestion : ILevel => TOwner.Number * 100 + TQuestion.Number;
}

static class Program
{
    // The optimiser guesses few of the receivers.
    const int Owners = 5, Questions = 36;

    static IAnswer Make<T>(int owner) where T : ILevel => owner == 0 ? new Answer<T>() : Make<Above<T>>(owner - 1);

    static int CountRight<T>(IAnswer answer, int expected, int left) where T : ILevel =>
        left == 0 ? 0 : (answer.Of<T>() == expected ? 1 : 0) + CountRight<Above<T>>(answer, expected + 1, left - 1);

    static void Main()
    {
        IAnswer[] answers = Enumerable.Range(0, Owners).Select(Make<Ground>).ToArray();
        int Ask() => Enumerable.Range(0, 30_000).Sum(turn => CountRight<Ground>(answers[turn % Owners], turn % Owners * 100, Questions));
        Task<int> other = Task.Run(Ask);
        Console.WriteLine($"{Ask()} {other.Result}");
    }
}
