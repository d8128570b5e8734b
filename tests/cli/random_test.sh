# shellcheck shell=bash disable=SC2154
# Random programs, and the shapes of code that they or other searches have caught being compiled wrongly.

test_programs_agree_with_dotnet() {
    BATCH=25 "$top/scripts/run-random-programs" 1000000 50
}

test_loop_that_turns_in_a_quiet_try_block() {
    compile loop 'int turns = 0;
again:
    try { if (++turns < 5) goto again; } catch { turns = -1; }
Console.WriteLine(turns);'
    run run --tier optimized --verify-ir loop.dll
    expect_output 5
}
