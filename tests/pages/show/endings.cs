// Ends in the way that ENDING names.
int marker = 5;
Console.WriteLine("ready");
switch (Environment.GetEnvironmentVariable("ENDING"))
{
    case "throw": _ = (string)(object)new List<int>(); break;
    case "exit": Environment.Exit(9); break;
    case "wait": Thread.Sleep(60_000); break;
    case "overflow": Down(); break;
}

static int Down() => Down() + 1;
