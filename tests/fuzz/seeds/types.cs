// A seed for the fuzzers: many kinds of type and signature in few bytes.
using System;
using System.Runtime.InteropServices;

interface IShape<out T> { T Make(); int Sides => 3; static virtual int Zero() => 0; }
abstract class Base<T> : IShape<T> where T : class { public abstract T Make(); protected T[,] grid; }
sealed class Square : Base<string>, IDisposable { public override string Make() => grid[0, 1]; void IDisposable.Dispose() { } }
enum Colour : byte { Red }
delegate ref int Finder(in Pair<Colour> pair);
struct Pair<T> { public T first; public object second; public struct Inner { public long? value; } }
[StructLayout(LayoutKind.Explicit, Size = 24)] struct Overlay { [FieldOffset(0)] int number; [FieldOffset(8)] string text; }
unsafe ref struct Window { public ref int start; public fixed char name[3]; public delegate*<int, void> call; }
[System.Runtime.CompilerServices.InlineArray(3)] struct Three<T> { T item; }
[ExtendedLayout(ExtendedLayoutKind.CUnion)] struct Either { Three<short> halves; Colour colour; }
class Animal { public virtual object Young() => null; public virtual void Feed<T>(T food) where T : IDisposable, new() { } }
class Cat : Animal { public override Cat Young() => (Cat)base.Young(); public override void Feed<T>(T food) { } }

static class Program
{
    [ThreadStatic] static Pair<Colour>.Inner inner;
    [DllImport("c")] static extern int getpid(string unused);
    static object Box<T>(T value) where T : struct => value;
    static int Main() => ((IShape<object>)new Square()).Sides + Box(inner).GetHashCode() + getpid(null);
}
