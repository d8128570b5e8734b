# shellcheck shell=bash disable=SC2154
# The command line itself.

test_help() {
    run --help
    expect_status 0
    expect_text stdout 'Usage: vitro' --tier --gc-stress 'vitro run examples/boxing.cs'
    mv stdout help
    run run --help
    expect_output "$(<help)"
}

test_version() {
    run --version
    expect_status 0
    grep -qEx 'vitro [0-9]+\.[0-9]+\.[0-9]+' stdout || fail "no version"
}

test_no_program() {
    run
    expect_status 2
    expect_text stderr 'name a PROGRAM' --help
    run run --verify-heap
    expect_status 2
    expect_text stderr 'name a PROGRAM'
}

test_unknown_option() {
    run --fast x.dll
    expect_status 2
    expect_text stderr --fast
}

test_bad_option_values() {
    run --tier fast x.dll
    expect_refusal --tier 'tiered, baseline or optimized' fast
    run --no-pass everything x.dll
    expect_refusal --no-pass inline everything
    for number in 0 -1 1x '' 4294967296 99999999999999999999999; do
        run --gc-stress "$number" x.dll
        expect_refusal --gc-stress 'whole number'
    done
}

test_example() {
    run "$top/examples/boxing.cs"
    expect_output 'Adding 1000 numbers allocates
      0 bytes in a List<int>, which holds them in place
  24000 bytes in an ArrayList, which holds a box for each
After Increment() through an interface, the box has 1 and the variable has 0'
}

test_misspelt_command() {
    run shwo app.cs
    expect_refusal shwo 'neither a command nor a file'
}

test_info() {
    run --info
    expect_status 0
    expect_text stdout /shared/Microsoft.NETCore.App/11.0. Roslyn libLLVM "$XDG_CACHE_HOME/vitro"
    cp "$vitro" away-from-any-sdk
    DOTNET_ROOT=$PWD capture ./away-from-any-sdk --info
    expect_status 2
    expect_text stdout "missing: DOTNET_ROOT ('$PWD')" 'missing: install the .NET 11 SDK'
}

test_solution_lists_its_projects() {
    echo 'Project("{FAE0}") = "App", "src\App\App.csproj", "{1}"' >Shop.sln
    run .
    expect_refusal Shop.sln 'projects: src/App/App.csproj'
    echo '<Solution><Project Path="A/A.csproj" /><Project Path="B/B.fsproj" /></Solution>' >Shop.slnx
    run Shop.slnx
    expect_refusal 'projects: A/A.csproj, B/B.fsproj'
}

test_advice_on_pasted_snippets() {
    echo 'class Demo { static void Run() { } }' >declarations.cs
    run declarations.cs
    expect_status 2
    expect_text stderr CS5001 'add statements'
    printf 'Console.WriteLine(\xe2\x80\x9chi\xe2\x80\x9d);\n' >quotes.cs
    run quotes.cs
    expect_status 2
    expect_text stderr 'quotes.cs(1,19)' 'curly quotes'
}
