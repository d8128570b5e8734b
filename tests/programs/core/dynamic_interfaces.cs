// IDynamicInterfaceCastable: casts, calls, delegates, arrays and reflection on interfaces that an object chooses.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;

interface IGreeter
{
    string Greet(string whom);
    T Echo<T>(T value);
}

[DynamicInterfaceCastableImplementation]
interface IPolite : IGreeter
{
    string IGreeter.Greet(string whom) => $"Dear {whom}, from {this}";
    T IGreeter.Echo<T>(T value) => value;
}

[DynamicInterfaceCastableImplementation]
interface ICurt : IGreeter
{
    string IGreeter.Greet(string whom) => whom;
}

[DynamicInterfaceCastableImplementation]
interface IClosing : IDisposable
{
    void IDisposable.Dispose() => Console.WriteLine("disposed");
}

sealed record Chameleon(Type Chosen) : IDynamicInterfaceCastable
{
    public bool IsInterfaceImplemented(RuntimeTypeHandle handle, bool throws) =>
        Type.GetTypeFromHandle(handle).IsAssignableFrom(Chosen) || (throws && Chosen == null ? throw new NotSupportedException("never") : false);

    public RuntimeTypeHandle GetInterfaceImplementation(RuntimeTypeHandle handle) => Chosen.TypeHandle;
}

class Program
{
    static void Show(string name, Func<object> action)
    {
        try { Console.WriteLine($"{name}: {action()}"); }
        catch (Exception e) { Console.WriteLine($"{name}: {e.GetType().Name}: {e.Message}"); }
    }

    static void Main()
    {
        object polite = new Chameleon(typeof(IPolite)), curt = new Chameleon(typeof(ICurt)), closing = new Chameleon(typeof(IClosing));
        object[] all = [polite, curt, closing, "text", null];
        Show("is", () => string.Join(" ", all.Select(item => item is IGreeter)));
        Show("exact", () => (object)new Chameleon(typeof(ICurt)) is IGreeter);
        Show("calls", () => string.Join("; ", all.OfType<IGreeter>().Select(greeter => greeter.Greet("Ada"))));
        Show("generic", () => ((IGreeter)polite).Echo(1.5));
        Show("missing", () => ((IGreeter)curt).Echo(1));
        Show("refused", () => (IGreeter)closing);
        Show("thrown", () => (IGreeter)(object)new Chameleon(null));
        Show("unmarked", () => ((IGreeter)(object)new Chameleon(typeof(IGreeter))).Greet(""));
        Show("ordinary", () => (IGreeter)all[3]);
        Show("delegate", () => new Func<string, string>(((IGreeter)curt).Greet)("Bo"));
        Show("list", () => new List<IGreeter> { (IGreeter)polite, (IGreeter)curt }[1].Greet("Cy"));
        Show("reflection", () => (typeof(IGreeter).IsInstanceOfType(curt), typeof(IGreeter).GetMethod("Greet").Invoke(curt, ["Di"])));
        ((IDisposable)closing).Dispose();
    }
}
