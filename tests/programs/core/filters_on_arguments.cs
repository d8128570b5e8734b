// A filter that only tests arguments gives the same order of events and the same trace, whether it holds or not.
using System;
using System.Diagnostics;
using System.Runtime.CompilerServices;

struct Wide { public long A, B, C; }

class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Fail(int kind)
    {
        try { return kind == 0 ? 0 : throw (kind == 1 ? new FormatException("format") : new OverflowException("overflow")); }
        finally { Console.Write("finally "); }
    }

    static string Flag(int kind, bool catches)
    {
        try { return $"gave {Fail(kind)}"; }
        catch (FormatException e) when (catches) { return e.Message; }
    }

    static Wide ManyArguments(int kind, Wide wide, long a, long b, long c, long d, long e, int flags, string name)
    {
        try { wide.A += Fail(kind); }
        catch (FormatException) when ((flags & 4) == 0) { wide.B = a + b + c + d + e; }
        catch (Exception caught) when (name != null) { wide.C = caught.Message.Length; }
        return wide;
    }

    static string Changed(int kind, bool catches)
    {
        try { catches = !catches; return $"gave {Fail(kind)}"; }
        catch (Exception) when (catches) { return "changed"; }
    }

    static string Rethrown(int kind, bool catches)
    {
        try { return $"gave {Fail(kind)}"; }
        catch (Exception) when (catches) { Console.Write("again "); throw; }
    }

    static bool Note(Exception e)
    {
        Console.Write("outer filter ");
        return true;
    }

    static int FramesOf(Exception e, string name) => Array.FindAll(new StackTrace(e).GetFrames(), frame => frame.GetMethod().Name == name).Length;

    static void Run(string name, Func<string> call)
    {
        try { Console.WriteLine(call()); }
        catch (Exception e) when (Note(e)) { Console.WriteLine($"escaped {e.Message} {FramesOf(e, name)}"); }
    }

    static void Main()
    {
        foreach (bool holds in new[] { true, false })
            for (int kind = 0; kind < 3; kind++)
            {
                Run("Flag", () => Flag(kind, holds));
                Run("ManyArguments", () => { Wide w = ManyArguments(kind, new Wide { A = 1 }, 1, 2, 3, 4, 5, holds ? 3 : 4, "name"); return $"{w.A} {w.B} {w.C}"; });
                Run("Changed", () => Changed(kind, holds));
                Run("Rethrown", () => Rethrown(kind, holds));
            }
    }
}
