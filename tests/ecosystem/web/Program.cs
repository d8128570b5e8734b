// A minimal API on a free loopback port. It prints its address, and serves until it gets SIGTERM.
using System.Collections.Concurrent;
using Microsoft.AspNetCore.Mvc;

var builder = WebApplication.CreateBuilder(args);
builder.Logging.ClearProviders();
builder.WebHost.UseUrls("http://127.0.0.1:0");
builder.Services.AddSingleton<Notes>().AddProblemDetails(options => options.CustomizeProblemDetails = context => context.ProblemDetails.Extensions.Clear());
builder.Services.AddResponseCompression().AddControllers();

var app = builder.Build();
app.UseExceptionHandler().UseResponseCompression();
app.MapControllers();
app.MapGet("/hello/{name}", (string name, int times = 1) => string.Concat(Enumerable.Repeat($"Hello, {name}!", times)));
app.MapGet("/fail", string () => throw new InvalidOperationException());
app.MapGet("/count/{last:int}", Count);
var notes = app.MapGroup("/notes").AddEndpointFilter(async (context, next) =>
{
    context.HttpContext.Response.Headers["X-Filtered"] = "yes";
    return await next(context);
});
notes.MapPost("/", (Note note, Notes store) => store.TryAdd(note.Id, note) ? Results.Created($"/notes/{note.Id}", note) : Results.Conflict());
notes.MapGet("/{id}", (int id, Notes store) => store.TryGetValue(id, out var note) ? Results.Ok(note) : Results.NotFound());
app.Lifetime.ApplicationStarted.Register(() => Console.WriteLine(app.Urls.Single()));
app.Run();
Console.WriteLine("stopped");

static async IAsyncEnumerable<object> Count(int last)
{
    for (int number = 1; number <= last; number++)
    {
        await Task.Yield();
        yield return number;
    }
}

public record Note(int Id, string Text, DateOnly? Due);

public class Notes : ConcurrentDictionary<int, Note>;

[ApiController]
public class SummaryController(Notes notes) : ControllerBase
{
    [HttpGet("/summary")]
    public object Get([FromQuery] int least) => new { Texts = notes.Values.Where(note => note.Id >= least).Select(note => note.Text).Order() };
}
