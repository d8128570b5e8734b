// Fields are aligned, so their order decides a struct's size. Click an object to see its bytes.
object loose = new Loose { A = 1, B = 2, C = 3 };
object tight = new Tight { A = 1, B = 2, C = 3 };

// The runtime orders a class's fields itself.
var sorted = new Sorted { A = 1, B = 2, C = 3 };
unsafe { Console.WriteLine($"{sizeof(Loose)} {sizeof(Tight)}"); }

struct Loose { public byte A; public long B; public byte C; }
struct Tight { public long B; public byte A; public byte C; }
class Sorted { public byte A; public long B; public byte C; }
