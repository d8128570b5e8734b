// The referenced assemblies lie where only the program's handlers look.
using System;
using System.IO;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;
using System.Threading;

class Derived : Base { public override string Name => "derived"; }
class Holder { public Value Range = new() { High = 2 }; }
class Faced : IFace { public string Describe() => "faced"; }
class Orphan : Never { }
[Named] class Decorated { }

class Program
{
    static Assembly Hidden(string name) => AssemblyLoadContext.Default.LoadFromAssemblyPath(Path.Combine(AppContext.BaseDirectory, "hidden", name + ".dll"));

    [MethodImpl(MethodImplOptions.NoInlining)] static object UseBase() => new Derived().Name;
    [MethodImpl(MethodImplOptions.NoInlining)] static object UseLate() => Late.Name();
    [MethodImpl(MethodImplOptions.NoInlining)] static object UseNever() => new Never();
    [MethodImpl(MethodImplOptions.NoInlining)] static object UseRefused() => new Refused();
    [MethodImpl(MethodImplOptions.NoInlining)] static object MakeFaced() => new Faced();

    static void Show(Func<object> get)
    {
        try { Console.WriteLine(get()); }
        catch (ReflectionTypeLoadException e) { Console.WriteLine($"{e.Types.Length} types, {e.LoaderExceptions[0].Message}"); }
        catch (Exception e) { Console.WriteLine($"{e.GetType().Name}: {e.Message} {e.InnerException?.Message}"); }
    }

    static void Main()
    {
        AppDomain.CurrentDomain.AssemblyLoad += (_, e) => { if (e.LoadedAssembly.Location.Contains("hidden")) Console.WriteLine($"loaded {e.LoadedAssembly.GetName().Name}"); };
        AssemblyLoadContext.Default.Resolving += (_, name) =>
        {
            if (name.Name is "Never" or "Late") return null;
            Console.WriteLine($"resolving {name}");
            // A handler may collect, and wait for another thread that loads types.
            Thread other = new(() => { GC.Collect(); typeof(Lazy<>).MakeGenericType(typeof(Guid)).GetMethods(); });
            other.Start();
            other.Join();
            return name.Name == "Refused" ? throw new InvalidOperationException("not that one") : Hidden(name.Name);
        };
        AppDomain.CurrentDomain.AssemblyResolve += (_, e) => e.Name.StartsWith("Late") && e.RequestingAssembly == typeof(Program).Assembly ? Hidden("Late") : null;
        AppDomain.CurrentDomain.TypeResolve += (_, e) => e.Name == "Base" ? Hidden("Base") : null;

        Show(UseBase);
        Show(() => Type.GetType("Holder").GetField("Range").GetValue(Activator.CreateInstance(Type.GetType("Holder"))));
        Show(() => MakeFaced() is IDisposable);
        Show(UseLate);
        Show(() => typeof(Decorated).GetCustomAttributes(false)[0]);
        Show(UseNever);
        Show(UseRefused);
        Show(() => Type.GetType("Base"));
        Show(() => Type.GetType("Orphan", true));
        Show(() => typeof(Program).Assembly.GetTypes());
        Show(() => Assembly.Load("Base, Version=9.0.0.0"));
    }
}
