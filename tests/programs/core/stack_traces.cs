// Traces name each frame with its line, through inlined and optimised code, and first-chance handlers see every throw.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.ExceptionServices;
using System.Text.RegularExpressions;

namespace Shop
{
    static class Outer<T>
    {
        public static class Broken
        {
            public static readonly int Value = int.Parse("x");
        }
    }
}

static class Program
{
    static int[] missing;

    static void Show(string label, Exception exception)
    {
        IEnumerable<string> lines = exception.StackTrace.Split('\n').Where(line => !line.Contains("System."));
        string trace = Regex.Replace(string.Join(" |", lines), @" in .*?\.cs:| +at Program\.", " ");
        Console.WriteLine($"{label}: {exception.GetType().Name}{trace}");
    }

    [MethodImpl(MethodImplOptions.NoOptimization)]
    static int Length() => missing.Length;

    [MethodImpl(MethodImplOptions.NoOptimization)]
    static void Rethrow()
    {
        try
        {
            Length();
        }
        catch (NullReferenceException)
        {
            throw;
        }
    }

    [MethodImpl(MethodImplOptions.NoOptimization)]
    static void ThrowAgain(bool keepsTrace)
    {
        try
        {
            Length();
        }
        catch (NullReferenceException exception)
        {
            if (keepsTrace)
                ExceptionDispatchInfo.Throw(exception);
            throw exception;
        }
    }

    [MethodImpl(MethodImplOptions.NoOptimization)]
    static void Try(string label, Action action)
    {
        try
        {
            action();
        }
        catch (Exception exception)
        {
            Show(label, exception);
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Sum(int[] first, int[] second)
    {
        int sum = first.Length;
        sum += second.Length;
        return sum;
    }

    static void Main()
    {
        Try("rethrow", Rethrow);
        try { ThrowAgain(false); } catch (Exception exception) { Console.WriteLine(exception.StackTrace.Split('\n').Length); }
        try { ThrowAgain(true); } catch (Exception exception) { Console.WriteLine(exception.StackTrace.Split('\n').Length); }
        try { Sum(new int[1], null); } catch (NullReferenceException exception) { Console.WriteLine(exception.TargetSite.Name); }

        for (int use = 0; use < 2; use++)
        {
            try { Console.WriteLine(Shop.Outer<int>.Broken.Value); }
            catch (TypeInitializationException exception) { Console.WriteLine($"{exception.TypeName} {exception.InnerException.GetType().Name}"); }
        }

        var seen = new List<string>();
        AppDomain.CurrentDomain.FirstChanceException += (sender, arguments) =>
            seen.Add($"{arguments.Exception.GetType().Name} {sender == AppDomain.CurrentDomain}");
        try { Rethrow(); } catch (Exception) when (seen.Count > 0) { seen.Add("caught"); }
        Console.WriteLine(string.Join(", ", seen));

        // A string's indexer has no frame.
        foreach (int index in new[] { -1, 1, 2 })
        {
            try { Console.WriteLine("añ"[index]); }
            catch (IndexOutOfRangeException exception) { Console.WriteLine(exception.StackTrace.Split('\n').Length); }
        }
    }
}
