// A struct whose fields would fit in less room: vitro layout examples/padding.cs Line
Console.WriteLine(System.Runtime.CompilerServices.Unsafe.SizeOf<Line>());

struct Line
{
    public byte Kind;
    public DateTime Placed;
    public bool IsPaid;
}
