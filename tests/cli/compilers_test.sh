# shellcheck shell=bash disable=SC2154 # support.sh sets $top.
# The SDK's own compilers as programs.

dotnet=$("$top/scripts/dotnet-path" root)/dotnet
roslyn=$("$top/scripts/dotnet-path" compiler)
references=("$("$top/scripts/dotnet-path" references)"/*.dll)

# All the benchmarks make one library, each in a namespace of its own.
test_csc_builds_the_benchmarks_identically() {
    local source name options=(-nologo -noconfig -warn:0 -unsafe -optimize+ -debug:embedded -deterministic -target:library)
    for source in "$top"/benchmarks/*/*.cs; do
        name=$(basename "$source" .cs)
        { echo "namespace $name;" && cat "$source"; } >"$name.cs"
    done
    options+=("${references[@]/#/-reference:}" -out:all.dll ./*.cs)
    "$dotnet" "$roslyn/csc.dll" "${options[@]}"
    mv all.dll expected.dll
    run "$roslyn/csc.dll" "${options[@]}"
    expect_output ''
    cmp expected.dll all.dll
}

test_fsc_builds_a_program_with_deep_tail_calls() {
    local fsharp=$roslyn/../../FSharp tier
    cat >app.fs <<'END'
[<System.Runtime.CompilerServices.MethodImpl(System.Runtime.CompilerServices.MethodImplOptions.NoInlining)>]
let rec isEven n = if n = 0 then true else isOdd (n - 1)
and [<System.Runtime.CompilerServices.MethodImpl(System.Runtime.CompilerServices.MethodImplOptions.NoInlining)>] isOdd n =
    if n = 0 then false else isEven (n - 1)

let rec sum n (next: int64 -> int64) = if n = 0 then next 0L else sum (n - 1) (fun total -> next (total + int64 n))

printfn "%b %d" (isEven 10_000_001) (sum 1_000_000 id)
END
    run "$fsharp/fsc.dll" --nologo --noframework --targetprofile:netcore --simpleresolution --nowin32manifest \
        --tailcalls+ --optimize+ "${references[@]/#/-r:}" -r:"$fsharp/FSharp.Core.dll" -o:app.dll app.fs
    expect_output ''
    for tier in tiered baseline optimized; do
        run --tier $tier app.dll
        expect_output 'false 500000500000'
    done
}
