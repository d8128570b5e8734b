// Stresses start-up of a small program that parses numbers, throws, catches and formats dates and decimals.
using System;
using System.Collections.Generic;
using System.Globalization;

record Payment(string Payee, decimal Amount, DateOnly Due);

static class Program
{
    static Payment Parse(string line)
    {
        string[] parts = line.Split(';', StringSplitOptions.TrimEntries);
        if (parts.Length != 3)
            throw new InvalidOperationException($"'{line}' has {parts.Length} parts");
        return new(parts[0], decimal.Parse(parts[1], CultureInfo.InvariantCulture), DateOnly.Parse(parts[2]));
    }

    static void Main()
    {
        var payments = new List<Payment>();
        foreach (string line in new[] { "Rent; 950.00; 2030-02-01", "Water; lots; 2030-02-03", "Gas", "Bus; 41.5; 2030-01-09" })
        {
            try
            {
                payments.Add(Parse(line));
            }
            catch (Exception error) when (error is FormatException or InvalidOperationException)
            {
                Console.WriteLine($"{error.GetType().Name}: {error.Message}");
            }
        }
        payments.Sort((a, b) => string.Compare(a.Payee, b.Payee));
        foreach (Payment payment in payments)
            Console.WriteLine($"{payment.Payee,-6}{payment.Amount,9:F2} {payment.Due:yyyy-MM-dd}");
    }
}
