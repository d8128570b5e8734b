Shape round = new Circle(2);
Shape named = "square";
Action both = Hello;
both += Hello;
both += () => Console.WriteLine("bye");
Console.WriteLine(round.Size);

static void Hello() { }

record struct Circle(double Radius);
union Shape(Circle, string);

static class Sizes
{
    extension(Shape shape)
    {
        public double Size => shape is Circle circle ? circle.Radius : 0;
    }
}
