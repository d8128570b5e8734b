// `vitro boxes` lists a boxed enumerator at just the lines where `vitro profile` counts one, but for those marked.
using System.Collections.Generic;
using System.Linq;

int[] ones = [1];
List<int> list = [1, 2, 3];
HashSet<int> set = [1, 2, 3];

foreach (var _ in list.Where(x => x > 0)) { }
foreach (var _ in list.Select(x => x + 1)) { }
foreach (var _ in list.Select((x, i) => x + i)) { }
foreach (var _ in list.Where((x, i) => x > i)) { }
foreach (var _ in list.SelectMany(x => ones)) { }
foreach (var _ in list.Distinct()) { }
foreach (var _ in list.DistinctBy(x => x)) { }
foreach (var _ in list.Skip(1)) { }
foreach (var _ in list.Take(2)) { }
foreach (var _ in list.SkipWhile(x => x < 0)) { }
foreach (var _ in list.TakeWhile(x => x > 0)) { }
foreach (var _ in list.SkipLast(1)) { }
foreach (var _ in list.TakeLast(1)) { }
foreach (var _ in list.Concat(ones)) { }
foreach (var _ in list.Append(1)) { }
foreach (var _ in list.Prepend(1)) { }
foreach (var _ in list.Union(ones)) { }
foreach (var _ in list.Except(ones)) { }
foreach (var _ in list.Intersect(ones)) { }
foreach (var _ in list.Zip(ones)) { }
foreach (var _ in list.Chunk(2)) { }
foreach (var _ in list.Index()) { }
foreach (var _ in list.Order()) { }
foreach (var _ in list.OrderBy(x => x)) { }
foreach (var _ in list.GroupBy(x => x)) { }
foreach (var _ in list.CountBy(x => x)) { }
foreach (var _ in list.DefaultIfEmpty()) { }
foreach (var _ in list.Join(ones, x => x, x => x, (x, y) => x)) { }
foreach (var _ in list.Cast<int>()) { } // missed
foreach (var _ in list.OfType<int>()) { }
foreach (var _ in list.Shuffle()) { }
_ = list.Sum();
_ = list.Sum(x => x);
_ = list.Max();
_ = list.Average();
_ = list.Count();
_ = list.Count(x => x > 0);
_ = list.Any();
_ = list.Any(x => x > 9);
_ = list.All(x => x > 0);
_ = list.First();
_ = list.First(x => x > 0);
_ = list.Last();
_ = list.ElementAt(1);
_ = list.Contains(1);
_ = list.ToList();
_ = list.ToArray();
_ = list.ToHashSet();
_ = list.ToDictionary(x => x);
_ = list.ToLookup(x => x);
_ = list.Aggregate((x, y) => x);
_ = list.MaxBy(x => x);
_ = list.SequenceEqual(ones); // extra
_ = string.Join(",", list);
_ = new List<int>(list);
_ = new HashSet<int>(list);
_ = new Queue<int>(list);

foreach (var _ in set.Where(x => x > 0)) { }
foreach (var _ in set.Select(x => x + 1)) { }
foreach (var _ in set.Select((x, i) => x + i)) { }
foreach (var _ in set.Where((x, i) => x > i)) { }
foreach (var _ in set.SelectMany(x => ones)) { }
foreach (var _ in set.Distinct()) { }
foreach (var _ in set.DistinctBy(x => x)) { }
foreach (var _ in set.Skip(1)) { }
foreach (var _ in set.Take(2)) { }
foreach (var _ in set.SkipWhile(x => x < 0)) { }
foreach (var _ in set.TakeWhile(x => x > 0)) { }
foreach (var _ in set.SkipLast(1)) { }
foreach (var _ in set.TakeLast(1)) { }
foreach (var _ in set.Concat(ones)) { }
foreach (var _ in set.Append(1)) { }
foreach (var _ in set.Prepend(1)) { }
foreach (var _ in set.Union(ones)) { }
foreach (var _ in set.Except(ones)) { }
foreach (var _ in set.Intersect(ones)) { }
foreach (var _ in set.Zip(ones)) { }
foreach (var _ in set.Chunk(2)) { }
foreach (var _ in set.Index()) { }
foreach (var _ in set.Reverse()) { }
foreach (var _ in set.Order()) { }
foreach (var _ in set.OrderBy(x => x)) { }
foreach (var _ in set.GroupBy(x => x)) { }
foreach (var _ in set.CountBy(x => x)) { }
foreach (var _ in set.DefaultIfEmpty()) { }
foreach (var _ in set.Join(ones, x => x, x => x, (x, y) => x)) { }
foreach (var _ in set.Cast<int>()) { } // missed
foreach (var _ in set.OfType<int>()) { }
foreach (var _ in set.Shuffle()) { }
_ = set.Sum();
_ = set.Sum(x => x);
_ = set.Max();
_ = set.Average();
_ = set.Count();
_ = set.Count(x => x > 0);
_ = set.Any();
_ = set.Any(x => x > 9);
_ = set.All(x => x > 0);
_ = set.First();
_ = set.First(x => x > 0);
_ = set.Last();
_ = set.ElementAt(1);
_ = set.Contains(1);
_ = set.ToList();
_ = set.ToArray();
_ = set.ToHashSet(); // extra
_ = set.ToDictionary(x => x);
_ = set.ToLookup(x => x);
_ = set.Aggregate((x, y) => x);
_ = set.MaxBy(x => x);
_ = set.SequenceEqual(ones); // extra
_ = string.Join(",", set);
_ = new List<int>(set);
_ = new HashSet<int>(set); // extra
_ = new Queue<int>(set);
