// ComWrappers: IUnknown on a managed object, its lifetime by count, and a managed wrapper of that in turn.
using System;
using System.Collections;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

unsafe class Program
{
    static readonly Guid CounterId = new("8a1c4f62-0d3b-4e5a-9c77-52f0e1b6a9d4"), AliasId = Guid.AllBitsSet;

    class Counter : ICustomQueryInterface
    {
        public int Total;
        public nint Identity;

        public CustomQueryInterfaceResult GetInterface(ref Guid id, out nint pointer)
        {
            pointer = 0;
            if (id != AliasId)
                return id == Guid.Empty ? CustomQueryInterfaceResult.Failed : CustomQueryInterfaceResult.NotHandled;
            Marshal.AddRef(pointer = Identity);
            return CustomQueryInterfaceResult.Handled;
        }
    }

    record Proxy(nint Pointer);

    class Wrappers : ComWrappers
    {
        [UnmanagedCallersOnly]
        static int Add(ComInterfaceDispatch* self, int amount) => ComInterfaceDispatch.GetInstance<Counter>(self).Total += amount;

        protected override ComInterfaceEntry* ComputeVtables(object instance, CreateComInterfaceFlags flags, out int count)
        {
            var table = (nint*)RuntimeHelpers.AllocateTypeAssociatedMemory(typeof(Wrappers), 4 * sizeof(nint));
            GetIUnknownImpl(out table[0], out table[1], out table[2]);
            table[3] = (nint)(delegate* unmanaged<ComInterfaceDispatch*, int, int>)&Add;
            var entry = (ComInterfaceEntry*)RuntimeHelpers.AllocateTypeAssociatedMemory(typeof(Wrappers), sizeof(ComInterfaceEntry));
            *entry = new() { IID = CounterId, Vtable = (nint)table };
            count = 1;
            return entry;
        }

        protected override object CreateObject(nint pointer, CreateObjectFlags flags) => new Proxy(pointer);
        protected override void ReleaseObjects(IEnumerable objects) { }
    }

    static readonly Wrappers wrappers = new();

    [MethodImpl(MethodImplOptions.NoInlining)]
    static nint Export(out WeakReference weak)
    {
        var counter = new Counter();
        weak = new(counter);
        return counter.Identity = wrappers.GetOrCreateComInterfaceForObject(counter, CreateComInterfaceFlags.None);
    }

    static void Use(nint unknown)
    {
        Console.WriteLine($"query: {Marshal.QueryInterface(unknown, CounterId, out nint counter)}");
        var add = (delegate* unmanaged<nint, int, int>)(*(nint**)counter)[3];
        Console.WriteLine($"totals: {add(counter, 2)} {add(counter, 40)}");
        Console.WriteLine($"counts: {Marshal.AddRef(counter)} {Marshal.Release(counter)} {Marshal.Release(counter)}");
        Console.WriteLine($"custom: {Marshal.QueryInterface(unknown, AliasId, out nint alias)} {alias == unknown} {Marshal.Release(alias)}");
        Console.WriteLine($"absent: {Marshal.QueryInterface(unknown, Guid.Empty, out _):X} {Marshal.QueryInterface(unknown, Guid.NewGuid(), out _):X}");
        Console.WriteLine($"object: {ComWrappers.TryGetObject(unknown, out object found)} {found}");
        Console.WriteLine($"unwrapped: {wrappers.GetOrCreateObjectForComInstance(unknown, CreateObjectFlags.Unwrap) == found}");
        object proxy = new Wrappers().GetOrCreateObjectForComInstance(unknown, CreateObjectFlags.None);
        Console.WriteLine($"proxy: {ComWrappers.TryGetComInstance(proxy, out nint again)} {again == unknown} {Marshal.Release(again)}");
    }

    // A thread of its own leaves no stale references on the main thread's stack.
    static void Apart(Action action)
    {
        var thread = new Thread(() => action());
        thread.Start();
        thread.Join();
        for (int round = 0; round < 3; round++)
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }
    }

    static void Main()
    {
        WeakReference weak = null;
        nint unknown = 0;
        Apart(() => unknown = Export(out weak));
        Apart(() => Use(unknown));
        Apart(() => Console.WriteLine($"alive: {weak.IsAlive}, then {Marshal.Release(unknown)}"));
        Console.WriteLine($"alive: {weak.IsAlive}");
    }
}
