// Two runtime-async methods that wait once, for show, profile, boxes and il.
using System;
using System.Collections.Generic;
using System.Threading.Tasks;

class Program
{
    static void Main()
    {
        var water = new TaskCompletionSource<int>();
        Task<object> tea = ServeAsync(water.Task, "Ann");
        Console.WriteLine("waiting");
        water.SetResult(250);
        Console.WriteLine(tea.Result);
    }

    static async Task<object> ServeAsync(Task<int> boiled, string guest)
    {
        var notes = new List<string> { guest };
        int amount = await BrewAsync(boiled, 2).ConfigureAwait(false);
        notes.Add("served");
        return amount + notes.Count;
    }

    static async ValueTask<int> BrewAsync(Task<int> boiled, int cups)
    {
        int leaves = cups * 3;
        int amount = await boiled;
        object boxed = amount;
        GC.KeepAlive(boxed);
        return amount * cups + leaves;
    }
}
