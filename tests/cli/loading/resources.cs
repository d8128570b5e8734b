// Embedded resources, and satellites beside the program, beside another assembly and in another context.
using System;
using System.Globalization;
using System.IO;
using System.Reflection;
using System.Resources;
using System.Runtime.Loader;

Assembly own = Assembly.GetExecutingAssembly();
string library = Path.Combine(AppContext.BaseDirectory, "elsewhere", "Library.dll");
Console.WriteLine($"{string.Join(" ", own.GetManifestResourceNames())} {own.GetManifestResourceInfo("note.txt").ResourceLocation}");
Console.WriteLine($"{new StreamReader(own.GetManifestResourceStream("note.txt")).ReadToEnd()} {own.GetManifestResourceStream("absent") == null}");
foreach (Assembly assembly in new[] { own, new AssemblyLoadContext("other").LoadFromAssemblyPath(library), AssemblyLoadContext.Default.LoadFromAssemblyPath(library) })
{
    ResourceManager words = new("Words", assembly);
    Console.WriteLine($"{words.GetString("yes", new("de-AT"))} {words.GetString("yes", new("fr"))} {words.GetObject("count", new("de"))}");
    Assembly satellite = assembly.GetSatelliteAssembly(new CultureInfo("de"));
    Console.WriteLine($"{satellite} in {AssemblyLoadContext.GetLoadContext(satellite).Name}");
}
AppDomain.CurrentDomain.ResourceResolve += (_, e) => e.Name == "note.txt" ? own : null;
Console.WriteLine(Assembly.LoadFrom(library).GetManifestResourceStream("note.txt")?.Length);
try { own.GetSatelliteAssembly(new CultureInfo("fr")); }
catch (FileNotFoundException e) { Console.WriteLine(e.Message); }
