// Each thread has a stack of its own. All of them share the heap.
var tally = new Tally();
var worker = new Thread(Work);
worker.Start(tally);
worker.Join();
Add(tally, 1);
Console.WriteLine(tally.Total);

static void Work(object? shared) => Add((Tally)shared!, 10);

static void Add(Tally tally, int amount)
{
    int sum = tally.Total + amount;
    tally.Total = sum;
}

class Tally { public int Total; }
