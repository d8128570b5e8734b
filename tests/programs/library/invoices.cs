// C# 15 and the types that .NET 11 added: unions, closed hierarchies, IEEE decimals, Zstandard and captured processes.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.IO.Compression;
using System.Linq;
using System.Numerics;
using System.Text;

Entry[] entries = [new Sale("ada", Decimal64.Parse("19.99")), new Refund("ADA", Decimal64.Parse("0.10")), new Sale("bo", 7)];
Dictionary<string, Decimal64> balances = [with(StringComparer.OrdinalIgnoreCase)];
foreach (Entry entry in entries)
    balances[entry.Customer] = balances.GetValueOrDefault(entry.Customer) + entry switch
    {
        Sale sale => sale.Price,
        Refund refund => -refund.Amount,
    };

string[] known = ["bo", "cy"];
string report = string.Join('\n', balances.FullJoin(known, pair => pair.Key, name => name, (pair, name) => $"{pair.Key}|{name}|{pair.Value}"));
var packed = new MemoryStream();
using (var packer = new ZstandardStream(packed, CompressionLevel.Optimal, leaveOpen: true))
    new StringStream(report, Encoding.UTF8).CopyTo(packer);
packed.Position = 0;
Console.WriteLine(new StreamReader(new ZstandardStream(packed, CompressionMode.Decompress)).ReadToEnd());

Console.WriteLine($"{Third<Decimal32>()} {Third<Decimal128>()} {Third<BFloat16>()}");
foreach (string script in new[] { "printf paid", "exit 3" })
    Console.WriteLine(Run(script) switch { string text => text, int status => $"status {status}" });

static T Third<T>() where T : IFloatingPointIeee754<T> => T.One / T.CreateChecked(3);

static Outcome Run(string script)
{
    ProcessTextOutput output = Process.RunAndCaptureText("sh", ["-c", script]);
    return output.ExitStatus.ExitCode == 0 ? output.StandardOutput : output.ExitStatus.ExitCode;
}

union Outcome(string, int);

closed record Entry(string Customer);
sealed record Sale(string Customer, Decimal64 Price) : Entry(Customer);
sealed record Refund(string Customer, Decimal64 Amount) : Entry(Customer);
