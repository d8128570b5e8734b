# shellcheck shell=bash disable=SC2034,SC2154
# These tests are written like those of tests/cli. Each runs software from NuGet on dotnet and on vitro, and compares.
# shellcheck source=/dev/null
source "$(dirname "${BASH_SOURCE[0]}")/../cli/support.sh"

dotnet=$("$top/scripts/dotnet-path" root)/dotnet
packages=${NUGET_PACKAGES:-$HOME/.nuget/packages}
export DOTNET_ROLL_FORWARD=Major

built() {
    echo "$top/build/ecosystem/bin/$1/release/$1.dll"
}

# Removes what may differ between two runs. A test may define its own.
normalize() {
    cat
}

# compare PROGRAM [ARGS...] leaves dotnet's output in the file `expected`.
compare() {
    capture "$dotnet" "$@"
    normalize <stdout >expected
    local expected_status=$status
    [[ -s expected && ! -s stderr ]] || fail "it does not work on dotnet"
    run "$@"
    expect_status "$expected_status"
    normalize <stdout | diff expected - | head -n 20 || fail "not as on dotnet"
    [[ ! -s stderr ]] || fail "stderr is not empty"
}

# expect_profiled FILE KIND TYPE: the profile in profile.json charges such an allocation to that source file.
expect_profiled() {
    jq --exit-status --arg file "$1" --arg kind "$2" --arg type "$3" \
        'any(.sites[]; (.file // "" | endswith($file)) and .kind == $kind and .type == $type and .count > 0)' \
        profile.json >/dev/null || fail "the profile has no $2 of $3 in $1"
}
