# shellcheck shell=bash disable=SC2154
# Native memory runs out while vitro loads and compiles.

skip_if_sanitized
export DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 # ICU can crash or hang when an allocation of its own fails.

# It loads assemblies, instantiates generics, throws, reflects, and starts a thread.
compile_worker() {
    compile worker 'using System.Linq;
var squares = new System.Collections.Generic.SortedSet<long>(Enumerable.Range(0, 9).Select(n => (long)n * n));
try { _ = (string)(object)squares; } catch (InvalidCastException) { squares.Add(100); }
object pair = Activator.CreateInstance(typeof(ValueTuple<>).MakeGenericType(typeof(long)), squares.Sum());
var thread = new System.Threading.Thread(() => pair = pair.ToString());
thread.Start();
thread.Join();
Console.WriteLine(pair);'
}

# The system's loader and the class library have their own words for it.
says_memory_ran_out() {
    grep -qiE 'out ?of ?memory|allocate memory|failed to map segment' stderr &&
        ! grep -qE 'internal error|^vitro: .* in (native|managed) code|LLVM ERROR|bad_alloc' stderr
}

is_refused_or_unhandled() {
    ((status == 2 || status == 134))
}

is_ended_by_host() {
    ((status == 1))
}

# inject JUDGE OUTPUT COMMAND... fails allocations in turn, a run for each, until the run ends first. From number N it
# skips up to N / DENSITY of them. SEED repeats the choice.
inject() {
    local number runs=0 finished=0
    echo "SEED=${SEED:=$RANDOM}"
    RANDOM=$SEED
    cc -shared -fPIC -O1 -D_GNU_SOURCE -o failing.so "$top/tests/sanitizers/failing_malloc.c"
    for ((number = 1; ; number += 1 + RANDOM % (1 + number / ${DENSITY:-2}))); do
        rm -f failed
        capture timeout 60 env LD_PRELOAD=./failing.so FAIL_AT=$number "${@:3}"
        [[ -e failed ]] || break
        ((++runs))
        if ((status == 0)); then
            [[ $(<stdout) == "$2" ]] || fail "allocation $number: a wrong result"
            ((++finished))
        else
            { says_memory_ran_out && "$1"; } || fail "allocation $number: status $status"
        fi
    done
    expect_output "$2" # On the code cache that the others left.
    echo "$runs runs up to allocation $number, of which $finished finished"
    ((runs > 10)) || fail "too few allocations failed"
}

inject_into_worker() {
    compile_worker
    inject is_refused_or_unhandled '(304)' "$vitro" run "$@" worker.dll
}

inject_into_host() {
    "$top/scripts/csc" -shared -keepalive:20 -target:library -out:Shop.dll "$top/examples/embedding/Shop.cs"
    cc -I"$top/include" "$top/examples/embedding/host.c" -o host -L"$top/build" -Wl,-rpath,"$top/build" -lvitro
    inject is_ended_by_host $'refused: System.ArgumentOutOfRangeException\nAda owes 12' ./host Shop.dll
}

test_one_allocation_fails() {
    inject_into_worker
}

test_one_allocation_fails_in_llvm() {
    inject_into_worker --tier optimized --verify-ir # It checks cached code by making it again.
}

test_one_allocation_fails_in_a_host() {
    inject_into_host
}

test_memory_runs_out() {
    FAIL_FOR_GOOD=1 inject_into_worker
}

test_memory_runs_out_in_llvm() {
    FAIL_FOR_GOOD=1 inject_into_worker --tier optimized --verify-ir
}

test_memory_runs_out_in_a_host() {
    FAIL_FOR_GOOD=1 inject_into_host
}

test_program_goes_on_after_taking_all_memory() {
    compile greedy 'using System.Runtime.InteropServices;
Console.Write("start "); // The class library starts a thread for the console.
for (int size = 1 << 26; size > 8; size /= 2)
    try { for (;;) Marshal.AllocHGlobal(size); } catch (OutOfMemoryException) { }
Console.WriteLine(Down(20000) + string.Join("", new System.Collections.Generic.Queue<char>("full")));
static int Down(int depth) => depth == 0 ? 0 : Down(depth - 1) + 1;'
    ulimit -v 1000000
    run run --tier baseline greedy.dll
    expect_output 'start 20000full'
}

test_endless_types_and_code_are_refused() {
    compile endless 'using System.Reflection.Emit;
Console.WriteLine("start");
Type[] types = Array.FindAll(typeof(int).Assembly.GetExportedTypes(), type => type.IsClass && !type.IsGenericType);
try {
    foreach (Type first in types)
        foreach (Type second in types) {
            if (args[0] == "types") { typeof(Tuple<,>).MakeGenericType(first, second); continue; }
            var method = new DynamicMethod("", null, [typeof(int[])]);
            ILGenerator code = method.GetILGenerator();
            for (int step = 0; step < 500; step++) {
                code.Emit(OpCodes.Ldarg_0);
                code.Emit(OpCodes.Ldc_I4, step);
                code.Emit(OpCodes.Ldc_I4, step);
                code.Emit(OpCodes.Stelem_I4);
            }
            code.Emit(OpCodes.Ret);
            method.CreateDelegate<Action<int[]>>()(new int[500]);
        }
} catch (OutOfMemoryException) { Console.WriteLine($"no more {args[0]}"); }'
    ulimit -v 1000000
    local kind
    for kind in types code; do
        run run --tier baseline endless.dll $kind
        expect_output $'start\nno more '$kind
    done
}
