// Locals of a pointer type that nothing else has loaded, whose addresses are taken, each have room of their own.
using System;
using System.Runtime.CompilerServices;

static unsafe class Program
{
    struct Cell
    {
        public long Value;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Advance(ref Cell* first, ref Cell* second)
    {
        first++;
        second--;
    }

    static void Main()
    {
        Cell* cells = stackalloc Cell[8];
        for (int i = 0; i < 8; i++)
            cells[i].Value = i * i;
        Cell* low = cells, high = cells + 7;
        Advance(ref low, ref high);
        Console.WriteLine(low->Value + " " + high->Value);
    }
}
