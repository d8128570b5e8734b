// Classic marshalling, against marshalling.c. What it prints must equal what it prints on dotnet.
using System;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;
using System.Threading;
using Microsoft.Win32.SafeHandles;
using static System.Runtime.InteropServices.UnmanagedType;
#pragma warning disable CS0618, CS0649 // Obsolete forms are still marshalled, and C assigns some fields.

unsafe class Program
{
    const string C = "marshalling";

    static void Show(string name, Func<object> action)
    {
        try { Console.WriteLine($"{name}: {action() ?? "null"}"); }
        catch (Exception e) { Console.WriteLine($"{name}: {e.GetType().Name}"); }
    }

    static string List<T>(T[] items) => items == null ? "null" : $"[{string.Join(", ", items)}]";

    static string Bytes(int size, Action<byte[], nint> fill)
    {
        var bytes = new byte[size];
        fill(bytes, size);
        return Convert.ToHexString(bytes);
    }

    static void Main()
    {
        Scalars();
        Text();
        Arrays();
        Structures();
        Handles();
        Callbacks();
        Options();
        Refusals();
    }

    [DllImport(C, EntryPoint = "echo")] static extern int FromBool(bool value);
    [DllImport(C, EntryPoint = "echo")] static extern bool ToBool(long value);
    [DllImport(C, EntryPoint = "echo")][return: MarshalAs(U1)] static extern bool ToByteBool(long value);
    [DllImport(C, EntryPoint = "echo")] static extern byte FromChar(char value);
    [DllImport(C, EntryPoint = "echo")] static extern char ToChar(int value);
    [DllImport(C, EntryPoint = "echo", CharSet = CharSet.Unicode)] static extern char WideChar(char value);
    [DllImport(C, EntryPoint = "echo", SetLastError = true)] static extern sbyte Narrow(long value);
    [DllImport(C, EntryPoint = "echo")] static extern long FromMoney([MarshalAs(Currency)] decimal value);
    [DllImport(C, EntryPoint = "echo_double")] static extern double FromDate(DateTime value);
    [DllImport(C, EntryPoint = "echo_double")] static extern DateTime ToDate(double value);
    [DllImport(C)] static extern void copy(ref bool destination, in int source, nint size);
    [DllImport(C)] static extern void copy(byte[] destination, [MarshalAs(LPStruct)] Guid source, nint size);
    [DllImport(C)] static extern void copy([MarshalAs(Currency)] out decimal destination, in long source, nint size);
    [DllImport(C, EntryPoint = "echo")][return: MarshalAs(LPStruct)] static extern Guid ToGuid(byte[] bytes);
    [DllImport(C, EntryPoint = "echo")] static extern nint FromHandle(RuntimeTypeHandle handle);

    static void Scalars()
    {
        Show("guid result", () => ToGuid(GC.AllocateArray<byte>(16, pinned: true)));
        Show("type handle", () => FromHandle(typeof(int).TypeHandle) == typeof(int).TypeHandle.Value);
        Show("bool", () => (FromBool(true), FromBool(false), ToBool(256), ToBool(1L << 32), ToByteBool(256), ToByteBool(2)));
        Show("char", () => (FromChar('a'), FromChar('é'), ToChar(0x141), (int)ToChar(0xE9), WideChar('日')));
        Show("narrow", () => Narrow(0x1FF));
        Show("date", () => (FromDate(new DateTime(2000, 1, 2, 12, 0, 0)), ToDate(2.25).ToString("o")));
        Show("money", () => { copy(out decimal money, 123456L, 8); return (FromMoney(1.5m), money); });
        Show("ref bool", () => { bool flag = false; copy(ref flag, 1 << 20, 4); return flag; });
        Show("guid", () => Bytes(16, (to, size) => copy(to, new Guid("00112233-4455-6677-8899-aabbccddeeff"), size)));
    }

    [DllImport(C)] static extern void copy(byte[] destination, string source, nint size);
    [DllImport(C, EntryPoint = "copy", CharSet = CharSet.Unicode)] static extern void CopyWide(byte[] destination, string source, nint size);
    [DllImport(C, EntryPoint = "copy")] static extern void CopyCounted(byte[] destination, [MarshalAs(BStr)] string source, nint size);
    [DllImport(C, EntryPoint = "copy")] static extern void CopyAnsiCounted(byte[] destination, [MarshalAs(AnsiBStr)] string source, nint size);
    [DllImport(C, EntryPoint = "echo")] static extern nint Address(string text);
    [DllImport(C, EntryPoint = "echo")] static extern string ToText(nint address);
    [DllImport(C)] static extern string duplicate([MarshalAs(LPUTF8Str)] string source, nint size);
    [DllImport(C, EntryPoint = "duplicate")][return: MarshalAs(LPWStr)] static extern string DuplicateWide([MarshalAs(LPTStr)] string source, nint size);
    [DllImport(C)] static extern void replace(ref string pointer, string source, nint size);
    [DllImport(C, EntryPoint = "replace", CharSet = CharSet.Unicode)] static extern void Produce(out string pointer, string source, nint size);
    [DllImport(C)] static extern void copy_through(byte[] destination, in string source, nint size);
    [DllImport(C)] static extern void copy(StringBuilder destination, string source, nint size);
    [DllImport(C, EntryPoint = "copy", CharSet = CharSet.Unicode)] static extern void FillWide(StringBuilder destination, string source, nint size);
    [DllImport(C, EntryPoint = "copy")] static extern void FillIn([In] StringBuilder destination, string source, nint size);
    [DllImport(C)] static extern void replace(ref StringBuilder pointer, string source, nint size);

    static StringBuilder Filled(Action<StringBuilder> fill)
    {
        var builder = new StringBuilder("head-é-tail", 16);
        fill(builder);
        return builder;
    }

    static void Text()
    {
        Show("utf-8", () => Bytes(10, (to, size) => copy(to, "é日😀", size)));
        Show("lone surrogate", () => Bytes(4, (to, size) => copy(to, "\uD800", size)));
        Show("utf-16", () => Bytes(6, (to, size) => CopyWide(to, "é日", size)));
        Show("counted", () => Bytes(6, (to, size) => CopyCounted(to, "ab", size)) + Bytes(3, (to, size) => CopyAnsiCounted(to, "é", size)));
        Show("null", () => (Address((string)null), ToText(0) == null, Address("") != 0));
        Show("lengths", () => Enumerable.Range(80, 10).Append(5000).All(n => duplicate(new string('日', n), 3 * n + 1) == new string('日', n)));
        Show("wide result", () => DuplicateWide("zwölf", 12));
        Show("ref", () => { string text = "old"; replace(ref text, "néw", 5); return text; });
        Show("out", () => { Produce(out string text, "néw", 8); return text; });
        Show("in", () => Bytes(3, (to, size) => copy_through(to, "in", size)));
        Show("builder", () => Filled(builder => copy(builder, "HE", 2)));
        Show("full builder", () => Filled(builder => copy(builder, new string('日', 16), 49)));
        Show("wide builder", () => Filled(builder => FillWide(builder, "日本", 4)));
        Show("in builder", () => Filled(builder => FillIn(builder, "HE", 2)));
        Show("ref builder", () => { var builder = new StringBuilder("old"); replace(ref builder, "newer", 6); return builder; });
    }

    record struct Point(int X, int Y);

    [DllImport(C)] static extern void copy(byte[] destination, bool[] source, nint size);
    [DllImport(C)] static extern void copy(byte[] destination, char[] source, nint size);
    [DllImport(C)] static extern void copy(byte[] destination, short[,] source, nint size);
    [DllImport(C)] static extern void copy(bool[] destination, int[] source, nint size);
    [DllImport(C)] static extern void copy(Point[] destination, int[] source, nint size);
    [DllImport(C, EntryPoint = "copy")] static extern void FillPoints([In, Out] Point[] destination, int[] source, nint size);
    [DllImport(C, EntryPoint = "copy")] static extern void FillFlags([Out, MarshalAs(LPArray, ArraySubType = U1)] bool[] destination, byte[] source, nint size);
    [DllImport(C, EntryPoint = "copy", CharSet = CharSet.Unicode)] static extern void FillCharacters(char[] destination, string source, nint size);
    [DllImport(C, EntryPoint = "copy")] static extern void FillText([Out] char[] destination, string source, nint size);
    [DllImport(C)] static extern void copy_through(byte[] destination, string[] source, nint size);
    [DllImport(C)] static extern void list_names([MarshalAs(LPArray, SizeParamIndex = 1)] out string[] names, out short count);
    [DllImport(C)] static extern void replace([MarshalAs(LPArray, SizeConst = 2)] ref int[] pointer, int[] source, nint size);
    [DllImport(C, EntryPoint = "replace")] static extern void ProduceOne(out int[] pointer, int[] source, nint size);
    [DllImport(C)] static extern void copy([In, Out] ArrayWithOffset destination, byte[] source, nint size);
    [DllImport(C, EntryPoint = "echo")] static extern nint Address(int[] items);
    [DllImport(C, EntryPoint = "echo")] static extern nint Address(string[] items);

    static string After<T>(T[] items, Action<T[]> change)
    {
        change(items);
        return List(items);
    }

    static void Arrays()
    {
        Show("bools", () => Bytes(8, (to, size) => copy(to, new[] { false, true }, size)));
        Show("chars", () => Bytes(6, (to, size) => copy(to, new[] { 'a', 'é', '日' }, size)));
        Show("chars out", () => After(new char[3], items => FillText(items, "aé", 3)));
        Show("grid", () => Bytes(8, (to, size) => copy(to, new short[,] { { 1, 2 }, { 3, 4 } }, size)));
        Show("strings", () => Bytes(3, (to, size) => copy_through(to, new[] { "ab", null }, size)));
        Show("in only", () => After(new bool[2], items => copy(items, [1, 1], 8)));
        Show("pinned structs", () => After(new Point[1], items => copy(items, [1, 2], 8)));
        Show("structs", () => After([new Point(7, 8), new(9, 10)], items => FillPoints(items, [1, 2, 3], 12)));
        Show("out", () => After([true, true, true], items => FillFlags(items, [0, 9, 0], 3)));
        Show("pinned", () => After(new char[2], items => FillCharacters(items, "日本", 4)));
        Show("counted", () => { list_names(out var names, out short count); return List(names) + count; });
        Show("constant", () => { int[] items = [1]; replace(ref items, [4, 5, 6], 12); return List(items); });
        Show("uncounted", () => { ProduceOne(out var items, [4, 5], 8); return List(items); });
        Show("offset", () => After(new byte[4], items => copy(new ArrayWithOffset(items, 1), [5, 6], 2)));
        Show("empty", () => (Address((int[])null), Address(new int[0]) != 0, Address((string[])null), Address(new string[0]) != 0));
    }

    record struct Person(string Name, bool IsAdult, double Height);

    [StructLayout(LayoutKind.Sequential)] record class Base { public int Number; }
    [StructLayout(LayoutKind.Sequential)] record class Derived : Base { public bool Flag; }
    [StructLayout(LayoutKind.Sequential)] sealed record class Flags { public bool First, Second; }
    [InlineArray(3)] struct ThreeFlags { public bool First; }

    [StructLayout(LayoutKind.Sequential, Pack = 2, CharSet = CharSet.Unicode)]
    struct Mixed
    {
        [MarshalAs(I1)] public bool Flag;
        [MarshalAs(ByValTStr, SizeConst = 3)] public string Code;
        [MarshalAs(ByValArray, SizeConst = 2)] public Point[] Points;
        public Flags Inner;
        [MarshalAs(U1)] public char Letter;
        public DateTime When;
        public decimal Amount;
        public ThreeFlags Three;
        public override string ToString() => $"{Flag} {Code} {List(Points)} {Inner} {Letter} {When:o} {Amount} {Three[2]}";
    }

    [StructLayout(LayoutKind.Explicit, Size = 24)]
    record struct Sparse([field: FieldOffset(2), MarshalAs(U1)] bool Flag, [field: FieldOffset(8), MarshalAs(ByValTStr, SizeConst = 4)] string Name);

    [DllImport(C)] static extern Person grow(Person person, double amount);
    [DllImport(C)] static extern void copy(out Mixed destination, in Mixed source, nint size);
    [DllImport(C)] static extern void copy(Base destination, int[] source, nint size);
    [DllImport(C)] static extern void copy(Flags destination, int[] source, nint size);
    [DllImport(C, EntryPoint = "copy")] static extern void FillFlags([In, Out] Flags destination, int[] source, nint size);
    [DllImport(C, EntryPoint = "copy")] static extern void FillDerived([Out] Derived destination, int[] source, nint size);
    [DllImport(C)] static extern Flags duplicate(int[] source, nint size);
    [DllImport(C)] static extern void replace(ref Base pointer, int[] source, nint size);
    [DllImport(C, EntryPoint = "echo")] static extern nint Address(Base instance);

    static T Changed<T>(T instance, Action<T> change)
    {
        change(instance);
        return instance;
    }

    static string RoundTrip<T>(T value)
    {
        nint memory = (nint)NativeMemory.AllocZeroed((nuint)Marshal.SizeOf<T>());
        Marshal.StructureToPtr(value, memory, false);
        Marshal.StructureToPtr(value, memory, true);
        string text = $"{Marshal.SizeOf<T>()} {Marshal.PtrToStructure<T>(memory)}";
        Marshal.DestroyStructure<T>(memory);
        return text + " " + Marshal.ReadInt32(memory);
    }

    static void Structures()
    {
        var mixed = new Mixed { Flag = true, Code = "日本語", Points = [new(1, 2), new(3, 4), new(5, 6)], Inner = new() { Second = true },
            Letter = 'x', When = new(2020, 2, 3), Amount = 1.25m };
        mixed.Three[2] = true;
        Show("by value", () => grow(new("Zoë", false, 1), 0.5));
        Show("by reference", () => { copy(out Mixed result, mixed, Marshal.SizeOf<Mixed>()); return result; });
        Show("offsets", () => List(typeof(Mixed).GetFields().Select(field => Marshal.OffsetOf<Mixed>(field.Name)).ToArray()));
        Show("round trip", () => RoundTrip(mixed) + RoundTrip(new Person("Ada", true, 2)) + RoundTrip(new Derived { Number = 1, Flag = true }));
        Show("defaults", () => RoundTrip(new Mixed()) + RoundTrip(new Sparse(true, "long name")));
        Show("short array", () => RoundTrip(mixed with { Points = [] }));
        Show("blittable class", () => Changed(new Base(), to => copy(to, [5], 4)));
        Show("derived class", () => Changed(new Derived(), to => copy(to, [5, 1], 8)));
        Show("class in only", () => Changed(new Flags(), to => copy(to, [1, 1], 8)));
        Show("class", () => Changed(new Flags { Second = true }, to => FillFlags(to, [1], 4)));
        Show("out class", () => Changed(new Derived(), to => FillDerived(to, [6, 2], 8)));
        Show("class result", () => duplicate([0, 3], 8));
        Show("ref class", () => { var instance = new Base(); replace(ref instance, [9], 4); return instance; });
        Show("null class", () => Address((Base)null));
    }

    class Handle : SafeHandleZeroOrMinusOneIsInvalid
    {
        Handle() : base(true) { }
        public Handle(nint value) : this() => SetHandle(value);
        protected override bool ReleaseHandle() { Console.Write($"(released {handle}) "); return true; }
        public override string ToString() { GC.SuppressFinalize(this); return $"handle {handle}"; }
    }

    class Critical() : CriticalHandleZeroOrMinusOneIsInvalid
    {
        protected override bool ReleaseHandle() => true;
        public override string ToString() => $"critical {handle}";
    }

    record struct Holder(Handle Handle);
    delegate nint Three(nint first, nint second, nint third);

    [DllImport(C)] static extern Handle echo(Handle handle);
    [DllImport(C, EntryPoint = "echo")] static extern Critical ToCritical(HandleRef handle);
    [DllImport(C)] static extern nint echo(Critical handle);
    [DllImport(C)] static extern nint echo(Holder holder);
    [DllImport(C)] static extern void exchange(ref Handle place, nint value);
    [DllImport(C)] static extern void exchange(ref Holder place, nint value);
    [DllImport(C, EntryPoint = "exchange")] static extern void Open(out Handle place, nint value);
    [DllImport(C)] static extern nint call(Three function, Handle first, Handle second, nint third);

    static void Handles()
    {
        Show("safe", () => { using var handle = new Handle(1); return echo(handle).ToString(); });
        Show("null", () => echo((Handle)null));
        Show("closed", () => echo(Changed(new Handle(2), handle => handle.Dispose())));
        Show("out", () => { Open(out var handle, 3); return handle; });
        foreach (nint value in new[] { 4, 5 })
        {
            Show("ref", () => { using Handle old = new(4); var handle = old; exchange(ref handle, value); return handle == old ? "same" : handle.ToString(); });
            Show("ref field", () => { using Handle old = new(4); var holder = new Holder(old); exchange(ref holder, value); return echo(holder); });
        }
        Show("held", () => { Handle handle = new(6); return call((_, _, _) => { handle.Dispose(); Console.Write("disposed "); return 0; }, handle, handle, 0); });
        Show("let go after a failure", () => { using Handle handle = new(7); return call(null, handle, null, 0); });
        Show("critical", () => echo(ToCritical(new HandleRef(new(), 8))));
        Show("field without a call", () => { using Handle handle = new(9); return RoundTrip(new Holder(handle)); });
    }

    delegate string Describe(string text, bool flag, char letter);
    [UnmanagedFunctionPointer(CallingConvention.Cdecl, CharSet = CharSet.Unicode, BestFitMapping = false)]
    delegate bool Edit(StringBuilder text, out string result, ref int count);
    delegate void Flip([In, Out, MarshalAs(LPArray, SizeParamIndex = 1)] bool[] flags, int count, [In, Out] Flags more);
    delegate int Measure([In, Out, MarshalAs(LPWStr)] string text);
    delegate Person Rename(Person person);
    delegate nint Start(nint number);
    [UnmanagedFunctionPointer(CallingConvention.Cdecl, SetLastError = true)] delegate int Fail(int code);
    record struct Table(Three Function);

    [DllImport(C)] static extern string call(Describe function, string text, int flag, int letter);
    [DllImport(C, CharSet = CharSet.Unicode)] static extern int call(Edit function, StringBuilder text, out string result, ref int count);
    [DllImport(C)] static extern void call(Flip function, int[] flags, int count, int[] more);
    [DllImport(C, CharSet = CharSet.Unicode)] static extern int call(Measure function, string text);
    [DllImport(C)] static extern nint call(Table table, nint first, nint second, nint third);
    [DllImport(C)] static extern Person call_with_person(Rename function);
    [DllImport(C)] static extern void call_on_threads(Start function);
    [DllImport(C)] static extern Start echo(Start function);

    static nint Export(string name) => NativeLibrary.GetExport(NativeLibrary.Load(C, typeof(Program).Assembly, null), name);

    static void Callbacks()
    {
        Show("text", () => call((text, flag, letter) => { GC.Collect(); return $"{text} {flag} {letter}"; }, "é", 512, 'x'));
        Show("references", () =>
        {
            var text = new StringBuilder("abc");
            int count = 1;
            int done = call((StringBuilder text, out string result, ref int count) => (result = $"{text[0] = '日'}{count++}") != null, text, out string result, ref count);
            return (done, text, result, count);
        });
        Show("arrays", () =>
        {
            int[] flags = [0, 5, 5], more = [0, 0];
            call((flags, count, more) => (flags[0], flags[1], more.Second) = (flags[1], flags.Length != count, true), flags, 2, more);
            return List(flags) + List(more);
        });
        Show("out text", () => call(text => text.Length, "four"));
        Show("struct", () => call_with_person(person => new(person.Name + "!", !person.IsAdult, person.Height * 2)));
        Show("field", () => { int extra = 4; return call(new Table((a, b, c) => { GC.Collect(); return a + b + c + extra; }), 1, 2, 3); });
        Show("threads", () => { long sum = 0; call_on_threads(number => { Interlocked.Add(ref sum, new byte[number].Length); return 0; }); return sum; });
        Show("identity", () =>
        {
            Start start = number => number;
            nint address = Marshal.GetFunctionPointerForDelegate(start);
            GC.Collect();
            return (address == Marshal.GetFunctionPointerForDelegate(start), ReferenceEquals(echo(start), start), echo((Start)null) == null);
        });
        Show("many", () => Enumerable.Range(0, 700).Sum(n => { if (n % 200 == 0) GC.Collect(); return call(new Table((a, _, _) => a + n), 1, 0, 0); }));
        Show("native delegate", () =>
        {
            Fail fail = Marshal.GetDelegateForFunctionPointer<Fail>(Export("fail_with")), again = Marshal.GetDelegateForFunctionPointer<Fail>(Export("fail_with"));
            return (fail(17), Marshal.GetLastPInvokeError(), fail == again, fail.Method.Name, fail.Target, (fail + again).DynamicInvoke(1),
                Marshal.GetFunctionPointerForDelegate(fail) == Export("fail_with"));
        });
        Show("function pointer", () => ((delegate* unmanaged<string, nint, string>)Export("duplicate"))("é", 3));
        Show("generic", () => Marshal.GetFunctionPointerForDelegate<Func<int>>(() => 1));
    }

    class Shout(string cookie) : ICustomMarshaler
    {
        static ICustomMarshaler GetInstance(string cookie) => new Shout(cookie);
        static void Log([CallerMemberName] string name = "") => Console.Write(name + " ");
        public nint MarshalManagedToNative(object value) { Log(); return Marshal.StringToCoTaskMemUTF8(value + cookie); }
        public object MarshalNativeToManaged(nint text) { Log(); return Marshal.PtrToStringUTF8(text).ToUpperInvariant(); }
        public void CleanUpNativeData(nint text) { Log(); Marshal.FreeCoTaskMem(text); }
        public void CleanUpManagedData(object value) => Log();
        public int GetNativeDataSize() => -1;
    }

    [DllImport(C, SetLastError = true)] static extern int fail_with(int code);
    [DllImport(C, PreserveSig = false)] static extern string status_and_text(uint status);
    [DllImport(C, EntryPoint = "echo", PreserveSig = false)] static extern void Check(uint status);
    [DllImport(C, EntryPoint = "duplicate")]
    [return: MarshalAs(CustomMarshaler, MarshalTypeRef = typeof(Shout))]
    static extern string Custom([MarshalAs(CustomMarshaler, MarshalType = "Program+Shout", MarshalCookie = "!")] object value, nint size);
    [DllImport(C, EntryPoint = "replace")]
    static extern void CustomReplace([MarshalAs(CustomMarshaler, MarshalTypeRef = typeof(Shout))] ref string pointer, string source, nint size);
    [DllImport(C, EntryPoint = "copy")] static extern void CopyAny([In, Out, MarshalAs(AsAny)] object destination, [MarshalAs(AsAny)] object source, nint size);

    static void Options()
    {
        Show("last error", () => (fail_with(13), Marshal.GetLastPInvokeError(), fail_with(0), Marshal.GetLastPInvokeError()));
        foreach (uint status in new[] { 0u, 1u, 0x80070057, 0x80004005, 0x80131509 })
            Show($"status {status:X}", () => { Check(status); return status_and_text(status); });
        Show("code", () => Marshal.GetExceptionForHR(unchecked((int)0x8000FFFF)).HResult);
        Show("custom", () => Custom("hey", 5));
        Show("custom ref", () => { string text = "old"; CustomReplace(ref text, "new", 4); return text; });
        Show("any", () => Bytes(3, (to, size) => CopyAny(to, "é", size)) + Changed(new Flags(), to => CopyAny(to, new[] { false, true }, 8)));
    }

    class Plain;
    record struct WithObject(object Value);
    record struct WithArray(int[] Items);
    record struct Generic<T>(T Value);

    [DllImport(C)] static extern void echo(Plain value);
    [DllImport(C)] static extern void echo(object value);
    [DllImport(C)] static extern void echo(int? value);
    [DllImport(C)] static extern void echo(Int128 value);
    [DllImport(C)] static extern void echo(System.Numerics.Decimal64 value);
    [DllImport(C)] static extern void echo(int[][] value);
    [DllImport(C)] static extern void echo(Action<int> value);
    [DllImport(C)] static extern void echo(WithObject value);
    [DllImport(C)] static extern void echo(WithArray value);
    [DllImport(C)] static extern void echo(Generic<bool> value);
    [DllImport(C)] static extern int echo(Generic<int> value);
    [DllImport(C)] static extern void echo([MarshalAs(I8)] int value);
    [DllImport(C)] static extern void echo(ArrayWithOffset value);
    [DllImport(C)] static extern void echo(in CriticalHandle value);
    [DllImport(C, CharSet = CharSet.Unicode)] static extern void echo([Out] string value);
    [DllImport(C)] static extern int[] echo(long value);
    [DllImport(C, EntryPoint = "echo")] static extern SafeHandle Abstract(long value);

    static void Refusals()
    {
        Action[] calls =
        [
            () => echo(new Plain()), () => echo(new object()), () => echo((int?)1), () => echo((Int128)1), () => echo(new int[1][]),
            () => echo((int _) => { }), () => echo(new WithObject()), () => echo(new WithArray()), () => echo(new Generic<bool>()),
            () => echo(new Generic<int>()), () => echo(1), () => echo(1L), () => Abstract(0), () => Marshal.SizeOf<WithArray>(),
            () => Marshal.StructureToPtr(new Plain(), 8, false), () => Marshal.StructureToPtr(new WithArray(), 8, false),
            () => echo(new ArrayWithOffset()), () => { CriticalHandle handle = new Critical(); echo(in handle); }, () => echo(""),
            () => echo(System.Numerics.Decimal64.Zero),
        ];
        foreach (var (index, call) in calls.Index())
            Show($"refusal {index}", () => { call(); return "accepted"; });
    }
}
