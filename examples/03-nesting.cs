// A value lives wherever it is declared, so many a value type is on the heap.
var size = new Size { Width = 4, Height = 3 };

// The Size is copied into the object.
var window = new Window { Bounds = size, Title = "Notes" };

// A struct on the stack, with a reference in it.
var tab = new Tab { Index = 1, Owner = window };
var copy = tab;
copy.Index = 2;
copy.Owner.Bounds.Width = 8; // Both tabs share the window.

Window.Largest = window.Bounds; // And this one is a static.
Console.WriteLine($"{size.Width} {tab.Owner.Bounds.Width}");

struct Size { public int Width, Height; }
struct Tab { public int Index; public Window Owner; }

class Window
{
    public static Size Largest;
    public Size Bounds;
    public string? Title;
}
