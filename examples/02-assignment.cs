// Assigning or passing a struct copies its fields. For a class, only the reference is copied.
var first = new PointValue { X = 1, Y = 1 };
var second = first;
second.X = 2;

var left = new PointObject { X = 1, Y = 1 };
var right = left;
right.X = 2;

MoveValue(first);
MoveObject(left);
MoveByRef(ref first);
Replace(left);
right = null;
Console.WriteLine($"{first.X} {second.X} {left.X}");

static void MoveValue(PointValue p) => p.X += 100;
static void MoveObject(PointObject p) => p.X += 100;
static void MoveByRef(ref PointValue p) => p.X += 100;
static void Replace(PointObject p) => p = new PointObject();

struct PointValue { public int X, Y; }
class PointObject { public int X, Y; }
