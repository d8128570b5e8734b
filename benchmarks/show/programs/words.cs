// Keeps 10,000 strings and boxes in a dictionary, while it makes garbage, prints and collects.
var counts = new Dictionary<string, object>();
for (int i = 0; i < 200_000; i++)
{
    string word = "word" + i * 7919 % 5000;
    counts[word] = counts.TryGetValue(word, out object? count) ? (int)count + 1 : 1;
    if (i % 10 == 0)
        Console.WriteLine(word);
    if (i % 2000 == 0)
        GC.Collect(0);
}
Console.WriteLine(counts.Count);
