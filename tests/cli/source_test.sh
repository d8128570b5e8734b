# shellcheck shell=bash disable=SC2154,SC2016
# Running a .cs file, and the cache of what was compiled.

readonly programs=cache/vitro/programs

write_printing() {
    echo "Console.WriteLine(\"$1\");" >app.cs
}

expect_entries() {
    local count
    count=$(find $programs -mindepth 1 -maxdepth 1 | wc -l)
    ((count == $1)) || fail "the cache has $count entries, not $1"
}

test_as_dotnet_run_compiles_it() {
    cat >app.cs <<'END'
#!/usr/bin/env vitro
#:property AllowUnsafeBlocks=true
int unused;
Console.WriteLine(new List<int> { 1, 2 }.Sum() + Path.GetExtension("a.b") + nameof(JsonContent) + nameof(Task));
#if NET11_0 && NET10_0_OR_GREATER && DEBUG && TRACE
unsafe { Console.WriteLine(sizeof(int*)); }
#endif
Console.WriteLine(typeof(Program).Assembly.FullName);
Console.WriteLine(AppContext.GetData("EntryPointFilePath"));
Console.WriteLine("""
#:package is only text here
""");
END
    run app.cs
    expect_output "3.bJsonContentTask
8
app, Version=1.0.0.0, Culture=neutral, PublicKeyToken=null
$(pwd -P)/app.cs
#:package is only text here"
}

test_shebang() {
    printf '#!/usr/bin/env vitro\nreturn args.Length;\n' >script.cs
    chmod +x script.cs
    PATH=$top/build:$PATH capture ./script.cs a b c
    expect_status 3
}

test_source_generators() {
    cat >app.cs <<'END'
Console.WriteLine(Native.strlen("four"));
partial class Native
{
    [System.Runtime.InteropServices.LibraryImport("libc", StringMarshalling = System.Runtime.InteropServices.StringMarshalling.Utf8)]
    public static partial nint strlen(string text);
}
END
    run app.cs
    expect_output 4
}

test_compiler_errors() {
    printf 'string text = null;\nint number = "zwölf" + zwölf;\n' >app.cs
    run app.cs
    expect_status 2
    expect_stdout ''
    expect_text stderr "app.cs(2,24): error CS0103: The name 'zwölf' does not exist" 'did not compile'
    expect_entries 0
}

test_encodings() {
    printf '// é\r\nConsole.WriteLine("zwölf 日本 😀");\r\n' >crlf.cs
    { printf '\xEF\xBB\xBF' && cat crlf.cs; } >marked.cs
    iconv -f UTF-8 -t UTF-16LE marked.cs >little.cs
    iconv -f UTF-8 -t UTF-16BE marked.cs >BIG.CS
    for source in crlf.cs marked.cs little.cs BIG.CS; do
        run $source
        expect_output 'zwölf 日本 😀'
    done
}

test_odd_paths() {
    local folder='a b,c;d "e" \"f'\''$g*' name
    mkdir "$folder"
    cd "$folder" || exit
    export XDG_CACHE_HOME=$PWD/cache
    for name in '-a b,c;d="e'\' '@Ünï 日本' '../ a:b\c'; do
        echo 'Console.WriteLine(new System.Diagnostics.StackFrame(0, true).GetFileName());' >"./$name.cs"
        run run -- "$name.cs"
        expect_output "$(realpath -- "$name.cs")"
    done
}

test_paths_that_the_compiler_cannot_take() {
    touch 'what?.cs' $'latin\xe9.cs'
    run 'what?.cs'
    expect_refusal 'what?.cs' rename
    run $'latin\xe9.cs'
    expect_refusal 'not UTF-8' rename
}

# The SDK in root/ is the real one, until its dotnet is taken away.
test_cached_run_starts_no_compiler() {
    mkdir root
    ln -s "$("$top/scripts/dotnet-path" root)"/* root
    export DOTNET_ROOT=$PWD/root
    write_printing one
    run app.cs
    expect_output one
    rm root/dotnet
    touch app.cs
    run app.cs
    expect_output one
    write_printing two
    run app.cs
    expect_refusal 'cannot start' root/dotnet
}

test_cache_follows_content_not_time() {
    write_printing one
    touch -d 2020-01-01 app.cs
    run app.cs
    write_printing two
    touch -d 2020-01-01 app.cs
    run app.cs
    expect_output two
    write_printing one
    run app.cs
    expect_output one
    expect_entries 2
    [[ $(stat -c %a cache/vitro) == 700 ]] || fail "the cache is not private"
}

test_damaged_entry_is_compiled_again() {
    write_printing one
    run app.cs
    rm $programs/*/app.dll
    run app.cs
    expect_output one
}

test_concurrent_runs() {
    write_printing same
    local i children=()
    for i in 1 2 3; do
        "$vitro" app.cs >out$i 2>&1 &
        children+=($!)
    done
    for i in "${children[@]}"; do wait "$i"; done
    capture cat out1 out2 out3
    expect_output $'same\nsame\nsame'
    expect_entries 1
}

test_cache_is_bounded() {
    write_printing old
    run app.cs
    touch -d 2019-01-01 $programs/*
    mkdir $programs/{1..300}
    touch -d 2020-01-01 $programs/{1..300}
    run app.cs
    write_printing new
    run app.cs
    expect_output new
    expect_entries 256
    [[ $(find $programs -name app.dll | wc -l) == 2 ]] || fail "an entry in use was evicted"

    mkdir $programs/huge
    truncate -s 300M $programs/huge/file
    write_printing newer
    run app.cs
    expect_output newer
    [[ ! -e $programs/huge ]] || fail "the cache is too large"
}

test_no_writable_home() {
    write_printing one
    mkdir temporary
    unset XDG_CACHE_HOME
    HOME=/dev/null TMPDIR=$PWD/temporary run app.cs
    expect_output one
    capture env -u HOME TMPDIR="$PWD/temporary" "$vitro" app.cs
    expect_output one

    chmod 777 temporary/vitro-*
    HOME=/dev/null TMPDIR=$PWD/temporary run app.cs
    expect_refusal 'no private folder' XDG_CACHE_HOME
}
