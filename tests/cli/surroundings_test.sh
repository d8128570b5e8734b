# shellcheck shell=bash disable=SC2154
# Full disks, closed pipes, kills, and caches that others can write to.

compile_boxer() {
    compile boxer 'object boxed = 0; foreach (string word in args) boxed = word; Console.WriteLine(boxed); struct Pair;'
}

test_full_disk_is_reported() {
    compile_boxer
    local command
    for command in il boxes layout; do
        status=0
        "$vitro" $command boxer.dll >/dev/full 2>stderr || status=$?
        expect_message 'No space left'
    done
}

test_closed_pipe_ends_a_report_quietly() {
    compile_boxer
    mkfifo pipe
    exec 3<>pipe
    exec 4>pipe 3<&-
    status=0
    "$vitro" il boxer.dll >&4 2>stderr || status=$?
    ((status == 141 || status == 2)) || fail "status $status"
    expect_no_text stderr 'internal error'
}

test_file_size_limit() {
    compile_boxer
    echo old >report.html
    ulimit -f 8
    run run --tier optimized boxer.dll
    expect_output 0
    run profile -o report.html boxer.dll
    expect_status 2
    expect_text stderr report.html
    [[ $(<report.html) == old ]] || fail "the old report is lost"
}

test_kills_leave_nothing_half_written() {
    compile_boxer
    local delay
    for delay in 0.01 0.02 0.04 0.06 0.09 0.13 0.2 0.3; do
        capture timeout --signal KILL $delay "$vitro" profile --tier optimized -o report.html boxer.dll
        [[ ! -e report.html ]] || expect_text report.html 'profile/main.js";</script>'
    done
    run run --tier optimized boxer.dll
    expect_output 0
}

test_cache_that_others_can_write_is_not_used() {
    compile_boxer
    mkdir temporary
    export TMPDIR=$PWD/temporary
    run run --tier optimized --log-compiles boxer.dll
    run run --tier optimized --log-compiles boxer.dll
    grep -q 'Main.*from the cache' stderr || fail "nothing was cached"
    chmod -R a+w cache
    run run --tier optimized --log-compiles boxer.dll
    ! grep -q 'Main.*from the cache' stderr || fail "it ran code that anyone could have written"
}
