// An async method keeps its locals in a state machine, so that its frame can go while it waits.
class Program
{
    static void Main()
    {
        var water = new TaskCompletionSource<int>();
        Task<int> tea = BrewAsync(water.Task, 2);
        water.SetResult(250); // BrewAsync goes on from here.
        Console.WriteLine(tea.Result);
    }

    static async Task<int> BrewAsync(Task<int> boiled, int cups)
    {
        int leaves = cups * 3;
        int amount = await boiled;
        return amount * cups + leaves;
    }
}
