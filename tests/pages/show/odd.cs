// Text that must stay text, names in three scripts, code that must not be run, deep recursion and a large array.
string markup = "</script><img src=x onerror=alert(1)>";
int sıcaklık = 21, 온도 = 22, 温度 = 23;
var trap = new Trap();
int[] many = new int[1000];
many[700] = 7;
	Console.WriteLine(markup + Down(30));

static int Down(int depth)
{
    if (depth == 0)
        return 0;
    return 1 + Down(depth - 1);
}

class Trap
{
    public int Getter => throw new Exception("a getter ran");
    public override string ToString() => throw new Exception("ToString ran");
}
