# shellcheck shell=bash
# What the command-line tests share. A test is a function named test_*. It runs in an empty folder with a cache of its
# own, and fails at its first command that does.
set -euo pipefail

top=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
vitro=${VITRO:-$top/build/vitro}
export XDG_CACHE_HOME=$PWD/cache
unset DOTNET_ROLL_FORWARD

fail() {
    echo "line ${BASH_LINENO[-2]}: $*"
    tail -v -n 10 stdout stderr
    exit 1
}

# Leaves a command's output in the files stdout and stderr, and its status in $status.
capture() {
    status=0
    "$@" >stdout 2>stderr || status=$?
}

run() {
    capture "$vitro" "$@"
}

# compile NAME CODE [OPTION...] makes NAME.dll, without vitro.
compile() {
    printf 'using System;\n%s\n' "$2" >"$1.cs"
    "$top/scripts/csc" -shared -keepalive:20 -out:"$1.dll" "${@:3}" "$1.cs"
}

# Ends a test that limits, measures or replaces the process's memory, if a sanitizer has taken that over.
skip_if_sanitized() {
    [[ ! ${ASAN_OPTIONS:-} ]] || exit 0
}

compile_hello() {
    compile hello 'Console.WriteLine("hello");'
}

expect_status() {
    ((status == $1)) || fail "status $status, not $1"
}

expect_stdout() {
    [[ $(<stdout) == "$1" ]] || fail "stdout is not: $1"
}

# expect_text FILE TEXT...
expect_text() {
    local text
    for text in "${@:2}"; do
        grep -qF -- "$text" "$1" || fail "$1 lacks: $text"
    done
}

expect_no_text() {
    ! grep -qF -- "$2" "$1" || fail "$1 has: $2"
}

# The program printed this and nothing else, and succeeded.
expect_output() {
    expect_status 0
    expect_stdout "$1"
    [[ ! -s stderr ]] || fail "stderr is not empty"
}

# Vitro wrote one line that has each of these texts, and ended with status 2.
expect_message() {
    expect_status 2
    [[ $(wc -l <stderr) == 1 && $(<stderr) == 'vitro: '* ]] || fail "stderr is not one message"
    expect_text stderr "$@"
}

expect_refusal() {
    expect_message "$@"
    expect_stdout ''
}
