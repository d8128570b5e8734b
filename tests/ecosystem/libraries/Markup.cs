using Markdig;
using Markdig.Syntax;

static class Markup
{
    public static string Report(int count) => string.Concat(Sample.Orders(count).Select(order => $"""
        ## Order {order.Id} for *{order.Customer.ReplaceLineEndings(" ")}*

        - [{(order.Status == Status.Open ? ' ' : 'x')}] ~~paid~~ "today" -- see [the list](/orders/{order.Id})[^{order.Id}] :smile:

        | Product | Price |
        |:--|--:|
        {string.Join("\n", order.Lines.Select(line => $"| `{line.Product}` | {line.Price} |"))}

        [^{order.Id}]: Placed on {order.Placed:R}.


        """));

    public static void Run()
    {
        var pipeline = new MarkdownPipelineBuilder().UseAdvancedExtensions().UseEmojiAndSmiley().UseSmartyPants().Build();
        string text = Report(1000);
        Sample.Print(Markdown.ToHtml(text, pipeline));
        Sample.Print(Markdown.ToPlainText(text, pipeline));
        foreach (var (kind, count) in Markdown.Parse(text, pipeline).Descendants().CountBy(node => node.GetType().Name))
            Console.WriteLine($"{kind} {count}");
    }
}
