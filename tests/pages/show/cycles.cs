// A ring that is linked both ways, an object that refers to itself, and a long chain.
var head = new Link { Value = 0 };
head.Next = head.Previous = head;
for (int i = 1; i < 4; i++)
{
    var link = new Link { Value = i, Next = head, Previous = head.Previous };
    head.Previous!.Next = link;
    head.Previous = link;
}
var alone = new Link { Value = 9 };
alone.Next = alone;
Item? chain = null;
for (int i = 0; i < 7; i++)
    chain = new Item(i, chain);
Console.WriteLine(chain!.Value);

class Link { public int Value; public Link? Next, Previous; }
record Item(int Value, Item? Rest);
