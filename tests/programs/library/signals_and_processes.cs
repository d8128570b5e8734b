// Checks child processes, their pipes and statuses, and handlers of signals.
using System;
using System.ComponentModel;
using System.Diagnostics;
using System.Linq;
using System.Runtime.InteropServices;
using System.Threading;
using System.Threading.Tasks;

static Process Shell(string script) => Process.Start(new ProcessStartInfo("sh", ["-c", script])
{
    RedirectStandardInput = true, RedirectStandardOutput = true, RedirectStandardError = true, Environment = { ["WORD"] = "zwölf" },
});

using (var child = Shell("tr a-z A-Z; echo $WORD >&2; exit 3"))
{
    child.StandardInput.Write("piped");
    child.StandardInput.Close();
    Console.WriteLine($"{child.StandardOutput.ReadToEnd()} {child.StandardError.ReadLine()}");
    child.WaitForExit();
    Console.WriteLine($"status {child.ExitCode}");
}
using (var child = Shell("read line"))
{
    Console.WriteLine($"ended by itself: {child.WaitForExit(10)}");
    child.Kill();
    await child.WaitForExitAsync();
    Console.WriteLine($"killed: {child.ExitCode}");
}
var statuses = await Task.WhenAll(Enumerable.Range(1, 6).Select(number => Task.Run(async () =>
{
    using var child = Shell($"exit {number}");
    GC.Collect();
    await child.WaitForExitAsync();
    return child.ExitCode;
})));
Console.WriteLine(string.Join(" ", statuses));
using (var child = Shell("grep SigBlk /proc/self/status"))
    Console.WriteLine(child.StandardOutput.ReadLine());
try { Process.Start("/absent/program"); }
catch (Win32Exception exception) { Console.WriteLine($"not started: {exception.NativeErrorCode}"); }

using var handled = new SemaphoreSlim(0);
const PosixSignal User1 = (PosixSignal)10;
foreach (var (signal, name) in new[] { (PosixSignal.SIGTERM, "TERM"), (PosixSignal.SIGWINCH, "WINCH"), (User1, "USR1") })
{
    using var registration = PosixSignalRegistration.Create(signal, context =>
    {
        Console.WriteLine($"handled {context.Signal}");
        context.Cancel = true;
        handled.Release();
    });
    using var sender = Shell($"kill -{name} {Environment.ProcessId}");
    handled.Wait();
}
