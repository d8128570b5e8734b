// Changes a few of 10,000 live objects at each step.
var accounts = new List<Account>();
for (int i = 0; i < 10_000; i++)
    accounts.Add(new Account { Number = i, Balance = 100 });
var random = new Random(1);
for (int i = 0; i < 100_000; i++)
{
    Account from = accounts[random.Next(accounts.Count)];
    Account to = accounts[random.Next(accounts.Count)];
    from.Balance -= 5;
    to.Balance += 5;
    from.LastPayee = to;
}
Console.WriteLine(accounts.Sum(account => account.Balance));

class Account { public int Number; public long Balance; public Account? LastPayee; }
