# shellcheck shell=bash disable=SC2154
# Each library, through tests/ecosystem/libraries.

compare_library() {
    compare "$(built libraries)" "$1"
    expect_status 0
}

test_anglesharp() {
    compare_library anglesharp
}

test_csvhelper() {
    compare_library csvhelper
}

test_jint() {
    compare_library jint
}

test_markdig() {
    compare_library markdig
}

test_newtonsoft() {
    compare_library newtonsoft
}

test_protobuf() {
    compare_library protobuf
}

test_sqlite() {
    compare_library sqlite
}

test_yamldotnet() {
    compare_library yamldotnet
}

test_source_with_a_package() {
    mkdir data
    printf '%s\n' '#:package Newtonsoft.Json@13.0.4' '#:property NuGetAudit=false' \
        'Console.WriteLine(Newtonsoft.Json.JsonConvert.SerializeObject(args));' >app.cs
    XDG_DATA_HOME=$PWD/data run app.cs a b
    expect_output '["a","b"]'
}
