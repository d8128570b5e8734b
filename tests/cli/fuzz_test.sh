# shellcheck shell=bash disable=SC2154
# A short run of each target of tests/fuzz/. SEED chooses other inputs.

fuzz() {
    flock "$top/build/fuzz.lock" "$top/scripts/compile-fuzz-seeds"
    (cd "$top/build/fuzz/seeds" && "$top/build/fuzz_quick" "$1" "${SEED:-1}" "$2") >stdout
    expect_stdout "$2 inputs"
}

test_pe() {
    fuzz pe 20000
}

test_metadata() {
    fuzz metadata 2000
}

test_signature() {
    fuzz signature 20000
}

test_cil() {
    fuzz cil 3000
}

test_pdb() {
    fuzz pdb 5000
}

test_names() {
    fuzz names 500
}
