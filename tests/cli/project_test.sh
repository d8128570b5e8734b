# shellcheck shell=bash disable=SC2154,SC2016
# Projects, and source files with directives: what goes through `dotnet build`. None needs a package.

# Each start of dotnet leaves a line in the file `builds`.
count_builds() {
    local real
    real=$("$top/scripts/dotnet-path" root)
    mkdir root data
    ln -s "$real"/{shared,sdk,packs} root
    printf '#!/bin/sh\necho >>"%s/builds"\nDOTNET_ROOT="%s" exec "%s/dotnet" "$@"\n' "$PWD" "$real" "$real" >root/dotnet
    chmod +x root/dotnet
    touch builds
    export DOTNET_ROOT=$PWD/root XDG_DATA_HOME=$PWD/data
}

expect_builds() {
    [[ $(wc -l <builds) == "$1" ]] || fail "$(wc -l <builds) builds, not $1"
}

# write_project FOLDER/NAME TYPE [XML]
write_project() {
    mkdir -p "$(dirname "$1")"
    echo "<Project Sdk=\"Microsoft.NET.Sdk\"><PropertyGroup><OutputType>$2</OutputType><UseAppHost>false</UseAppHost>
        <TargetFramework>net11.0</TargetFramework><ImplicitUsings>true</ImplicitUsings></PropertyGroup>${3:-}</Project>" \
        >"$1.csproj"
}

write_words() {
    echo "public static class Words { public const string Text = \"$1\"; }" >words/Words.cs
}

test_rebuilt_only_when_stale() {
    count_builds
    export XDG_CACHE_HOME="$PWD/odd cache;%41"
    write_project words/words Library
    write_project 'my app/app' Exe '<Import Project="../settings/name.props" />
        <ItemGroup><ProjectReference Include="../words/words.csproj" /></ItemGroup>'
    mkdir settings
    echo '<Project />' >settings/name.props
    write_words one
    echo 'Console.WriteLine($"{Words.Text} {typeof(Program).Assembly.GetName().Name} {args.Length}");' >'my app/Main.cs'
    run 'my app' a b
    expect_output 'one app 2'
    run 'my app/app.csproj'
    expect_output 'one app 0'
    expect_builds 1

    write_words two
    run 'my app'
    expect_output 'two app 0'
    echo '<Project><PropertyGroup><AssemblyName>other</AssemblyName></PropertyGroup></Project>' >settings/name.props
    run 'my app'
    expect_output 'two other 0'
    run 'my app'
    expect_builds 3

    mkdir words/more
    echo 'class Broken { int x }' >words/more/Broken.cs
    run 'my app'
    expect_status 2
    [[ $(wc -l <stderr) == 2 ]] || fail "more than the error and one message"
    expect_text stderr 'Broken.cs(1,22): error CS1002' 'did not compile'
}

test_directives() {
    count_builds
    write_project words/words Library
    write_words one
    printf '\xEF\xBB\xBF// A comment\r\n/* and\r\nanother */\r\n#:project words\r\n#:property UseAppHost=false\r\n%s' '
        #if DEBUG
        unsafe { Console.WriteLine($"{Words.Text} {sizeof(int*)} {System.Text.Json.JsonSerializer.Serialize(args)}"); }
        #endif' >app.cs
    run app.cs a
    expect_output 'one 8 ["a"]'
    run app.cs
    expect_builds 1
    write_words two
    run app.cs
    expect_output 'two 8 []'

    printf '\xEF\xBB\xBF#:unknown x\n' | iconv -f UTF-8 -t UTF-16BE >wide.cs
    run wide.cs
    expect_status 2
    expect_text stderr "Unrecognized directive 'unknown'"
}

test_included_files() {
    count_builds
    mkdir words
    write_words one
    printf '%s\n' '#:include words/*.cs' '#:property UseAppHost=false' \
        'Console.WriteLine($"{Words.Text} {Type.GetType("More")}");' >app.cs
    run app.cs
    expect_output 'one '
    touch unrelated.cs
    run app.cs
    expect_builds 1
    echo 'class More;' >words/More.cs
    run app.cs
    expect_output 'one More'
}
