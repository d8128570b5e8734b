# shellcheck shell=bash disable=SC2154
# Random programs, and the shapes of code that they or other searches have caught being compiled wrongly.

test_programs_agree_with_dotnet() {
    BATCH=25 "$top/scripts/run-random-programs" 1000000 50
}

test_fixed_buffer_at_null() {
    compile buffer 'unsafe { try { ((Packet*)null)->At(1000000); } catch (NullReferenceException) { Console.WriteLine("null"); } }
unsafe struct Packet { fixed byte bytes[8]; public int At(int index) => bytes[index]; }'
    run buffer.dll
    expect_output null
}

test_loop_that_turns_in_a_quiet_try_block() {
    compile loop 'int turns = 0;
again:
    try { if (++turns < 5) goto again; } catch { turns = -1; }
Console.WriteLine(turns);'
    run run --tier optimized --verify-ir loop.dll
    expect_output 5
}
