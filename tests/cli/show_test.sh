# shellcheck shell=bash disable=SC2154,SC2016
# vitro show in the terminal. tests/pages has the tests of its page.

# The lessons are compiled once for all of these.
export XDG_CACHE_HOME=$top/build/page-cache

# expect_json FILE FILTER: jq's filter is true of the moment. $v has the innermost frame's variables, and object() gives
# what one refers to.
expect_json() {
    jq --exit-status '. as $m | (.threads[0].frames[0].variables | INDEX(.name)) as $v |
        def object(value): value.ref as $id | $m.heap[] | select(.id == $id); '"$2" "$1" >/dev/null || fail "not true of $1: $2"
}

test_at_draws_text_on_stderr() {
    run show --at 06-arrays.cs:18 "$top/examples/06-arrays.cs"
    expect_status 0
    expect_stdout '10 21 30 41'
    expect_text stderr 'Before 06-arrays.cs:18:  Console.WriteLine' '│ last          ref int    ╌╌▶ #1[3]' \
        '┌ #1 int[], 40 bytes, generation 0 ┐' '│ [1]  Person  null'
    [[ ! -e 06-arrays.html ]] || fail "it wrote a page"
}

test_at_leaves_out_the_folders_of_a_build_on_windows() {
    compile app 'Console.WriteLine(1);' -optimize- "-pathmap:$PWD=C:\\secret"
    run show --at app.cs:2 app.dll
    expect_text stderr 'Before app.cs:2' 'Program.Main, app.cs:2'
}

test_at_gives_json() {
    run show --at "$top/examples/04-boxing.cs:7" -o moment.json "$top/examples/04-boxing.cs"
    expect_output '7 42 42'
    expect_json moment.json '.format == 1 and .threads[0].frames[0].line == 7 and $v.number.value == "7"'
    expect_json moment.json '$v.box.ref == $v.same.ref and $v.copy.assigned == false and (.heap | length) == 1'
    expect_json moment.json 'object($v.box) | .boxed and .reachable and .size == 24 and .value == "42"'
}

test_at_keeps_orphans_until_they_are_collected() {
    run show --at 10-collection.cs:13 -o before.json "$top/examples/10-collection.cs"
    expect_json before.json '[.heap[] | [.fields[0].value, .reachable]] | sort | map(.[1]) == [true, false, false, true]'
    run show --at 10-collection.cs:14 -o after.json --tier optimized "$top/examples/10-collection.cs"
    expect_json after.json '(.heap | length) == 2 and object($v.fourth).generation == 1 and $v.inside.ref == $v.fourth.ref'
    expect_json after.json "\$v.fourth.ref == $(jq '.threads[0].frames[0].variables[3].ref' before.json)"
}

test_hoisted_locals_are_unassigned_until_their_method_assigns_them() {
    local place
    for place in '2:byLambda late' '5:' '7:first i inner outer pair' '8:i inner outer pair' '21:inner pair' '22:pair' \
        '32:after pair read' '42:after pair'; do
        run show --at "hoisted.cs:${place%:*}" -o moment.json "$top/tests/pages/show/hoisted.cs"
        expect_json moment.json "[.heap[].fields[]? | select(.assigned == false).name] | sort | join(\" \") == \"${place#*:}\""
        expect_json moment.json '[.heap[].address] | length == (unique | length)'
    done
    expect_json moment.json '[$v["(closure)"].fields[].value] == ["0", "0"]'
}

test_values_read_as_csharp_writes_them() {
    cat >values.cs <<'END'
(double D, float F, decimal M, char C, bool B) real = (0.1, 1e20f, -12.50m, '\n', true);
(ulong U, sbyte S, FileShare E, DayOfWeek W) whole = (ulong.MaxValue, -3, FileShare.Read | FileShare.Delete, (DayOfWeek)9);
var grid = new int[2, 2] { { 1, 2 }, { 3, 4 } };
Fill(out int filled, (1L, 2L, 3L));
static void Fill(out int result, (long, long, long) large)
{
    result = 1;
}
END
    run show --at values.cs:7 -o moment.json values.cs
    expect_json moment.json '.threads[0].frames[1].variables as [$real, $whole, $grid, $filled] |
        def texts: [.fields[].value] | join(";");
        ($real | texts) == "0.1;1E+20;-12.50;\u0027\\n\u0027;true" and ($whole | texts) == "18446744073709551615;-3;Read | Delete;9" and
        object($grid).fields[2].name == "[1, 0]" and $filled.assigned == false and ($v.large | texts) == "1;2;3" and
        $v.result.target == "filled in Program.Main"'
}

test_reals_read_as_dotnet_prints_them() {
    cat >reals.cs <<'END'
var random = new Random(1);
double[] doubles = [.. Enumerable.Range(0, 600).Select(i => Math.Round(random.NextDouble() * 20 - 10, i % 16) * Math.Pow(10, i % 29 - 8))];
float[] singles = [.. doubles.Select(value => (float)value)];
Console.WriteLine(string.Join("\n", doubles) + "\n" + string.Join("\n", singles));
END
    run show --at reals.cs:4 -o moment.json reals.cs
    jq -r '.heap[] | select(.type == "double[]" or .type == "float[]").fields[].value' moment.json | diff - stdout
}

test_the_page_is_named_after_the_program_and_replaces_only_a_page() {
    echo mine >04-boxing.html
    run show "$top/examples/04-boxing.cs"
    run show "$top/examples/04-boxing.cs"
    expect_text stderr 'steps to 04-boxing-2.html'
    [[ $(<04-boxing.html) == mine && ! -e 04-boxing-3.html ]] || fail "it chose another file"
    expect_no_text 04-boxing-2.html "$top"
}

test_bad_places_are_refused_before_the_run() {
    local lesson=$top/examples/04-boxing.cs
    run show --at 04-boxing.cs "$lesson"
    expect_refusal 'takes FILE:LINE'
    run show --at 04-boxing.cs:5 "$lesson"
    expect_refusal "line 5 of '04-boxing.cs' has no code; the nearest line that has is 6"
    run show --from boxing.cs:3 "$lesson"
    expect_refusal "'boxing.cs' is not a source file"
    run show -o run.json "$lesson"
    expect_refusal 'needs --at'
    run show --steps 0 "$lesson"
    expect_refusal 'a whole number'
}

test_a_line_that_never_runs_is_an_error() {
    run show --at endings.cs:7 "$top/tests/pages/show/endings.cs"
    expect_message 'endings.cs:7 never ran'
    expect_stdout ready
}

test_the_page_opens_only_at_a_terminal_on_a_desktop() {
    mkdir bin
    printf '#!/bin/sh\necho "$1" >>opened\n' >bin/xdg-open
    chmod +x bin/xdg-open
    export PATH=$PWD/bin:$PATH DISPLAY=:99 vitro lesson=$top/examples/04-boxing.cs
    run show -o piped.html "$lesson"
    capture script --quiet --command '"$vitro" show --no-open -o shut.html "$lesson"; "$vitro" show "$lesson"' /dev/null
    until [[ -s opened ]]; do sleep 0.05; done
    [[ $(<opened) == "$(pwd -P)/04-boxing.html" ]] || fail "it opened $(<opened)"
}
