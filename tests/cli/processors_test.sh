# shellcheck shell=bash disable=SC2154 # support.sh sets $top.
# Older processors, whose missing instructions the C library can be told to hide.

vectors=$top/tests/programs/vectors

run_without() {
    GLIBC_TUNABLES=glibc.cpu.hwcaps=-$1 run run "${@:2}"
}

test_the_library_gives_the_same_with_narrower_vectors() {
    "$top/scripts/csc" -shared -keepalive:20 -out:paths.dll "$vectors/library_paths.cs"
    run_without AVX512BW paths.dll
    expect_output "$(<"$vectors/library_paths.out")"
    # Matrices round differently without a fused multiply-add, as on CoreCLR.
    run_without AVX2 paths.dll
    expect_status 0
    diff <(grep -v '^Matrix' stdout) <(grep -v '^Matrix' "$vectors/library_paths.out")
}

test_nothing_is_accelerated_without_avx2() {
    compile ask 'Console.WriteLine((System.Numerics.Vector.IsHardwareAccelerated, System.Numerics.Vector<int>.Indices * 2,
        System.Runtime.Intrinsics.Vector512.IsHardwareAccelerated, System.Runtime.Intrinsics.X86.Sse2.IsSupported));'
    run_without AVX2 ask.dll
    expect_output '(False, <0, 2, 4, 6>, False, False)'
}
