# shellcheck shell=bash disable=SC2154
# Calls between managed code and a C library of the test's own.

# build FOLDER NAME makes NAME.dll and libNAME.so from the sources in the folder.
build() {
    cc -shared -fPIC -O1 -o "lib$2.so" "$1/$2.c"
    "$top/scripts/csc" -shared -keepalive:20 -out:"$2.dll" "$1/$2.cs"
}

test_marshalling() {
    build "$top/tests/interop" marshalling
    echo '{"runtimeOptions": {"framework": {"name": "Microsoft.NETCore.App", "version": "11.0.0"}}}' \
        >marshalling.runtimeconfig.json
    "$("$top/scripts/dotnet-path" root)/dotnet" marshalling.dll >expected
    for options in '--tier baseline --gc-stress 7 --verify-heap' '--tier optimized --gc-stress 50'; do
        # shellcheck disable=SC2086 # They are several words.
        run --verify-ir $options marshalling.dll
        diff --text expected stdout || fail "$options: not as on dotnet"
    done
}

# SEED in the environment repeats a run.
test_calling_convention() {
    echo "SEED=${SEED:=$RANDOM}"
    "$top/scripts/csc" -shared -keepalive:20 -out:generate.dll "$top/tests/interop/generate.cs"
    "$vitro" generate.dll "$SEED"
    build . convention
    for tier in baseline optimized; do
        run --verify-ir --tier $tier convention.dll
        expect_output 40
    done
}
