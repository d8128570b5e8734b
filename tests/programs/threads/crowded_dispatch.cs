// Two threads make more kinds of interface call, delegate and cast than a type's caches hold, while code is optimised.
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

interface IOwnedBy<TOwner>;

sealed class Answer<TOwner> : IAnswer, IOwnedBy<TOwner> where TOwner : ILevel
{
    public int Of<TQuestion>() where TQuestion : ILevel => TOwner.Number * 100 + TQuestion.Number;
}

static class Program
{
    // The optimiser guesses few of the receivers.
    const int Owners = 5, Questions = 20;

    static IAnswer Make<T>(int owner) where T : ILevel => owner == 0 ? new Answer<T>() : Make<Above<T>>(owner - 1);

    static bool IsRight<T>(IAnswer answer, int owner, int question) where T : ILevel =>
        answer.Of<T>() == owner * 100 + question && new Func<int>(answer.Of<T>)() == owner * 100 + question &&
        answer is IOwnedBy<T> == (owner == question);

    static int CountRight<T>(IAnswer answer, int owner, int question) where T : ILevel =>
        question == Questions ? 0 : (IsRight<T>(answer, owner, question) ? 1 : 0) + CountRight<Above<T>>(answer, owner, question + 1);

    static void Main()
    {
        IAnswer[] answers = Enumerable.Range(0, Owners).Select(Make<Ground>).ToArray();
        int Ask() => Enumerable.Range(0, 10_000).Sum(turn => CountRight<Ground>(answers[turn % Owners], turn % Owners, 0));
        Task<int> other = Task.Run(Ask);
        Console.WriteLine($"{Ask()} {other.Result}");
    }
}
