# shellcheck shell=bash disable=SC2154 # support.sh sets top and vitro.
# Programs that are compiled with runtime async: random ones, and what the commands make of one.

# compile_async NAME SOURCE [OPTION...] makes NAME.dll.
compile_async() {
    echo '{"runtimeOptions": {"framework": {"name": "Microsoft.NETCore.App", "version": "11.0.0"}}}' \
        >"$1.runtimeconfig.json"
    "$top/scripts/csc" -shared -keepalive:20 -warn:0 -features:runtime-async=on -out:"$1.dll" "${@:2}"
}

# SEED chooses another program, and ROUNDS runs each of its methods often enough to be optimised.
test_random_methods_agree_with_coreclr() {
    local seed=${SEED:-1} rounds=${ROUNDS:-3} options
    echo "SEED=$seed"
    compile_async generator "$top/tests/async/generator.cs"
    "$vitro" run generator.dll "$seed" 12 >random.cs
    compile_async random random.cs
    "$("$top/scripts/dotnet-path" root)/dotnet" random.dll "$rounds" >expected
    [[ $(wc -l <expected) == 12 ]]
    for options in --tier={tiered,optimized} '--tier=baseline --gc-stress=20 --verify-heap'; do
        # shellcheck disable=SC2086 # There may be several.
        run run --verify-ir $options random.dll "$rounds"
        expect_output "$(<expected)"
    done
}

test_show_draws_continuations_and_resumed_frames() {
    compile_async tea "$top/tests/async/tea.cs" -optimize-
    run show --at tea.cs:12 tea.dll
    expect_text stderr 'continuation of Program.BrewAsync' 'continuation of Program.ServeAsync'
    grep -Eq 'leaves +int +6' stderr
    run show --at tea.cs:29 tea.dll
    expect_text stderr 'Program.BrewAsync, tea.cs:29' 'from TaskCompletionSource<int>.SetResult'
    sed -i '/^Heap/,$d' stderr
    grep -Eq 'leaves +int +6' stderr
    grep -Eq 'amount +int +250' stderr
    grep -Eq 'boxed +object +unassigned' stderr
    run show --no-open --gc-stress 1 --verify-heap tea.dll
    expect_status 0
}

test_profile_charges_each_await_and_keeps_its_callers() {
    local tier
    compile_async tea "$top/tests/async/tea.cs"
    for tier in baseline optimized; do
        run profile --tier "$tier" --max-boxes Main=0 --max-bytes BrewAsync=1MB -o profile.json tea.dll
        expect_status 3
        expect_text stderr 'Main is over its budget of boxes'
        jq -r '.sites[] | select(.type | test("continuation of|RuntimeAsyncTask<")) |
            "\(.line) \(.type) \(.bytes) \(.cause | test("had to wait"))"' profile.json | sort >stdout
        expect_stdout '11 AsyncHelpers.RuntimeAsyncTask<object> 72 true
20 continuation of Program.ServeAsync 64 true
28 continuation of Program.BrewAsync 64 true'
    done
}

test_profile_names_the_awaited_callee() {
    compile reader 'Console.WriteLine(await new System.IO.StreamReader(new System.IO.MemoryStream([65, 66])).ReadLineAsync());' \
        -features:runtime-async=on
    run profile -o profile.json reader.dll
    jq -r '.sites[].called' profile.json >stdout
    expect_text stdout TextReader.ReadLineAsync
    expect_no_text stdout AsyncHelpers.Await
}

test_boxes_and_il_read_the_body() {
    compile_async tea "$top/tests/async/tea.cs"
    run boxes tea.dll
    expect_text stdout 'tea.cs(22,9): warning BOX01: int is boxed to return it as object'
    run il tea.dll ServeAsync
    expect_text stdout 'cil managed async' '<-- box: int, 24 bytes'
}

test_only_an_async_method_may_await() {
    compile misuse 'System.Runtime.CompilerServices.AsyncHelpers.Await(System.Threading.Tasks.Task.Delay(1));'
    run run misuse.dll
    expect_text stderr InvalidProgramException
}
