// The class library's vectorised code, on seeded text of every length up to a few vectors and at every alignment.
// The argument is the number of rounds; thousands let the optimising tier take all of it.
using System;
using System.Buffers;
using System.Buffers.Binary;
using System.Buffers.Text;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Numerics;
using System.Runtime.InteropServices;
using System.Text;
using System.Text.Unicode;

static class Program
{
    const string Rare = "<>&Z0 \n\u007f\u0080\u00e9\u00ff\u0100\u043c\u6e2f\u8000\uffff\0";
    static readonly SearchValues<char> Markup = SearchValues.Create("<>&\"'"), Wide = SearchValues.Create("\u043c\u6e2f\u00e9Zq0<");
    static readonly SearchValues<byte> Bytes = SearchValues.Create(0, 0xC3, (byte)'Z', (byte)'&', 0xE6, 0x7F);
    static readonly SearchValues<string> Words = SearchValues.Create(["abc", "fed", "Z0", "cafe"], StringComparison.OrdinalIgnoreCase);
    static readonly SearchValues<string> Word = SearchValues.Create(["face"], StringComparison.Ordinal);
    static readonly byte[] ByteRoom = new byte[2048];
    static readonly char[] CharRoom = new char[2048];
    static ulong state = 1;

    static int Next(int bound)
    {
        state = state * 6364136223846793005UL + 1442695040888963407UL;
        return (int)(state >> 33) % bound;
    }

    static long Hash<T>(ReadOnlySpan<T> values) where T : struct
    {
        long hash = 0;
        foreach (byte value in MemoryMarshal.AsBytes(values))
            hash = hash * 31 + value;
        return hash;
    }

    static long Hash<T>(T value) where T : unmanaged => Hash(new ReadOnlySpan<T>(in value));

    delegate long Check(Span<char> text, Span<byte> utf8, int[] numbers);

    static readonly (string Name, Check Run)[] Checks =
    {
        ("IndexOf", (t, u, n) => t.IndexOf('Z') * 999 + t.IndexOf('\u6e2f') * 99 + u.IndexOf((byte)'&') + n.AsSpan().IndexOf(7)),
        ("LastIndexOf", (t, u, n) => t.LastIndexOf('Z') * 999 + u.LastIndexOf((byte)'<') + t.LastIndexOfAny('<', '>', '0')),
        ("IndexOfAny", (t, u, n) => t.IndexOfAny('<', '&') * 999 + t.IndexOfAny("Z0\n\u00e9") + u.IndexOfAnyInRange((byte)0, (byte)'9')),
        ("IndexOfAnyExcept", (t, u, n) => t.IndexOfAnyExceptInRange('a', 'f') * 999 + u.LastIndexOfAnyExcept("abcdef"u8)),
        ("SearchValues", (t, u, n) => t.IndexOfAny(Markup) * 9999 + t.LastIndexOfAny(Wide) * 99 + u.IndexOfAny(Bytes) + t.IndexOfAny(Wide)),
        ("SearchStrings", (t, u, n) => t.IndexOfAny(Words) * 999 + t.IndexOfAny(Word)),
        ("Substring", (t, u, n) => t.IndexOf("abc") * 9999 + u.IndexOf("fed"u8) * 99 + t.LastIndexOf("ba")),
        ("IgnoreCase", (t, u, n) => MemoryExtensions.IndexOf(t, "ABC", StringComparison.OrdinalIgnoreCase) * 2 +
            (t.ToString().ToUpperInvariant().Equals(t.ToString(), StringComparison.OrdinalIgnoreCase) ? 1 : 0)),
        ("Count", (t, u, n) => t.Count('a') * 999 + u.Count((byte)'b') + n.AsSpan().Count(3)),
        ("Compare", (t, u, n) => Math.Sign(t.SequenceCompareTo(t.ToString().Replace('Z', '0'))) + 3 * u.CommonPrefixLength(ByteRoom) +
            (t.SequenceEqual(t.ToString().Replace('<', '>')) ? 1000 : 0)),
        ("Reverse", (t, u, n) => { t.Reverse(); u.Reverse(); Array.Reverse(n); return Hash<char>(t) + Hash<byte>(u) + Hash<int>(n); }),
        ("Fill", (t, u, n) => { t[(t.Length / 3)..].Fill('x'); u[..(u.Length / 2)].Clear(); return Hash<char>(t) + Hash<byte>(u); }),
        ("Endianness", (t, u, n) => { BinaryPrimitives.ReverseEndianness(n, n); return Hash<int>(n); }),
        ("Split", (t, u, n) => t.ToString().Split('a', '<').Length),
        ("Encode", (t, u, n) => Hash<byte>(ByteRoom.AsSpan(0, Encoding.UTF8.GetBytes(t, ByteRoom))) + Encoding.UTF8.GetByteCount(t)),
        ("Decode", (t, u, n) => Hash<char>(CharRoom.AsSpan(0, Encoding.UTF8.GetChars(u, CharRoom))) + Encoding.UTF8.GetCharCount(u)),
        ("Latin1", (t, u, n) => Hash<byte>(Encoding.Latin1.GetBytes(t.ToArray())) + Hash<char>(Encoding.Latin1.GetString(u))),
        ("Ascii", (t, u, n) => (Ascii.IsValid(t) ? 1 : 0) + (Utf8.IsValid(u) ? 2 : 0) + (Ascii.EqualsIgnoreCase(u, t) ? 4 : 0) +
            8 * Hash<char>(t.ToString().ToUpperInvariant())),
        ("Base64", (t, u, n) => Hash<char>(Convert.ToBase64String(u)) + Hash<byte>(Convert.FromBase64String(Convert.ToBase64String(u)))),
        ("Base64Url", (t, u, n) => Hash<byte>(Base64Url.DecodeFromUtf8(Base64Url.EncodeToUtf8(u)))),
        ("Hex", (t, u, n) => Hash<char>(Convert.ToHexString(u)) + Hash<byte>(Convert.FromHexString(Convert.ToHexStringLower(u)))),
        ("Guid", (t, u, n) => u.Length < 16 ? 0 : Hash<char>(new Guid(u[..16]).ToString())),
        ("Linq", (t, u, n) => n.Length == 0 ? 0 : n.Sum() * 999 + n.Max() - n.Min() + (long)n.Average() + Enumerable.Range(5, n.Length).ToArray()[^1]),
        ("BitArray", (t, u, n) =>
        {
            var flags = new bool[u.Length];
            new BitArray(u.ToArray().Select(b => b % 3 == 0).ToArray()).Not().CopyTo(flags, 0);
            return Hash<bool>(flags);
        }),
        ("Wide division", (t, u, n) => (long)(new UInt128((ulong)Hash<char>(t), (ulong)Hash<byte>(u)) / ((ulong)Hash<int>(n) | 1)) +
            Hash(Hash<char>(t) / (n.Length + 0.3m)) + BitOperations.Crc32C(7, (ulong)Hash<byte>(u))),
        ("Matrix", (t, u, n) =>
        {
            var axis = new Vector3(t.Length, u.Length - 50, 3) / 16;
            var matrix = Matrix4x4.CreateFromQuaternion(Quaternion.Normalize(new(axis, 2))) * Matrix4x4.CreateTranslation(axis);
            Matrix4x4.Invert(matrix, out Matrix4x4 inverse);
            return Hash(Matrix4x4.Transpose(inverse)) + Hash(Vector3.Cross(Vector3.Transform(axis, matrix), Vector3.One));
        }),
    };

    static void Main(string[] args)
    {
        int rounds = args.Length > 0 ? int.Parse(args[0], CultureInfo.InvariantCulture) : 600;
        var chars = new char[400];
        foreach (var (name, run) in Checks)
        {
            long hash = 0;
            for (int round = 0; round < rounds; round++)
            {
                Span<char> text = chars.AsSpan(Next(32), round % 300);
                int rarity = 4 << Next(8);
                foreach (ref char letter in text)
                    letter = Next(rarity) == 0 ? Rare[Next(Rare.Length)] : (char)('a' + Next(6));
                var numbers = new int[round % 70];
                foreach (ref int number in numbers.AsSpan())
                    number = Next(40) - 10;
                hash = hash * 31 + run(text, Encoding.UTF8.GetBytes(text.ToArray()), numbers);
            }
            Console.WriteLine(name + " " + hash.ToString("x", CultureInfo.InvariantCulture));
        }
    }
}
