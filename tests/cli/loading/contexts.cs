// Loads one plugin into several contexts.
using System;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.Loader;

class PluginContext(string name, bool isCollectible) : AssemblyLoadContext(name, isCollectible)
{
    public readonly System.Collections.Generic.List<string> Asked = [];

    public static string PathOf(string name) => Path.Combine(AppContext.BaseDirectory, "plugin", name + ".dll");

    protected override Assembly Load(AssemblyName name)
    {
        Asked.Add(name.Name);
        return File.Exists(PathOf(name.Name)) ? LoadFromAssemblyPath(PathOf(name.Name)) : null;
    }
}

class Program
{
    static IFace Start(Assembly plugin) => (IFace)plugin.CreateInstance("Plugin");

    static void Show(Func<object> get)
    {
        try { Console.WriteLine(get()); }
        catch (BadImageFormatException) { Console.WriteLine("bad image"); }
        catch (Exception e) { Console.WriteLine($"{e.GetType().Name}: {e.Message}"); }
    }

    static void Main()
    {
        PluginContext first = new("first", false), second = new("second", true);
        Assembly one = first.LoadFromAssemblyName(new("Plugin")), other = second.LoadFromStream(File.OpenRead(PluginContext.PathOf("Plugin")));
        Start(one);
        Show(() => $"{Start(one).Describe()} / {Start(other).Describe()}");
        Show(() => $"{string.Join(" ", first.Asked.Distinct().Order())} / {string.Join(" ", second.Assemblies.Select(a => a.GetName().Name))}");
        Show(() => $"{AssemblyLoadContext.GetLoadContext(other).Name} '{other.Location}' {one.GetType("Plugin") == other.GetType("Plugin")}");
        Type collectible = other.GetType("Plugin");
        Show(() => $"{one.IsCollectible} {other.IsCollectible} {collectible.IsCollectible} {typeof(Lazy<>).MakeGenericType(collectible).IsCollectible} {collectible.GetMethod("Describe").IsCollectible}");
        Show(() => typeof(Enumerable).GetMethod("Cast").MakeGenericMethod(one.GetType("Plugin")).Invoke(null, [new object[] { Start(other) }]) is System.Collections.IEnumerable cast ? cast.GetEnumerator().MoveNext() : null);
        Show(() => Type.GetType("Plugin, Plugin") == null);
        using (first.EnterContextualReflection())
            Show(() => Type.GetType("Plugin, Plugin").Assembly == one);
        Show(() => first.LoadFromAssemblyPath(PluginContext.PathOf("Plugin")) == one);
        Show(() => first.LoadFromStream(new MemoryStream(new byte[100])));
        Show(() => first.LoadFromAssemblyPath("/no/such/file.dll"));
        Show(() => Start(Assembly.LoadFile(PluginContext.PathOf("Plugin"))));
        Show(() => Start(Assembly.LoadFrom(PluginContext.PathOf("Plugin"))).Describe());
        Show(() => Start(Assembly.Load(File.ReadAllBytes(PluginContext.PathOf("Plugin")))).Describe());
        string moved = Path.Combine(AppContext.BaseDirectory, "moved.pdb");
        if (!File.Exists(moved)) File.Move(Path.ChangeExtension(PluginContext.PathOf("Plugin"), "pdb"), moved);
        Show(() => Assembly.Load(File.ReadAllBytes(PluginContext.PathOf("Plugin")), File.ReadAllBytes(moved)).GetType("Plugin").GetMethod("Line").Invoke(null, null));
        Show(() => AssemblyName.GetAssemblyName(PluginContext.PathOf("Base")));
        second.Unloading += context => Console.WriteLine($"unloading {context.Name}");
        second.Unload();
        Show(() => second.LoadFromAssemblyName(new("Base")));
    }
}
