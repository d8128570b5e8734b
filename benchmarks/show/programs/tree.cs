// Builds a tree of 16,383 nodes by recursion, and walks it.
Node root = Build(14)!;
long total = 0;
for (int round = 0; round < 2000; round++)
    total += Visit(root);
Console.WriteLine(total);

static Node? Build(int depth) => depth == 0 ? null : new Node { Left = Build(depth - 1), Right = Build(depth - 1) };
static int Visit(Node? node) => node == null ? 0 : ++node.Visits + Visit(node.Left) + Visit(node.Right);

class Node { public Node? Left, Right; public int Visits; }
