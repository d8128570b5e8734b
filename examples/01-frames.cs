// Each call pushes a frame for its arguments and locals, and each return pops one.
int side = 3;
int area = Square(side);
int product = Factorial(3);
Console.WriteLine($"{area} {product}");

static int Square(int side)
{
    int result = side * side;
    side = 0; // Only this frame's copy.
    return result;
}

static int Factorial(int n)
{
    if (n <= 1)
        return 1;
    return n * Factorial(n - 1);
}
