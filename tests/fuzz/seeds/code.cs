// A seed for the fuzzers: many kinds of instruction in few bytes.
using System;

unsafe struct Code
{
    long number;
    object held;
    static double total;

    static int Main(string[] words)
    {
        int count = 0;
        foreach (string word in words)
        {
            try { count += checked(word.Length * (byte)total); }
            catch (OverflowException error) when (error.Message != null) { throw; }
            finally { total = count > 2 ? total / 2 : -count; }
        }
        return count switch { 0 => 4, 1 => count << 3, 2 => count % 7, _ => (int)new Code().Mix(count, [1, 2, 3]).number };
    }

    Code Mix(int index, int[] items)
    {
        int* scratch = stackalloc int[2];
        ref int item = ref items[index];
        fixed (int* start = items)
            scratch[1] = *start + item + sizeof(Code);
        held = held is Code other ? other.number : (object)(float)scratch[1];
        Func<string> describe = held.ToString;
        Code[] copies = [this, default];
        copies[1].number = (int?)held ?? describe().Length + typeof(Code).Name[0];
        return copies[index & 1];
    }
}
