# shellcheck shell=bash disable=SC2154
# What happens at the ends of the stack, the heap, the address space and the nesting of types.

# Prints how many megabytes fitted, twice, to show that the program can go on.
compile_filler() {
    compile fill 'for (int round = 0; round < 2; round++) {
    Tuple<object> chain = null;
    long bytes = 0;
    try { for (;; bytes += 24) chain = new(chain); } catch (OutOfMemoryException) { chain = null; }
    Console.WriteLine(bytes >> 20);
}'
}

# expect_filled LEAST MOST
expect_filled() {
    local megabytes
    expect_status 0
    [[ $(wc -l <stdout) == 2 ]] || fail "it did not go on"
    while read -r megabytes; do
        ((megabytes >= $1 && megabytes <= $2)) || fail "$megabytes MB fitted"
    done <stdout
}

test_stack_overflow() {
    compile deep 'static int Down(int depth) => Down(depth + 1) + Down(depth + 2);
if (args.Length == 0) Down(0);
var thread = new System.Threading.Thread(() => Down(0));
thread.Start();
thread.Join();'
    local tier
    for tier in baseline optimized; do
        run run --tier $tier deep.dll
        expect_status 134
        expect_text stderr 'Stack overflow.' 'Repeated' 'Down' 'deep.cs:line 2'
        run run --tier $tier deep.dll on-a-thread
        expect_status 134
        expect_text stderr 'Stack overflow.' 'Repeated' 'Down'
    done
}

# A small stack ends at about the call that makes the method hot, which is in a stub.
test_small_stacks_overflow_at_once() {
    compile deep 'static int Down(int depth) => Down(depth + 1) + Down(depth + 2);
for (int count = 0; count < 4; count++) new System.Threading.Thread(() => Down(0), 1).Start();'
    run deep.dll
    expect_status 134
    expect_text stderr 'Repeated' 'Down'
}

test_heap_limit_from_the_environment() {
    compile_filler
    DOTNET_GCHeapHardLimit=0x3000000 run fill.dll
    expect_filled 30 48
    DOTNET_GCHeapHardLimit=10 run fill.dll
    expect_refusal GCHeapHardLimit
}

test_heap_limit_from_the_configuration() {
    compile_filler
    echo '{"runtimeOptions": {"framework": {"name": "Microsoft.NETCore.App", "version": "11.0.0"},
           "configProperties": {"System.GC.HeapHardLimit": 33554432}}}' >fill.runtimeconfig.json
    run fill.dll
    expect_filled 20 32
}

# It fills even the room that is kept for throwing.
test_program_keeps_the_heap_full() {
    compile stubborn 'using System.Threading;
object[] chain = null;
var never = new ManualResetEvent(false);
Action[] steps = [
    () => { for (;;) chain = [chain, new byte[4000]]; },
    () => { lock (never) Monitor.Wait(never, 1); },
    () => { for (;;) chain = [chain]; },
    () => never.WaitOne(1),
    () => ((string)chain[^1]).Trim(),
];
int refusals = 0;
for (int round = 0; round < 40; round++)
    try { steps[round % steps.Length](); } catch (OutOfMemoryException) { refusals++; } catch (InvalidCastException) { }
chain = null;
lock (never) Console.WriteLine($"{refusals >= 16} {Monitor.Wait(never, 1)} {never.WaitOne(1)}");'
    DOTNET_GCHeapHardLimit=0x1000000 run stubborn.dll
    expect_output 'True False False'
}

test_little_address_space() {
    skip_if_sanitized
    compile_filler
    compile threads 'try { for (;;) new System.Threading.Thread(() => System.Threading.Thread.Sleep(-1)) { IsBackground = true }.Start(); }
catch (OutOfMemoryException) { Console.WriteLine("refused"); }'
    ulimit -v 1000000
    run run --tier optimized fill.dll
    expect_filled 50 1000
    expect_no_text stderr vitro
    run threads.dll
    expect_output refused
    echo 'Console.WriteLine("compiled");' >source.cs
    run source.cs
    expect_output compiled
}

test_endless_generic_expansion() {
    compile grow 'try { Grow<int>(1000); Console.WriteLine("deep"); Grow<int>(-1); } catch (TypeLoadException) { Console.WriteLine("refused"); }
try { for (Type type = typeof(int);;) type = type.MakeArrayType(); } catch (TypeLoadException) { Console.WriteLine("refused"); }
static int Grow<T>(int left) => left == 0 ? 0 : Grow<Tuple<T>>(left - 1) + 1;'
    run grow.dll
    expect_output $'deep\nrefused\nrefused'
}

test_no_memory_is_both_writable_and_executable() {
    compile maps 'foreach (string line in System.IO.File.ReadAllLines("/proc/self/maps")) Console.WriteLine(line);'
    run run --tier optimized maps.dll
    expect_text stdout ' r-xs '
    expect_no_text stdout ' rwx'
}

test_small_program_takes_no_huge_page() {
    compile pages 'Console.Write(System.IO.File.ReadAllText("/proc/self/smaps_rollup"));'
    run run --tier baseline pages.dll
    grep -Eq '^AnonHugePages: +0 kB' stdout || fail "$(grep AnonHugePages stdout)"
}

test_named_mutex_between_processes() {
    compile lock 'using var mutex = new System.Threading.Mutex(false, args[0], out bool isNew);
try { Console.WriteLine($"{isNew} {mutex.WaitOne(int.Parse(args[1]))}"); }
catch (System.Threading.AbandonedMutexException) { Console.WriteLine("abandoned"); }
Console.ReadLine();'
    local name="Global\\limits-$$" line
    mkfifo release taken
    "$vitro" lock.dll "$name" 0 <release >taken &
    exec 3>release
    read -r line <taken
    [[ $line == 'True True' ]] || fail "the first says $line"
    run lock.dll "$name" 20
    expect_output 'False False'
    sleep 1 & # It keeps the owner's input open until the next has begun to wait.
    exec 3>&-
    run lock.dll "$name" 60000
    [[ $(<stdout) == abandoned || $(<stdout) == 'True True' ]] || fail "it never got the mutex"
}
