# shellcheck shell=bash disable=SC2154,SC2016 # support.sh sets top and vitro; quoted variables are jq's.
# What vitro profile counts.
# shellcheck source=tests/profile/support.sh
source "$top/tests/profile/support.sh"

readonly tiers=(tiered baseline optimized)

test_cases_are_those_of_coreclr() {
    local command=("$("$top/scripts/dotnet-path" root)/dotnet" "$(build_once cases)")
    export DOTNET_TieredCompilation=0 DOTNET_ReadyToRun=0
    DOTNET_JitObjectStackAllocation=0 "${command[@]}" | grep -v ^AlwaysRemoved >counts
    "${command[@]}" | grep ^AlwaysRemoved >>counts
    diff <(sort counts) <(sort "$top/tests/allocations/cases.out")
}

test_cases_allocate_alike_in_every_tier() {
    local tier
    for tier in "${tiers[@]}"; do
        run profile --tier "$tier" --verify-ir -o profile.json "$(build_once cases)"
        diff stdout "$top/tests/allocations/cases.out"
        expect_sums_agree
        jq '.sites[] | [.line, .type, .count, .bytes, .library, .removable, .cause]' profile.json >"$tier.sites"
        diff tiered.sites "$tier.sites"
    done
}

test_each_case_and_box_is_charged_to_its_line() {
    run profile -o profile.json "$(build_once cases)"
    expect_json '[.sites[] | select(.kind == "box" and .library == null and .count > 10000) |
        "\(.file | sub(".*/"; "")):\(.line)"] | unique[]' \
        "$(cd "$top/tests/allocations" && grep -n '// box$' -- *.cs | grep -v WithoutValue | cut -d : -f 1,2 | sort)"
    # A first call may also fill caches, so only the paths that every call took are added up.
    expect_json '[.paths[] | select(.count >= 10000) | {bytes, name: ([.call | methods][-2] | ltrimstr("Cases."))}] |
        group_by(.name)[] | "\(.[0].name) \(map(.bytes) | add / 10001 | round)"' \
        "$(grep -v ' 0$' "$top/tests/allocations/cases.out" | sort)"
    expect_json '.sites[] | select(.method == "Cases.KeyWithoutEquatable" and .kind == "box") |
        [.count, .called, (.cause | test("IEquatable<Plain>")), (.fix | test("IEquatable<Plain>"))]' \
        '[30003,"Dictionary<Plain, int>.ContainsKey",true,true]'
    expect_json '.sites[] | select(.method == "Cases.GrowingList" and .kind == "array" and .count > 1) | .library' \
        'List<long>.Capacity.set'
    expect_json '.sites[] | select(.method == "Cases.UnionOfStruct") | [.called, .cause]' \
        '["new Reading","decimal is boxed to be the value of the union Reading, which holds an object."]'
    expect_json '[.sites[].kind] | unique | join(" ")' 'array box closure delegate object state-machine string'
    expect_json '[.sites[] | select(.cause == "" or .fix == "")] | length' 0
}

test_calls_are_kept_in_every_tier_and_under_stress() {
    local options
    for options in --tier={tiered,baseline,optimized} '--gc-stress=50 --verify-heap'; do
        # shellcheck disable=SC2086 # There may be two.
        scene tree --verify-ir $options
        expect_sums_agree
        expect_json '[under("Tree.Few"), under("Tree.Many") | .count]' '[3000,12000]'
        expect_site lambda long '[.count, .method]' '[50,"lambda in Tree.Run"]'
        expect_json '[under("lambda in Tree.Run").call | methods]' '["lambda in Tree.Run","Tree.Run","Program.Main"]'
        expect_json '[under("Tree.Odd").count]' '[500]'
        expect_json '[.paths[] | [.call | methods] | length] | max' 5
    done
}

test_four_threads_add_up() {
    scene threads
    expect_sums_agree
    expect_site boxes int '[.count, .bytes]' '[400000,9600000]'
    expect_site text string .count 80000
    expect_json '[under("Work.Threads") | select(.type == "int").count] | add' 400000
}

test_work_on_other_threads_stays_under_the_line_that_asked() {
    local method
    scene tasks
    expect_sums_agree
    for method in InPool:100 InParallel:200 ResumeAsync:400 Queued:40 Timed:5 Tasks:745; do
        expect_json "[under(\"Work.${method%:*}\") | select(.line == $(line_of boxes)).count] | add" "${method#*:}"
    done
}

test_exceptions_keep_the_lines_right() {
    local tier
    for tier in baseline optimized; do
        scene exceptions --tier "$tier" --verify-ir
        expect_sums_agree
        expect_site index IndexOutOfRangeException .count 100
        expect_site filter float .count 100
        expect_site handler 'short[]' 'select(.count > 1).count' 100
        expect_site swallowed TaskExceptionHolder .count 100
    done
}

test_survivors_are_counted_once() {
    scene survivors --tier baseline
    expect_site lasting Link '[.count, .survived, .survived_bytes, .alive]' '[1000,1000,32000,1000]'
    expect_site fleeting Link '[.count, .survived, .alive <= 1]' '[1000,0,true]'
    expect_json '[.total.collections, .total.full_collections, (.timeline | map(.collections) | add)]' '[3,2,3]'
}

test_the_peak_is_found_after_it_has_gone() {
    scene peak
    expect_site risen 'byte[]' '.alive > 18000 and .alive <= 20000' true
    expect_json '.types[] | select(.type == "byte[]").kept_by | [.root, (.links[] | .field, .type)]' \
        '["static Heap.cache",null,"List<Link>","_items","Link[]","[]","Link","Payload","byte[]"]'
    scene large
    expect_site large 'int[]' .alive_bytes 20000024
}

test_what_main_holds_as_it_returns_is_the_peak() {
    scene local --tier baseline
    expect_site chain Link .alive 3000
    expect_json '.types[] | select(.type == "Link").kept_by | [(.root | test("variable.* of Program.Main")), .links]' \
        '[true,[{"field":null,"type":"Link","recursive":true}]]'
}

test_objects_that_do_not_escape_are_marked() {
    local marks=(local-object local-array local-box returned) mark
    scene escapes
    expect_json '[.sites[] | select(.removable).line] | sort[]' "$(for mark in "${marks[@]}"; do line_of "$mark"; done)"
}

test_copies_are_counted_by_reason() {
    local tier pair
    for tier in baseline optimized; do
        scene copies --copies --tier "$tier" --verify-ir
        for pair in readonly-field:defensive in-parameter:defensive argument:argument assignment:assignment \
            return:return indexer:property; do
            expect_json ".copies[] | select(.line == $(line_of "${pair%:*}")) | [.reason, .count, .bytes]" \
                "[\"${pair#*:}\",5000,160000]"
        done
        expect_json "[.copies[] | select(.line == $(line_of no-copy))] | length" 0
    done
    scene copies
    expect_json 'has("copies")' false
}

test_memory_does_not_grow_with_objects() {
    skip_if_sanitized
    local count
    for count in 1000000 20000000; do
        /usr/bin/time -f %M -o "$count.kilobytes" \
            "$vitro" profile --tier baseline -o profile.json "$(build_once scenes)" many "$count"
    done
    (($(<20000000.kilobytes) - $(<1000000.kilobytes) < 2048)) || fail "$(tail ./*.kilobytes)"
}

test_lines_and_budgets_stay_exact_past_the_most_paths() {
    run profile --tier baseline --max-boxes Maze.Enter=262143 "$(build_once scenes)" maze
    expect_status 3
    expect_text stderr 'Past 200000 paths' 'it allocated 262,144' "scenes.cs:$(line_of maze)"
}

test_a_debug_build_is_named() {
    compile debug 'object box = 1; Console.WriteLine(box);' -optimize-
    run profile debug.dll
    expect_text stderr 'debug is a Debug build'
    compile_hello
    run profile hello.dll
    expect_no_text stderr Debug
}

test_options_choose_whose_code_it_is() {
    compile library 'public class Maker { public static object Make() => 1.5; }' -target:library
    compile app 'Console.WriteLine(Maker.Make());' -reference:library.dll
    local box='.sites[] | select(.type == "double") | [(.file | sub(".*/"; "")), .method, .library]'
    run profile -o profile.json app.dll
    expect_json "$box" '["library.cs","Maker.Make",null]'
    run profile -o profile.json --library 'lib*' app.dll
    expect_json "$box" '["app.cs","Program.Main","Maker.Make"]'
    rm library.pdb
    run profile -o profile.json app.dll
    expect_json "$box" '["app.cs","Program.Main","Maker.Make"]'
    run profile -o profile.json --user library app.dll
    expect_json "$box" '["","Maker.Make",null]'
    expect_json '.notes[]' 'library has no PDB, so its sites are methods and not lines.'
}

test_budgets_include_callees() {
    scene tree --max-boxes Few=3000 --max-bytes Shop.Tree.Many=288,000 --max-bytes Tree::Quiet=0 --max-boxes Walk=5 \
        --max-boxes Odd=500 --max-bytes Main=1MB
    expect_output ''
    expect_json '[.budgets[0:5][].used]' '[3000,288000,0,5,500]'
    scene tree --max-boxes Tree.Many=11999 --max-bytes Tree.Few=70KB
    expect_status 3
    expect_text stderr 'Tree.Many is over its budget of boxes' 'Tree.Few is over its budget of bytes' 12,000 72,000 \
        "scenes.cs:$(line_of boxes)  kept = i;"
    scene tasks --max-boxes ResumeAsync=399
    expect_status 3
}

test_a_budget_that_tests_nothing_is_an_error() {
    scene tree --max-bytes Tree.Mnay=0
    expect_message Tree.Mnay 'matches no method'
    scene tree --max-bytes ree.Many=0
    expect_message 'matches no method'
    scene tree --max-boxes Unused=0
    expect_message Unused 'never ran'
    expect_sums_agree
    local bad
    for bad in Main Main= =5 Main=-1 Main=1,5MB Main=1.5 Main=5XB Main=99999999999999999999; do
        scene tree --max-bytes "$bad"
        expect_refusal --max-bytes "'$bad'"
    done
    scene tree --max-boxes Main=1KB
    expect_refusal --max-boxes
}

test_a_stack_overflow_leaves_the_report() {
    compile deep 'static int Down(object kept) => Down(new int[500]) + kept.GetHashCode();
static int Spin(int depth) => Spin(depth + 1) + Spin(depth + 2);
object box = args.Length;
if (args[0] == "spin") Spin(0);
var thread = new System.Threading.Thread(() => Down(box), 200_000);
thread.Start();
thread.Join();'
    local tier way
    for tier in "${tiers[@]}"; do
        for way in spin allocate; do
            rm -f profile.json
            run profile --tier "$tier" -o profile.json deep.dll $way
            expect_status 134
            expect_text stderr 'Stack overflow.' Repeated
            expect_json '[.ending, (.sites[] | select(.kind == "box" and .line == 4) | .count)] | join(" ")' 'unhandled 1'
        done
        expect_json '.sites[0] | .type == "int[]" and .count > 100' true
    done
}
