// Stresses start-up of a small program that reads and writes one JSON document by reflection.
using System;
using System.Collections.Generic;
using System.Text.Json;

record Window(int Width, int Height);

class Settings
{
    public string Theme { get; set; }
    public Window Window { get; set; }
    public List<string> Recent { get; set; }
}

static class Program
{
    static void Main()
    {
        var settings = JsonSerializer.Deserialize<Settings>("""{"Theme":"dark","Window":{"Width":800,"Height":600},"Recent":["a.txt"]}""");
        settings.Recent.Add("b.txt");
        Console.WriteLine(JsonSerializer.Serialize(settings));
    }
}
