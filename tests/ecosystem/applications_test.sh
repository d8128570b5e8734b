# shellcheck shell=bash disable=SC2154,SC2317
# Whole applications: a decompiler, a test runner and a web service.

test_ilspycmd() {
    compare "$packages/ilspycmd.any/11.2.0.10050/tools/net10.0/any/ilspycmd.dll" --disable-updatecheck \
        "$(dirname "$(built libraries)")/CsvHelper.dll"
    expect_text stdout 'class CsvReader'
}

readonly xunit_options=(-noColor -noLogo -parallel none)

# The order is random, and which of the framework's frames are inlined differs between dotnet's own tiers too.
test_xunit() {
    normalize() { sed -e 's/Time: .*//' -e '/^ *at System\./d' | sort; }
    compare "$(built xunit-tests)" "${xunit_options[@]}"
    expect_text stdout 'Total: 10, Errors: 0, Failed: 2, Skipped: 1' 'Tests.cs(47,0)'
}

test_xunit_profiled() {
    run profile -o profile.json "$(built xunit-tests)" "${xunit_options[@]}"
    expect_status 1
    expect_profiled Tests.cs box double
}

request() {
    curl --silent --show-error --noproxy '*' --include --write-out '\n' "$address$1" "${@:2}" | sed '/^Date:/d'
}

send_requests() {
    local json=(--header 'Content-Type: application/json' --data)
    request '/hello/Zo%C3%AB?times=2'
    request '/hello/Ada?times=500' --compressed
    request '/hello/Ada?times=many'
    request /count/5
    request /fail
    for id in 1 2 2; do request /notes "${json[@]}" "{\"id\": $id, \"text\": \"日本 $id\", \"due\": \"2030-01-0$id\"}"; done
    request /notes "${json[@]}" '{"id": '
    request /notes/1
    request /notes/3
    request '/summary?least=2'
    curl --silent --show-error --noproxy '*' --parallel "$address/count/[1-300]" | wc -c
}

# serve COMMAND... prints what the service answers, and then what it printed. It must stop cleanly on SIGTERM.
serve() {
    coproc server { exec "$@" 2>stderr; }
    local process=$! output address
    trap 'kill -KILL $process' EXIT
    exec {output}<&"${server[0]}"
    read -r address <&$output || fail "it did not start"
    send_requests
    kill -TERM $process
    cat <&$output
    trap - EXIT
    wait $process
}

test_web() {
    serve "$dotnet" "$(built web)" >expected
    serve "$vitro" "$(built web)" >stdout
    diff expected stdout || fail "not as on dotnet"
    expect_text stdout 'Hello, Zoë!Hello' '201 Created' 'Content-Encoding' '{"texts":["日本 2"]}' stopped
}

test_web_profiled() {
    serve "$vitro" profile -o profile.json "$(built web)" >stdout
    expect_text stdout '201 Created' stopped
    expect_profiled Program.cs box int
}
