using Microsoft.Data.Sqlite;

static class Database
{
    public static void Run()
    {
        using var connection = new SqliteConnection("Data Source=:memory:");
        connection.Open();
        connection.CreateFunction("shout", (string text) => text.ToUpperInvariant());
        connection.CreateAggregate("longest", "", (string best, string next) => next.Length > best.Length ? next : best);
        connection.CreateCollation("backwards", (left, right) => string.CompareOrdinal(right, left));
        connection.CreateFunction<int>("fail", () => throw new InvalidOperationException("on purpose"));
        Print(connection, "create table sales (id integer, customer text, placed text, amount real, note blob)");
        using (var transaction = connection.BeginTransaction())
        {
            using var insert = new SqliteCommand("insert into sales values ($id, $customer, $placed, $amount, $note)", connection, transaction);
            foreach (var order in Sample.Orders(20_000))
            {
                insert.Parameters.Clear();
                insert.Parameters.AddRange([new("$id", order.Id), new("$customer", order.Customer), new("$placed", order.Placed),
                    new("$amount", (double)order.Lines[0].Price), new("$note", BitConverter.GetBytes(order.Id))]);
                insert.ExecuteNonQuery();
            }
            transaction.Commit();
        }
        Print(connection, "select shout(customer), count(*), round(sum(amount), 2), max(placed) from sales group by 1 order by customer collate backwards");
        Print(connection, "select longest(customer), hex(max(note)) from sales");
        Sample.PrintFailure<SqliteException>(() => Print(connection, "select fail()"));
        Sample.PrintFailure<SqliteException>(() => Print(connection, "select * from absent"));
    }

    static void Print(SqliteConnection connection, string query)
    {
        using var command = new SqliteCommand(query, connection);
        using var rows = command.ExecuteReader();
        while (rows.Read())
            Console.WriteLine(string.Join(" | ", Enumerable.Range(0, rows.FieldCount).Select(rows.GetValue)));
    }
}
