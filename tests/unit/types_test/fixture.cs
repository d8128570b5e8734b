// The types that types_test.c and metadata_test.c ask about. They name lines of Lines.Sum, so keep it first.
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

public static class Lines
{
    public static int Sum(int count)
    {
        int total = 0;
        for (int index = 0; index < count; index++)
            total += index;
#line 700 "elsewhere.cs"
        try { return checked(total * 2); }
#line default
        catch (OverflowException) when (count > 0) { return -1; }
        finally { Console.WriteLine("done"); }
    }
}

public class Animal { public virtual string Speak() => ""; public virtual Animal Clone() => this; }
public class Dog : Animal { public override string Speak() => ""; public override Dog Clone() => this; }
public class Puppy : Dog { public new virtual string Speak() => ""; public override Puppy Clone() => this; }
public class Runt : Puppy { public override string Speak() => ""; }

public class Overloads<T> { public virtual void Take(T value) { } public virtual void Take(int value) { } }
public class Middle<T> : Overloads<T> { public override void Take(T value) { } }
public class Closed : Middle<int> { }

public interface IGreet { string Greet() => ""; }
public interface IPolite : IGreet { string IGreet.Greet() => ""; }
public interface ISilent : IPolite { abstract string IGreet.Greet(); }
public class Polite : IGreet, IPolite { }
public class Explicit : IGreet { string IGreet.Greet() => ""; }
public class Hides : Explicit { public virtual string Greet() => ""; }
public class Reimplements : Explicit, IGreet { public virtual string Greet() => ""; }
public class Refines : Reimplements { public override string Greet() => ""; }
public class Supplies { public virtual string Greet() => ""; }
public class Borrows : Supplies, IGreet { }

public interface IMake<out T> { T Make(); }
public class MakesDogs : IMake<Dog> { public virtual Dog Make() => null; }
public interface IZero<T> where T : IZero<T> { static abstract T Zero(); }
public struct Number : IZero<Number> { public static Number Zero() => default; }

public interface IIn<in T> { }
public class Circular : IIn<IIn<Circular>> { }
public enum Small : byte { One = 1 }
public class Needs<T> where T : Animal, new() { }
public class Holder { public Holder Next; public List<Holder> Others; public static Number Shared; [ThreadStatic] public static object Own; public static string Text; }
public class Outer { public class Inner<T> { public T[,] Grid; } }
public class Finalizable { ~Finalizable() { } }
public class InheritsFinalizer : Finalizable { }

[StructLayout(LayoutKind.Explicit)] public struct Overlapped { [FieldOffset(0)] public object A; [FieldOffset(4)] public int B; }
[StructLayout(LayoutKind.Explicit)] public struct Misaligned { [FieldOffset(4)] public object A; }
[StructLayout(LayoutKind.Explicit)] public struct Shared { [FieldOffset(8)] public object A; [FieldOffset(8)] public string B; }
