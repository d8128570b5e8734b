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

# Work that grew with the square of their size would take each command far past its limit.
test_extremes() {
    local file
    run run "$top/tests/fuzz/extremes.cs"
    expect_output ''
    for file in *.dll; do
        (
            ulimit -t 5
            "$vitro" boxes "$file" && "$vitro" layout "$file" && "$vitro" il "$file"
        ) >/dev/null 2>stderr || fail "$file"
    done
    run layout names_that_double.dll Level60
    expect_text stdout 'Tuple<..., ...>'
    run layout references_that_triple.dll Level12
    expect_text stdout 'struct Level12: 4251528 bytes'
    run layout references_that_triple.dll Level13
    expect_text stderr 'too large'
    run layout unions_of_unions.dll Level60
    expect_text stdout 'struct Level60: 4 bytes'
}
