// Checks what ICU gives: collation, casing, normalisation, calendars and international names.
using System;
using System.Globalization;
using System.Linq;
using System.Text;

string[] words = ["zebra", "Äpfel", "apple", "chata", "hrad", "Öl", "a10", "a9"];
foreach (string name in new[] { "de-DE", "sv-SE", "cs-CZ" })
    Console.WriteLine($"{name}: {string.Join(" ", words.Order(StringComparer.Create(new(name), CompareOptions.NumericOrdering)))}");
Console.WriteLine($"{"istanbul".ToUpper(new("tr-TR"))} {"İ".ToLower(new("tr-TR"))} {new CultureInfo("nl-NL").TextInfo.ToTitleCase("ijs en weder")}");
var compare = CultureInfo.InvariantCulture.CompareInfo;
Console.WriteLine($"{compare.IndexOf("un café", "CAFE", CompareOptions.IgnoreCase | CompareOptions.IgnoreNonSpace)} {"e\u0301".Equals("é", StringComparison.InvariantCulture)}");
Console.WriteLine($"{"é".Normalize(NormalizationForm.FormD).Length} {"ﬁ".Normalize(NormalizationForm.FormKC)} {new IdnMapping().GetAscii("bücher.example")}");
var day = new DateTime(2020, 3, 4);
Console.WriteLine($"{day.ToString("yyyy", new CultureInfo("th-TH"))} {new JapaneseCalendar().GetYear(day)} {day.ToString("MMMM", new CultureInfo("pl-PL"))}");
Console.WriteLine($"{new CultureInfo("fr-CA").Parent} {new RegionInfo("CH").ISOCurrencySymbol} {CultureInfo.GetCultures(CultureTypes.AllCultures).Length > 100}");
