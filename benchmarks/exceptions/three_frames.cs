// Stresses throwing an exception through three frames and catching it.
using System;
using System.Globalization;
using System.Runtime.CompilerServices;

static class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Check(int amount) => amount >= 0 ? throw new InvalidOperationException("refused") : amount;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Withdraw(int amount) => Check(amount) + 1;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Transfer(int amount) => Withdraw(amount) + 1;

    static void Main(string[] args)
    {
        double scale = args.Length > 0 ? double.Parse(args[0], CultureInfo.InvariantCulture) : 1;
        long checksum = 0;
        for (int i = 0; i < 100000 * scale; i++)
        {
            try
            {
                checksum += Transfer(i);
            }
            catch (InvalidOperationException exception)
            {
                checksum += exception.Message.Length;
            }
        }
        Console.WriteLine("checksum " + checksum);
    }
}
