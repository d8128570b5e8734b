using AngleSharp;
using AngleSharp.Dom;
using AngleSharp.Html;
using AngleSharp.Html.Dom;

static class Html
{
    public static void Run()
    {
        string page = "<!doctype html><title>Orders</title><p><b>unclosed<i>tags</b>&eacute;" + Markdig.Markdown.ToHtml(
            Markup.Report(500), Markdig.MarkdownExtensions.UseAdvancedExtensions(new Markdig.MarkdownPipelineBuilder()).Build());
        var document = BrowsingContext.New().OpenAsync(response => response.Content(page).Address("http://localhost/shop/")).Result;
        foreach (string selector in new[] { "h2 > em", "tbody tr:nth-child(2n) td:last-child", "li:has(input[checked]) a[href^='/orders/1']" })
            Console.WriteLine($"{selector}: {document.QuerySelectorAll(selector).Length} {document.QuerySelector(selector)?.TextContent}");
        Console.WriteLine(document.Links.OfType<IHtmlAnchorElement>().First().Href);
        foreach (var table in document.QuerySelectorAll("table"))
            table.Before(document.CreateElement("hr"));
        Sample.Print(document.ToHtml(new PrettyMarkupFormatter()));
        Sample.PrintFailure<DomException>(() => document.QuerySelector("a[["));
    }
}
