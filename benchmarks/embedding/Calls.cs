// What both hosts call.
using System.Runtime.InteropServices;

public static unsafe class Calls
{
    public static int Next(int number) => number + 1;

    [UnmanagedCallersOnly]
    public static int NextForC(int number) => number + 1;

    [UnmanagedCallersOnly]
    public static int CallC(delegate* unmanaged<int, int> next, int count)
    {
        int number = 0;
        while (number < count)
            number = next(number);
        return number;
    }
}
