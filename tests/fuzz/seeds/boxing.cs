// A seed for the fuzzers: many causes of boxing, and what the compiler generates, in few bytes.
using System;
using System.Collections.Generic;
using System.Threading.Tasks;

enum Mood { Calm }
interface ICounter { void Add(); }
struct Counter : ICounter { public int count; public void Add() => count++; }

static class Boxing
{
    static readonly Counter shared;
    static bool Same<T>(T one, T other) => one != null && one.Equals(other);
    static IEnumerable<object> Each(IList<int> items) { foreach (int item in items) yield return item; }

    static string Describe(Counter counter, Mood mood, long? number)
    {
        ((ICounter)counter).Add();
        shared.Add();
        lock ((object)mood) Each(new List<int>());
        Func<object> later = () => number;
        var seen = new Dictionary<Counter, int> { [counter] = (int)(object)1L };
        return Same(counter, shared) || mood.HasFlag(mood) ? string.Format("{0}", counter.GetHashCode()) : mood.ToString();
    }

    static async ValueTask<object> Later(Counter counter, Task<int> task)
    {
        try { counter.count += await task; }
        finally { await Task.Yield(); }
        return counter;
    }
}
