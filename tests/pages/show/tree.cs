// A search tree of 50 nodes.
Node? root = null;
for (int i = 0; i < 50; i++)
    root = Insert(root, (i * 37 + 25) % 50);
Console.WriteLine(root!.Key);

static Node Insert(Node? node, int key)
{
    if (node == null)
        return new Node { Key = key };
    if (key < node.Key)
        node.Left = Insert(node.Left, key);
    else
        node.Right = Insert(node.Right, key);
    return node;
}

class Node { public Node? Left; public int Key; public Node? Right; }
