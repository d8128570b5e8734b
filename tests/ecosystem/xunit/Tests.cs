// Tests that pass, fail and are skipped. The runner's report must equal the one that it gives on dotnet.
using Xunit;

public sealed class Store : IAsyncLifetime
{
    public Dictionary<string, int> Stock { get; } = [];

    public async ValueTask InitializeAsync()
    {
        await Task.Yield();
        Stock["nail"] = 3;
    }

    public ValueTask DisposeAsync() => default;
}

public class StoreTests(Store store, ITestOutputHelper output) : IClassFixture<Store>
{
    [Fact]
    public void FixtureIsShared() => Assert.Equal(3, store.Stock["nail"]);

    [Fact]
    public async Task WaitsAndThrows() => await Assert.ThrowsAsync<KeyNotFoundException>(async () =>
    {
        await Task.Delay(1, TestContext.Current.CancellationToken);
        output.WriteLine($"{store.Stock["screw"]}");
    });

    [Fact(Skip = "on purpose")]
    public void IsSkipped() => Assert.Fail();

    [Fact]
    public void FailsWithOutput()
    {
        output.WriteLine("comparing");
        Assert.Equivalent(new { Name = "nail", Sizes = new[] { 1, 2 } }, new { Name = "nail", Sizes = new[] { 1, 3 } });
    }
}

public class TheoryTests
{
    public static TheoryData<decimal, DayOfWeek, string[]> Rows => new() { { 1.5m, DayOfWeek.Monday, ["a"] }, { 2m, DayOfWeek.Tuesday, ["a", "b"] } };

    [Theory]
    [InlineData("level", "level")]
    [InlineData("vitro", "ortiw")]
    public void Reverses(string text, string expected) => Assert.Equal(expected, string.Concat(text.Reverse()));

    [Theory]
    [MemberData(nameof(Rows))]
    public void Counts(decimal amount, DayOfWeek day, string[] names) => Assert.Equal([(int)amount, (int)day], [names.Length, names.Length]);

    [Theory]
    [InlineData(1)]
    [InlineData(2.5)]
    public void Boxes<T>(T value)
    {
        var boxes = new List<object?>();
        for (int index = 0; index < 1000; index++)
            boxes.Add(value);
        Assert.All(boxes, box => Assert.IsType<T>(box));
    }
}
