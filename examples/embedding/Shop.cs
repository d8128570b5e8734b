// The library that host.c calls. Build it with: dotnet build -c Release
using System;
using System.Runtime.InteropServices;

public class Cart(string owner)
{
    double total;

    [DllImport("__Internal")]
    static extern double price_of(string item);

    public void Add(string item, int count)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(count);
        total += count * price_of(item);
    }

    public override string ToString() => $"{owner} owes {total}";
}
