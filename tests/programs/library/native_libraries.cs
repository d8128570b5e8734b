// Checks NativeLibrary, and who is asked for a P/Invoke's library in which order.
using System;
using System.Runtime.InteropServices;
using System.Runtime.Loader;

unsafe class Program
{
    static bool isAvailable;

    [DllImport("late", EntryPoint = "abs")] static extern int Late(int value);
    [DllImport("throwing")] static extern void Throwing();
    [DllImport("libc", EntryPoint = "abs")] static extern int Ordinary(int value);
    [DllImport("libm.so.6"), DefaultDllImportSearchPaths(DllImportSearchPath.AssemblyDirectory)] static extern double cbrt(double value);

    static void Show(string name, Func<object> action)
    {
        try { Console.WriteLine($"{name}: {action()}"); }
        catch (Exception exception) { Console.WriteLine($"{name}: {exception.GetType().Name}"); }
    }

    static class Mathematics
    {
        static Mathematics() => NativeLibrary.SetDllImportResolver(typeof(Program).Assembly, (name, _, flags) =>
        {
            Console.WriteLine($"resolver: {name} {flags}");
            GC.Collect();
            return name == "throwing" ? throw new FormatException() : name == "mathematics" ? NativeLibrary.Load("libm.so.6") : 0;
        });

        [DllImport("mathematics")] public static extern double modf(double value, double[] whole);
    }

    static void Main()
    {
        AssemblyLoadContext.Default.ResolvingUnmanagedDll += (assembly, name) =>
        {
            Console.WriteLine($"handler: {name} for {assembly.GetName().Name}");
            return isAvailable && name == "late" ? NativeLibrary.Load("libc.so.6") : 0;
        };
        Show("set by the class constructor", () => { var whole = new double[1]; return Mathematics.modf(2.25, whole) + " " + whole[0]; });
        Show("ordinary", () => Ordinary(-1) + Ordinary(-2));
        Show("not yet", () => Late(-3));
        isAvailable = true;
        Show("tried again", () => Late(-3));
        Show("throwing", () => { Throwing(); return 0; });
        Show("only beside the assembly", () => cbrt(8));
        Show("prelinked", () => { Marshal.PrelinkAll(typeof(Mathematics)); return true; });

        Show("by name", () => NativeLibrary.TryLoad("late", typeof(Program).Assembly, null, out _));
        Show("absent", () => NativeLibrary.TryLoad("absent", out _));
        nint library = NativeLibrary.Load("libm.so.6");
        Show("export", () => ((delegate* unmanaged<float, float>)NativeLibrary.GetExport(library, "floorf"))(2.5f));
        Show("absent export", () => NativeLibrary.GetExport(library, "absent"));
        Show("main program", () => NativeLibrary.TryGetExport(NativeLibrary.GetMainProgramHandle(), "malloc", out _));
        NativeLibrary.Free(library);
    }
}
