# shellcheck shell=bash disable=SC2154 # support.sh sets $vitro.
# The code cache, and running without LLVM.

readonly code=cache/vitro/code

# Its one method takes a constant, a type's layout, a static field and an exception handler from $1 and $2.
compile_summing() {
    compile app "
        Console.WriteLine(Sums.Run(new Pair[100]));
        struct Pair { public $2 Key; public long Value; }
        static class Sums {
            static long total;
            public static long Run(Pair[] pairs) {
                for (int i = 0; i <= pairs.Length; i++)
                    try { Pair copy = pairs[i]; copy.Value = i * $1; pairs[i] = copy; total += pairs[i].Value; }
                    catch (IndexOutOfRangeException) { total++; }
                return total;
            }
        }"
}

# It keeps Work.Sum hot until the file found has its first argument.
compile_waiting() {
    compile app '
        using System.IO;
        var clock = System.Diagnostics.Stopwatch.StartNew();
        while (!ReadLog().Contains(args[0]) && clock.Elapsed.TotalSeconds < 60)
            for (int round = 0; round < 20000; round++) Work.Sum(args[1] == "square" ? new Square() : new Line());
        string ReadLog() {
            using var reader = new StreamReader(new FileStream("found", FileMode.Open, FileAccess.Read, FileShare.ReadWrite));
            return reader.ReadToEnd();
        }
        interface IShape { int Area(int side); }
        class Square : IShape { public int Area(int side) => side % 3 == 0 ? side * side : side; }
        class Line : IShape { public int Area(int side) => 0; }
        static class Work {
            [System.Runtime.CompilerServices.MethodImpl(System.Runtime.CompilerServices.MethodImplOptions.NoInlining)]
            public static int Sum(IShape shape) { int sum = 0; for (int i = 0; i < 9; i++) sum += shape.Area(i); return sum; }
        }'
}

# run_until_optimized SHAPE leaves the log's lines about Work.Sum in the file found.
run_until_optimized() {
    : >found
    "$vitro" --log-compiles app.dll ' bytes ' "$1" 2>&1 | grep --line-buffered -E '^(optimized [0-9]+|recalled) Work::Sum' >>found
}

hide_llvm() {
    mkdir -p broken
    : >broken/libLLVM.so.19.1
    export LD_LIBRARY_PATH=$PWD/broken
}

test_second_run_needs_no_llvm() {
    compile_summing 2 string
    run --tier optimized app.dll
    expect_output 9901
    [[ $(stat -c %a $code) == 700 ]] || fail "the cache is not private"
    hide_llvm
    run --tier optimized --log-compiles app.dll
    expect_stdout 9901
    grep -q 'Sums::Run.*from the cache' stderr || fail "it was not found"
    expect_no_text stderr libLLVM
}

test_hash_seeds_stay_out_of_the_key() {
    compile app '
        Console.WriteLine(HashCode.Combine(1, "a".GetHashCode()) == Hashes.Of(1, "a"));
        static class Hashes {
            [System.Runtime.CompilerServices.MethodImpl(System.Runtime.CompilerServices.MethodImplOptions.NoInlining)]
            public static int Of(int number, string text) => HashCode.Combine(number, text.GetHashCode());
        }'
    run --tier optimized app.dll
    hide_llvm
    run --tier optimized app.dll
    expect_output True
}

test_changed_program_is_not_found() {
    local factor key
    for factor in 2 3; do
        for key in string long decimal; do
            compile_summing $factor $key
            run --tier optimized --verify-ir --gc-stress 7 app.dll
            expect_output $((4950 * factor + 1))
        done
    done
}

test_profiles_are_replayed_unless_stale() {
    compile_waiting
    run_until_optimized square
    expect_no_text found 'from the cache'
    run_until_optimized square
    grep -q '^recalled.*from the cache' found || fail "it was not recalled: $(<found)"
    run_until_optimized line
    expect_text found 'it has changed' 'optimized '
}

# The edit changes the number of blocks, but neither the method's name nor the offset of its loop.
test_profiles_of_an_edited_method_are_refused() {
    local ending
    for ending in '' 'if (sum == 7) Console.WriteLine(sum);'; do
        compile app "
            long sum = 0;
            for (long i = 0; i < 1L << 36; i++)
                if ((sum += i) % 1000003 == 0 && System.IO.File.ReadAllText(\"found\").Contains(\" bytes \")) break;
            $ending"
        : >found
        "$vitro" --log-compiles app.dll 2>&1 | grep --line-buffered -E '^(optimized|recalled) loop.* Program::' >>found
    done
    expect_text found 'it has changed' 'optimized loop'
}

test_loop_entry_inlines_a_call_on_an_object_made_before_it() {
    compile app '
        Source source = new();
        long sum = 0;
        for (long i = 0; i < 1L << 36; i++)
            if ((sum += source.Next(i)) % 1000003 == 0 && System.IO.File.ReadAllText("found").Contains("after lowering")) break;
        class Source { public virtual long Next(long number) => number ^ 7654321; }'
    : >found
    "$vitro" --no-code-cache --dump-ir 'Program::*' app.dll 2>&1 | sed -un '/loop entry/,$p' >>found
    expect_text found 7654321
}

# run_dumping METHOD runs app.dll, which watches the file found, and leaves there what LLVM's passes made of the method.
run_dumping() {
    : >found
    "$vitro" --no-code-cache --dump-ir "$1" app.dll 2>&1 | sed -un "/after LLVM's passes/,\$p" >>found
}

test_loop_that_has_not_run_yet_is_vectorised() {
    compile app '
        int[] cells = new int[args.Length + 1000];
        for (long i = 1; i < 1L << 36; i++)
            if (i % 1000003 == 0 && System.IO.File.ReadAllText("found").Contains("ret ")) break;
        for (int i = 0; i < cells.Length; i++) cells[i] += 7654321;
        GC.KeepAlive(cells);'
    run_dumping 'Program::*'
    expect_text found 'i32 7654321, i32 7654321'
}

test_long_second_call_gets_an_entry_at_its_loop() {
    compile app '
        Work.Spin(10);
        Work.Spin(1L << 36);
        static class Work {
            public static void Spin(long turns) {
                for (long i = 1; i < turns; i++)
                    if (i % 1000003 == 0 && System.IO.File.ReadAllText("found").Contains("optimized loop")) break;
            }
        }'
    : >found
    "$vitro" --no-code-cache --log-compiles app.dll 2>&1 | grep --line-buffered '^optimized.* Work::Spin' >>found
    expect_text found 'optimized loop'
}

# Reading the file comes first, and has calls enough to use up the budget for inlining.
test_hot_callee_is_inlined_unless_its_loop_is_long() {
    compile app '
        long sum = 0;
        while (!System.IO.File.ReadAllText("found").Contains("ret "))
            for (int round = 0; round < 2000; round++) sum += Work.Sum(2000, 1234567) + Work.Short(round);
        Console.WriteLine(sum);
        static class Work {
            public static long Sum(int count, long sum) { while (count-- > 0) sum = sum * 7654321 + 1; return sum; }
            public static long Short(long sum) { for (int i = 0; i < 3; i++) sum = sum * sum + 2345671; return sum; }
        }'
    run_dumping 'Program::*'
    expect_text found 1234567 2345671
    expect_no_text found 7654321
}

# Only a profile gets a loop unrolled, so the program goes on until that has happened, and then tries each remainder.
test_unrolled_loop_takes_any_number_of_turns() {
    compile app '
        long[] words = new long[200];
        while (!System.IO.File.ReadAllText("found").Contains("optimized"))
            for (int round = 0; round < 2000; round++) Work.Clear(words, 0, 12000, 7 + round % 3);
        for (int end = 0; end < 200; end++) {
            Array.Fill(words, -1);
            Work.Clear(words, 3, end, 5);
            for (int bit = 0; bit < 256; bit++)
                if ((words[bit / 64] >> bit & 1) == 0 != (bit < end && bit % 5 == 3)) Console.WriteLine($"wrong: {end} {bit}");
        }
        Console.WriteLine("checked");
        static class Work {
            [System.Runtime.CompilerServices.MethodImpl(System.Runtime.CompilerServices.MethodImplOptions.NoInlining)]
            public static void Clear(long[] words, int from, int to, int step) {
                for (int bit = from; bit < to; bit += step) words[bit >> 6] &= ~(1L << bit);
            }
        }'
    : >found
    "$vitro" --no-code-cache --log-compiles --dump-code 'Work::*' app.dll 2>&1 >out | tee log |
        grep --line-buffered -E '^optimized [0-9]+ Work::Clear' >>found
    [[ $(<out) == checked ]]
    (($(grep -c ' btr ' log) >= 5))
}

test_damaged_entries_are_ignored() {
    local entry damage
    compile_summing 2 string
    run --tier optimized app.dll
    for damage in 'truncate -s 0' 'truncate -s -9' 'sed -i s/ELF/ELM/'; do
        for entry in "$code"/*/*; do $damage "$entry"; done
        run --tier optimized --log-compiles app.dll
        expect_stdout 9901
        expect_no_text stderr 'from the cache'
    done
    run --tier optimized --log-compiles app.dll
    expect_text stderr 'from the cache'
}

test_entry_under_another_key_is_ignored() {
    local entry entries
    compile_summing 2 string
    run --tier optimized app.dll
    entries=("$code"/*/*)
    cp "${entries[0]}" first
    for entry in "${entries[@]}"; do cp first "$entry"; done
    run --tier optimized app.dll
    expect_output 9901
}

test_concurrent_runs() {
    local number
    compile_summing 2 string
    for number in 1 2 3 4 5 6; do "$vitro" --tier optimized app.dll >"out$number" 2>&1 & done
    wait
    [[ $(cat out? | uniq -c) == *'6 9901' && $(sort -u out?) == 9901 ]] || fail "$(cat out?)"
    [[ -z $(find $code -name 'draft-*') ]] || fail "a draft was left"
}

test_code_cache_is_bounded() {
    local folder
    compile_summing 2 string
    mkdir -p $code/{00..63}
    chmod -R go-w cache
    for folder in "$code"/*; do truncate -s 3M "$folder/old" && touch -d 2020-01-01 "$folder/old"; done
    run --tier optimized app.dll
    expect_output 9901
    for folder in "$code"/*; do
        [[ ! -e $folder/old || $(ls "$folder") == old ]] || fail "$folder was written to, and is too large"
    done
    [[ $(find $code -type f ! -name old) ]] || fail "nothing was kept"
}

test_runs_without_a_code_cache() {
    compile_summing 2 string
    run --tier optimized --no-code-cache app.dll
    expect_output 9901
    [[ ! -e cache ]] || fail "the cache was made"

    XDG_CACHE_HOME=/dev/null TMPDIR=/dev/null run --tier optimized app.dll
    expect_output 9901

    mkdir -p $code
    chmod 777 $code
    TMPDIR=/dev/null run --tier optimized app.dll
    expect_output 9901
    [[ -z $(ls $code) ]] || fail "a cache that others can write to was used"
}

test_without_llvm_it_says_so_once() {
    compile_summing 2 string
    hide_llvm
    run --tier optimized app.dll
    expect_status 0
    expect_stdout 9901
    [[ $(wc -l <stderr) == 1 ]] || fail "stderr is not one line"
    expect_text stderr 'cannot load libLLVM'
    run app.dll
    expect_output 9901
}

# Runs app.dll until the method that matches $1 is compiled ahead. On a busy machine the program may get there first.
run_until_ahead() {
    for _ in {1..200}; do
        run --log-compiles app.dll
        ! grep -q "^baseline ahead $1" stderr || return 0
    done
    fail "$1 was never compiled ahead"
}

test_lookahead_changes_no_order() {
    export DOTNET_PROCESSOR_COUNT=2
    compile app '
        Console.WriteLine("main");
        System.Threading.Thread.Sleep(50);
        Console.WriteLine(Late<int[,], string[]>.Name());
        static class Late<A, B> {
            static Late() { Console.WriteLine("constructor"); }
            [System.Runtime.CompilerServices.MethodImpl(System.Runtime.CompilerServices.MethodImplOptions.NoInlining)]
            public static string Name() => typeof(A).Name + typeof(B).Name;
        }'
    run_until_ahead 'Late.*::Name'
    expect_stdout $'main\nconstructor\nInt32[,]String[]'
}

test_first_run_guesses_but_loads_no_assembly() {
    export DOTNET_PROCESSOR_COUNT=2
    compile app '
        System.Threading.Thread.Sleep(30);
        foreach (var assembly in AppDomain.CurrentDomain.GetAssemblies())
            if (assembly.FullName.Contains("Linq")) Console.WriteLine("early");
        Console.WriteLine(Late.Sum());
        static class Late {
            [System.Runtime.CompilerServices.MethodImpl(System.Runtime.CompilerServices.MethodImplOptions.NoInlining)]
            public static int Sum() => System.Linq.Enumerable.Sum(new[] { 1, 2 });
        }'
    run_until_ahead '' # A program that lists its assemblies leaves no list, so each run is a first.
    expect_stdout 3
}

test_lookahead_skips_a_rebuilt_library() {
    export DOTNET_PROCESSOR_COUNT=2
    compile library '
        public class Library { public static int Get() { try { return 1; } finally { Console.Write(""); } } }' -target:library
    compile app 'System.Threading.Thread.Sleep(50); Console.WriteLine(Library.Get());' -reference:library.dll
    run app.dll
    run_until_ahead Library::Get
    compile library '
        public class Other<T> { public T Made() => default; }
        public class Library { static int Two() => 2; public static int Get() { Console.Write(""); return Two(); } }' \
        -target:library
    run --log-compiles app.dll
    expect_stdout 2
    ! grep -q '^baseline ahead Other' stderr || fail "a token of the old library was used"
}

test_lookahead_leaves_watched_loads_alone() {
    export DOTNET_PROCESSOR_COUNT=2
    compile app '
        System.Threading.Thread.Sleep(50);
        AppDomain.CurrentDomain.AssemblyLoad += (_, load) => { if (load.LoadedAssembly.FullName.Contains("Linq")) Console.WriteLine("loaded"); };
        Console.WriteLine(Sum());
        [System.Runtime.CompilerServices.MethodImpl(System.Runtime.CompilerServices.MethodImplOptions.NoInlining)]
        static int Sum() => System.Linq.Enumerable.Sum(new[] { 1, 2 });'
    for _ in 1 2 3; do
        run app.dll
        expect_output $'loaded\n3'
    done
}

test_invariant_program_never_loads_icu() {
    export DOTNET_PROCESSOR_COUNT=2
    compile app '
        Console.WriteLine(1.5);
        System.Threading.Thread.Sleep(50);
        Console.WriteLine(System.IO.File.ReadAllText("/proc/self/maps").Contains("libicui18n"));'
    run app.dll
    expect_output $'1.5\nTrue'
    DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 run app.dll
    expect_output $'1.5\nFalse'
}
