// Changes a large heap in every way that code can, by a fixed seed, and prints a checksum of it after each change.
var random = new Random(7);
var cells = new Cell[3000];
Array.Fill(cells, new Cell());
var ballast = Enumerable.Range(0, 400).Select(_ => new int[5000]).ToArray(); // Makes audits rare.
long[] numbers = new long[3000];
var wides = new Wide[40];
long local = 0;
for (int round = 0; round < 260; round++)
{
    int a = random.Next(2000), b = random.Next(2000), value = random.Next(1000);
    switch (round % 13)
    {
        case 0: cells[a] = new Cell { Value = value }; break;
        case 1: cells[a].Value += value; break;
        case 2: Array.Copy(cells, a, cells, b, 900); break;
        case 3: numbers.AsSpan(a, 700).Fill(value); break;
        case 4: Array.Reverse(numbers, a, 500); break;
        case 5: Interlocked.Add(ref cells[a].Value, value); break;
        case 6: Array.Clear(numbers, a, 300); break;
        case 7: wides[a % 40] = new Wide { Last = value }; break;
        case 8: Deep(ref local, 12, value); break;
        case 9: typeof(Cell).GetField("Value")!.SetValue(cells[a], value); break;
        case 10: Buffer.BlockCopy(numbers, 8 * a, numbers, 8 * b, 7000); break;
        case 11: Cell.Shared += value; break;
        case 12: if (round % 5 == 0) GC.Collect(round % 3); break;
    }
    Console.WriteLine(Sum(cells, numbers, wides) + local + Cell.Shared);
}

static void Deep(ref long target, int depth, int value)
{
    Span<byte> room = stackalloc byte[300];
    if (depth > 0) Deep(ref target, depth - 1, value);
    else target += value;
}

#line hidden
static long Sum(Cell[] cells, long[] numbers, Wide[] wides)
{
    long sum = 0;
    for (int i = 0; i < cells.Length; i++) sum += (cells[i].Value + numbers[i]) * (i + 1);
    foreach (Wide wide in wides) sum += wide.Last;
    return sum;
}

class Cell { public static long Shared; public int Value; }
struct Wide { public decimal A, B, C, D, E, F; public long Last; }
