// Stresses start-up of a small program that builds a regular expression, matches and replaces.
using System;
using System.Text.RegularExpressions;

static class Program
{
    static void Main()
    {
        const string text = "Opened 2029-11-30, repaired 2030-01-17, closed 2030-06-02.";
        var date = new Regex(@"(?<verb>[a-z]+) (\d{4})-(\d\d)-(\d\d)", RegexOptions.IgnoreCase);
        foreach (Match match in date.Matches(text))
            Console.WriteLine($"{match.Groups["verb"].Value} in {match.Groups[1].Value}");
        Console.WriteLine(date.Replace(text, "${verb} $3/$2"));
    }
}
