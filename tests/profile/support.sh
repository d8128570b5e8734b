# shellcheck shell=bash disable=SC2154 # tests/cli/support.sh sets top.
# What the tests of profile and diff share.

# Compiled once for all tests. Two that race each move a whole folder into place.
build_once() {
    local sources=("$top/tests/profile/$1.cs") folder
    [[ $1 != cases ]] || sources=("$top"/tests/allocations/{cases,more_cases}.cs)
    folder=$top/build/tests/profile/$1-$(cat "${sources[@]}" | cksum | cut -d ' ' -f 1)
    if [[ ! -d $folder ]]; then
        mkdir -p built "$(dirname "$folder")"
        "$top/scripts/csc" -shared -keepalive:20 -nowarn:649 -out:"built/$1.dll" "${sources[@]}" >&2
        echo '{"runtimeOptions": {"framework": {"name": "Microsoft.NETCore.App", "version": "11.0.0"}}}' \
            >"built/$1.runtimeconfig.json"
        mv -T built "$folder" 2>/dev/null || true
    fi
    echo "$folder/$1.dll"
}

# scene NAME [OPTION...] profiles one of scenes.cs into profile.json.
scene() {
    run profile -o profile.json "${@:2}" "$(build_once scenes)" "$1"
}

line_of() {
    grep -n "// @$1\$" "$top/tests/profile/scenes.cs" | cut -d : -f 1
}

# expect_json FILTER VALUE [FILE]. In the filter, `under(METHOD)` gives the paths that pass through it.
expect_json() {
    local actual
    # shellcheck disable=SC2016 # They are jq's variables.
    actual=$(jq -cr '. as $all |
        def methods: if . == null then empty else $all.calls[.] | $all.frames[.frame].method, (.caller | methods) end;
        def under($method): $all.paths[] | select(any(.call | methods; . == $method)) | $all.sites[.site] + .;
        '"$1" "${3:-profile.json}")
    [[ $actual == "$2" ]] || fail "$1 is $actual, not $2"
}

# expect_site MARK TYPE FILTER VALUE
expect_site() {
    expect_json ".sites[] | select(.line == $(line_of "$1") and .type == \"$2\") | $3" "$4"
}

expect_sums_agree() {
    expect_json '[.total.collector_bytes, .total.bytes, ([.sites, .types, .paths][] | map(.bytes) | add)] | unique | length' 1
}
