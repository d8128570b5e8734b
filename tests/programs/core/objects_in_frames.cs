// Objects that the optimiser may keep in a frame behave as those on the heap do, in loops, on cold paths and in handlers.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;

sealed class Cell
{
    public int Value;
    public Cell Next;
    public string Name;
}

sealed class Resource(List<string> log, string name) : IDisposable
{
    public void Dispose() => log.Add(name);
}

static class Program
{
    const int Turns = 3000;
    static Cell kept;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Keep(Cell cell) => kept = cell;

    static void Fail(Cell cell) => throw new ArgumentException(cell.Name + cell.Value);

    static int PreviousTurnSurvives()
    {
        Cell previous = null;
        int sum = 0;
        for (int i = 0; i < Turns; i++)
        {
            var cell = new Cell { Value = i };
            sum += cell.Value - (previous?.Value ?? 0) + (cell == previous ? 100 : 0);
            previous = cell;
        }
        return sum;
    }

    static int HeldByAnOuterObject()
    {
        var holder = new Cell();
        int sum = 0;
        for (int i = 0; i < Turns; i++)
        {
            var cell = new Cell { Value = i };
            sum += cell.Value - (holder.Next?.Value ?? 0);
            holder.Next = cell;
        }
        return sum;
    }

    static int HeldByAStruct()
    {
        (Cell Last, int Sum) state = default;
        for (int i = 0; i < Turns; i++)
        {
            var cell = new Cell { Value = i };
            state = (cell, state.Sum + cell.Value - (state.Last?.Value ?? 0));
        }
        return state.Sum;
    }

    static int StartsZeroedAtEachTurn()
    {
        int sum = 0;
        for (int i = 0; i < Turns; i++)
        {
            var counts = new int[4];
            var names = new string[2];
            counts[i & 3]++;
            names[i & 1] = i.ToString();
            sum += counts[0] + counts[3] + (names[0]?.Length ?? 0);
        }
        return sum;
    }

    static int SeldomEscapes(int turn)
    {
        var cell = new Cell { Value = turn, Name = "rare" };
        ref int inside = ref cell.Value;
        if (turn == Turns - 1)
            Keep(cell);
        inside += 5;
        return cell.Value;
    }

    static string EscapesIntoAThrow(int turn)
    {
        var cell = new Cell { Value = turn, Name = "thrown " };
        try
        {
            if (turn == Turns - 1)
                Fail(cell);
            cell.Value++;
        }
        catch (ArgumentException exception)
        {
            return exception.Message + " " + cell.Value;
        }
        return null;
    }

    static int Closures()
    {
        int sum = 0;
        for (int i = 0; i < Turns; i++)
        {
            int captured = i;
            Func<int, int> add = x => captured += x;
            Func<int, int> negate = Math.Abs;
            add(1);
            sum += add(2) + captured + negate(-i);
        }
        return sum;
    }

    static int Disposing(List<string> log, int[] values, int index)
    {
        using var first = new Resource(log, "first");
        return values[index];
    }

    static string InlinedFinally()
    {
        var log = new List<string>();
        try
        {
            using var outer = new Resource(log, "outer");
            for (int i = 0; ; i++)
                Disposing(log, new int[3], i);
        }
        catch (IndexOutOfRangeException) when (log.Count == 3)
        {
            return string.Join(",", log);
        }
    }

    static string FilterSeesTheLoop()
    {
        int turn = 0, seen = 0;
        try
        {
            for (; ; turn++)
                seen += 1000 / (40_000_000 - turn);
        }
        catch (DivideByZeroException exception) when ((seen += turn) > 0)
        {
            return $"{exception.GetType().Name} {turn} {seen}";
        }
    }

    static int Kind(string word) => word switch { "" => 1, "a" => 2, "ab" => 3, "abc" => 4, "abcdef" => 5, "abcdefg" => 6, _ => 0 };

    static void Main()
    {
        Console.WriteLine($"{PreviousTurnSurvives()} {HeldByAnOuterObject()} {HeldByAStruct()} {StartsZeroedAtEachTurn()}");
        int sum = 0;
        string message = null;
        for (int turn = 0; turn < Turns; turn++)
        {
            sum += SeldomEscapes(turn);
            message = EscapesIntoAThrow(turn);
        }
        Console.WriteLine($"{sum} {kept.Value} {kept.Name} {message}");
        Console.WriteLine(Closures());
        Console.WriteLine(InlinedFinally());
        Console.WriteLine(FilterSeesTheLoop());
        foreach (string word in new[] { null, "", "a", "a\0", "b", "ab", "abc", "abd", "abcdef", "abcdefg", "abcdefgh" })
            Console.Write(Kind(word == null ? null : new string(word)));
        Console.WriteLine();
    }
}
