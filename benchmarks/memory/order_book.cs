// Stresses small objects of middling lifetime: records, events and tree nodes in a matching engine.
using System;
using System.Collections.Generic;
using System.Globalization;

sealed record Order(int Id, int Price, int Quantity, bool IsBuy);

sealed record Trade(Order Buyer, Order Seller, int Quantity);

sealed class Book
{
    readonly SortedDictionary<int, Queue<Order>> bids = new(), asks = new();

    public event Action<Trade> Traded;

    public void Submit(Order order)
    {
        var opposite = order.IsBuy ? asks : bids;
        if (opposite.TryGetValue(order.Price, out Queue<Order> waiting))
        {
            while (order.Quantity > 0 && waiting.Count > 0)
            {
                Order resting = waiting.Dequeue();
                int quantity = Math.Min(order.Quantity, resting.Quantity);
                Traded(order.IsBuy ? new Trade(order, resting, quantity) : new Trade(resting, order, quantity));
                order = order with { Quantity = order.Quantity - quantity };
                if (resting.Quantity > quantity)
                    waiting.Enqueue(resting with { Quantity = resting.Quantity - quantity });
            }
            if (waiting.Count == 0)
                opposite.Remove(order.Price);
        }
        if (order.Quantity == 0)
            return;
        var own = order.IsBuy ? bids : asks;
        if (!own.TryGetValue(order.Price, out waiting))
            own[order.Price] = waiting = new Queue<Order>();
        waiting.Enqueue(order);
    }
}

static class Program
{
    static void Main(string[] args)
    {
        double scale = args.Length > 0 ? double.Parse(args[0], CultureInfo.InvariantCulture) : 1;
        var random = new Random(5);
        long checksum = 0;
        for (int day = 0; day < Math.Max(1, 100 * scale); day++)
        {
            var book = new Book();
            var tape = new List<Trade>();
            book.Traded += tape.Add;
            book.Traded += trade => checksum += trade.Quantity;
            for (int id = 0; id < 60000; id++)
                book.Submit(new Order(id, 100 + random.Next(16), 1 + random.Next(100), random.Next(2) == 0));
            foreach (Trade trade in tape)
                checksum = checksum * 31 + trade.Buyer.Id - trade.Seller.Id;
        }
        Console.WriteLine("checksum " + checksum);
    }
}
