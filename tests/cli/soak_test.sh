# shellcheck shell=bash disable=SC2154
# Short runs of the programs in tests/soak/.

build_soak() {
    "$top/scripts/compile-programs" "tests/soak/$1.cs"
    program=$top/build/tests/soak/$1.dll
}

test_threads_keep_the_heap_sound() {
    build_soak threads
    run run --verify-heap "$program" 2
    expect_stdout sound
    run run --verify-heap --tier optimized --gc-stress 500 "$program" 1
    expect_stdout sound
}

test_pins_and_deep_stacks_do_not_grow_the_heap() {
    build_soak heap
    run run --tier optimized "$program" pins 20
    expect_status 0
    (($(<stdout) < 400)) || fail "the heap reached $(<stdout) MB"
}
