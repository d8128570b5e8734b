// Async methods that a timer resumes on other threads.
int total = 0;
Task<int>[] tasks = [FetchAsync("a", 1), FetchAsync("b", 2)];
_ = ForgottenAsync();
foreach (int size in await Task.WhenAll(tasks))
    total += size;
Console.WriteLine(total);

static async Task<int> FetchAsync(string name, int pages)
{
    int size = pages * 100;
    await Task.Delay(300 * pages);
    return size + name.Length;
}

static async Task ForgottenAsync()
{
    int patience = 7;
    await Task.Delay(60_000);
    Console.WriteLine(patience);
}
