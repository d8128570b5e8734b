// Runs the program that its first argument names, and prints on stderr how many bytes its Main allocated.
using System;
using System.Reflection;

var main = Assembly.LoadFrom(args[0]).EntryPoint.CreateDelegate<Action<string[]>>();
string[] rest = args[1..];
long before = GC.GetTotalAllocatedBytes(precise: true);
main(rest);
long after = GC.GetTotalAllocatedBytes(precise: true);
Console.Error.WriteLine(after - before);
