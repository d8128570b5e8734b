// Checks switches, gotos into loops, leaving through nested finally blocks, and long loops with many live variables.
using System;
using System.Text;

class Program
{
    static readonly StringBuilder Log = new();

    static int Dense(int value) => value switch
    {
        -2 => 1, -1 => 2, 0 => 3, 1 or 3 => 4, 4 => 5, 100 => 6, 101 => 7, 102 => 8, 103 => 9,
        int.MinValue => 10, int.MaxValue => 11, _ => 0,
    };

    static int Wide(ulong value) => value switch { 0 => 1, 1 => 2, 2 => 3, 3 => 4, 1UL << 32 => 5, ulong.MaxValue => 6, _ => 0 };

    static int Words(string word) => word switch
    {
        null => -1, "" => 0, "one" => 1, "two" => 2, "three" => 3, "four" => 4, "five" => 5, "six" => 6, "seven" => 7, _ => 99,
    };

    static int TwoEntries(int n, bool middle)
    {
        int total = 0;
        if (middle) goto second;
    first:
        total += n--;
    second:
        total *= 2;
        switch (n % 4)
        {
            case 0: if (n == 0) break; goto case 2;
            case 1: n--; goto second;
            case 2: total++; goto default;
            default: goto first;
        }
        return total;
    }

    static int Leave(int how)
    {
        int state = 0;
        for (int round = 0; round < 2; round++)
        {
            try
            {
                try
                {
                    state += 1;
                    if (how == 0) continue;
                    if (how == 1) break;
                    if (how == 2) return state;
                    if (how == 3) goto done;
                    state += 10 / (how - 4);
                }
                finally
                {
                    for (int i = 0; i < 2; i++)
                        try { if (i == 0) continue; state += 100 / (i - 1); }
                        catch (DivideByZeroException) { Log.Append('c'); }
                        finally { state += 100; }
                }
            }
            catch (DivideByZeroException) when ((state += 1000) < 2000) { Log.Append('d'); continue; }
            catch (DivideByZeroException) { return -state; }
            finally { Log.Append(state).Append(' '); }
            state *= 2;
        }
        state++;
    done:
        return state;
    }

    // Long enough to be entered in the middle by the optimising tier.
    static string Crowded(int rounds, sbyte narrow, (double X, string Name) pair)
    {
        long a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8, i = 9, j = 10, k = 11, l = 12, m = 13, n = 14, o = 15;
        float p = 0;
        int[] cells = new int[2];
        ref int cell = ref cells[1];
        for (int round = 0; round < rounds; round++)
        {
            (a, b, c, d, e, f, g, h) = (b + o, c ^ a, d - b, e * 3, f >> 1, g + round, h | 1, i + narrow++);
            (i, j, k, l, m, n, o) = (j, k + a, l, m << round, n / 3, o % 1000, i);
            try { cell += 100 / (round % 100_000); }
            catch (DivideByZeroException) { p += 0.25f; }
            pair.X += p;
        }
        return $"{a ^ b ^ c ^ d ^ e ^ f ^ g ^ h ^ i ^ j ^ k ^ l ^ m ^ n ^ o} {p} {narrow} {pair} {cells[1]}";
    }

    static void Main()
    {
        foreach (int value in (int[])[-3, -2, 0, 2, 3, 4, 5, 99, 103, 104, int.MinValue, int.MaxValue])
            Console.Write($"{Dense(value)} ");
        foreach (ulong value in (ulong[])[0, 3, 4, 1UL << 32, (1UL << 32) + 1, ulong.MaxValue])
            Console.Write($"{Wide(value)} ");
        foreach (string word in (string[])[null, "", "two", "five", "fivE", "seven"])
            Console.Write($"{Words(word)} ");
        Console.WriteLine($"{TwoEntries(9, false)} {TwoEntries(10, true)}");
        for (int how = 0; how < 6; how++)
        {
            Console.WriteLine($"{how}: {Leave(how)} {Log}");
            Log.Clear();
        }
        Console.WriteLine(Crowded(300_000, 5, (0.5, "kept")));
    }
}
