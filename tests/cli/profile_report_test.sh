# shellcheck shell=bash disable=SC2154,SC2034,SC2016 # support.sh sets top and vitro, and reads status.
# How vitro profile writes its report, however the program ends, and how vitro diff reads one.
# shellcheck source=tests/profile/support.sh
source "$top/tests/profile/support.sh"

expect_ending() {
    expect_status "$1"
    expect_json .ending "$2"
    expect_site boxes int .count 10
    expect_sums_agree
}

# signal_when_ready SIGNAL SCENE. Job control keeps the shell from making its child ignore SIGINT.
signal_when_ready() {
    local program
    program=$(build_once scenes)
    rm -f profile.json stdout
    set -m
    "$vitro" profile -o profile.json "$program" "$2" >stdout 2>stderr &
    set +m
    until grep -qs ready stdout; do
        kill -0 $! || fail "it ended early"
        sleep 0.02
    done
    kill "-$1" $!
    status=0
    wait $! || status=$?
}

test_the_report_is_written_however_the_program_ends() {
    scene status
    expect_ending 7 exit
    scene exit
    expect_ending 5 exit
    scene throw
    expect_ending 134 unhandled
    expect_text stderr 'on purpose'
    rm profile.json
    scene elsewhere
    expect_ending 0 exit
}

test_the_report_is_written_on_a_signal() {
    signal_when_ready INT spin
    expect_ending 130 signal
    signal_when_ready TERM spin
    expect_ending 143 signal
    signal_when_ready INT cancel
    expect_ending 0 exit
}

test_an_older_report_is_replaced_whole() {
    mkdir kept
    echo older >kept/real.json
    chmod 640 kept/real.json
    ln kept/real.json reader
    ln -s kept/real.json profile.json
    scene status
    expect_ending 7 exit
    [[ -L profile.json && $(<reader) == older && $(stat -c %a kept/real.json) == 640 && $(ls -A kept) == real.json ]]
    run profile -o reader missing.dll
    expect_refusal missing.dll
    [[ $(<reader) == older ]]
}

test_a_bad_output_is_refused_before_the_run() {
    compile_hello
    mkdir folder
    local path
    for path in missing/profile.json folder hello.cs hello.dll report.sarif; do
        run profile -o "$path" hello.dll
        expect_refusal "'$path'"
    done
    run profile --format xml hello.dll
    expect_refusal 'text, json, html or pprof'
}

test_a_report_that_cannot_be_written_goes_to_stderr() {
    compile remover 'System.IO.Directory.Delete("folder");'
    mkdir folder
    run profile -o folder/profile.json remover.dll
    expect_status 2
    expect_text stderr 'remover.dll allocated' 'cannot write'
}

test_text_fills_one_screen() {
    run profile --copies "$(build_once cases)"
    diff stdout "$top/tests/allocations/cases.out"
    (($(wc -l <stderr) <= 40 && $(wc -L <stderr) <= 120)) || fail "it is larger than a screen"
    expect_text stderr 'public static void UninitializedArray()' 'Fix: ' 'alive at the peak' 'copy of'
    expect_no_text stderr $'\033'
    run profile --top 200 "$(build_once cases)"
    expect_text stderr 'KeyWithoutEquatable()' 'IEquatable<Plain>' 'optimiser may remove it'
}

test_source_stays_text() {
    printf '\xEF\xBB\xBFobject 箱 = null;\r\nfor (int i = 0; i < 9999; i++)\r\n\t箱 = i; // \033[2J\r\n%s' \
        'System.GC.KeepAlive(箱);' >'my prögram.cs'
    run profile 'my prögram.cs'
    expect_status 0
    expect_text stderr 'my prögram.cs:3  箱 = i; // \x1B[2J' '9,999 × box of int'
}

test_a_terminal_gets_progress_and_colour() {
    local command
    printf -v command '%q ' "$vitro" profile "$(build_once scenes)"
    TERM=xterm script -qec "$command slow" /dev/null >stdout
    touch stderr
    expect_text stdout ' allocated, ' $'\033[K' $'done\r' $'\033[1m'
    NO_COLOR=1 TERM=xterm script -qec "$command tree" /dev/null >stdout
    expect_text stdout 'box of int'
    expect_no_text stdout $'\033[1m'
}

test_pprof_opens_it() {
    run profile -o profile.pb.gz "$(build_once scenes)" tree
    expect_output ''
    capture go tool pprof -top -cum -alloc_objects -tagfocus 'kind=^box$' profile.pb.gz
    grep -Eq '^ +0 .* 12000 .*% +Tree.Many$' stdout || fail "Tree.Many has not 12000 objects beneath it"
    capture go tool pprof -unit B -list Program.Boxes profile.pb.gz
    grep -Eq "360000B +360000B +$(line_of boxes): +kept = i;" stdout || fail "the line has not 360000 bytes"
}

# The file was saved by the release that began format 1. It must never be made anew.
test_a_profile_of_format_1_opens_whole() {
    local saved=$top/tests/profile/format-1.json
    run profile --format json "$saved"
    cmp <(jq -S . stdout) <(jq -S . "$saved")
    run profile "$saved"
    expect_text stdout 'orders.cs:35  string[] fields' 'box of Size' 'copy of' "variable"
    run profile -o saved.pb.gz "$saved"
    gzip -t saved.pb.gz
    run diff --fail-on-growth "$saved" "$saved"
    expect_status 0
    expect_text stdout 'No site has changed'
    run profile --max-bytes Main=0 "$saved"
    expect_refusal 'saved profile'
}

# save NAME BODY profiles a program in a folder of its own.
save() {
    mkdir "$1"
    (cd "$1" && compile app "static class App { static object kept; static void Main() {
$2
} static void Repeat(int count, Action action) { while (count-- > 0) action(); } }")
    "$vitro" profile -o "$1.json" "$1/app.dll"
}

test_diff_matches_sites_when_lines_have_shifted() {
    save before 'for (int i = 0; i < 100; i++) kept = i;
        for (int i = 0; i < 200; i++) kept = new byte[8];
        for (int i = 0; i < 300; i++) kept = new object();
        for (int i = 0; i < 400; i++) kept = 1.5;'
    save after '// Two lines
        // are new.
        for (int i = 0; i < 50; i++) kept = -i;
        for (int i = 0; i < 100; i++)   kept = i;
        for (int i = 0; i < 2000; i++) kept = new byte[8];
        for (int i = 0; i < 300; i++) kept = new object();'
    run diff -o diff.json before.json after.json
    expect_output ''
    expect_json '[.sites[] | [.change, .type, .before.line, .after.line, .count]]' \
        '[["grew","byte[]",4,7,1800],["gone","double",6,null,-400],["new","int",null,5,50]]' diff.json
    run diff before.json after.json
    expect_status 0
    expect_text stdout +49,200 app.cs:7 'was line 4'

    local case
    for case in 3:--fail-on-growth 3:--max-growth=49199 0:--max-growth=49200 0:--max-growth=1MB \
        3:--max-growth=190% 0:--max-growth=200%; do
        run diff "${case#*:}" before.json after.json
        expect_status "${case%%:*}"
    done
    run diff --fail-on-growth after.json before.json
    expect_status 0
}

test_diff_finds_just_what_changed_under_random_shifts() {
    local saved=$top/tests/profile/format-1.json seed
    for seed in {1..8}; do
        # Lines move down by random amounts, in order, and about one site in ten grows.
        jq --argjson seed "$seed" 'def random($key): ($key * 7919 + $seed * 104729 | . * . % 1000003);
            .sites |= (to_entries | map(.key as $index | .value | select(.line > 0) |
                .line += ([range(.line) | random(.) % 3] | add) | .file |= "/elsewhere" + . |
                if random($index) % 10 == 0 then .bytes += 8 * ($index + 1) | .grown = 8 * ($index + 1) else . end)) |
            .paths = [] | .budgets = []' "$saved" >shifted.json
        run diff -o diff.json "$saved" shifted.json
        echo "seed $seed"
        expect_json '[.sites[] | [.change, .line, .bytes]] | sort' \
            "$(jq -c '[.sites[] | select(.grown) | ["grew", .line, .grown]] | sort' shifted.json)" diff.json
        expect_json '.sites | length > 0' true diff.json
    done
}

test_diff_names_a_file_that_it_cannot_read() {
    local saved=$top/tests/profile/format-1.json damage
    head -c 3000 "$saved" >cut.json
    run diff "$saved" cut.json
    expect_refusal cut.json damaged
    jq '.format = 2' "$saved" >newer.json
    run diff newer.json "$saved"
    expect_refusal newer.json 'format 2' newer
    echo '{"format": 1, "sites": []}' >other.json
    run diff other.json "$saved"
    expect_refusal other.json 'not a saved profile'
    run diff missing.json "$saved"
    expect_refusal missing.json
    for damage in 'del(.sites)' '.sites[0].bytes = "many"' '.sites[1].count = -1' '.calls[0].caller = 0' \
        '.paths[0].site = 9999' '.types = 1' 'del(.total)'; do
        jq "$damage" "$saved" >damaged.json
        run diff "$saved" damaged.json
        expect_refusal damaged.json 'is damaged'
    done
    { printf '\xFF\xFE' && sed 's/$/\r/' "$saved" | iconv -t UTF-16LE; } >windows.json
    run diff windows.json "$saved"
    expect_status 0
}

test_the_guide_removes_the_garbage_that_it_says() {
    cp "$top/examples/orders.cs" .
    run profile -o before.json --max-boxes PriceOf=0 orders.cs
    expect_status 3
    mv stdout expected
    sed -n '/^```diff$/,/^```$/p' "$top/docs/profile.md" | grep -v '^```' | patch --quiet orders.cs
    run profile -o after.json --max-boxes PriceOf=0 --max-bytes TotalByRegion=4KB orders.cs
    expect_output "$(<expected)"
    run diff before.json after.json
    expect_text stdout 'box of Size' gone -600,0
}
