# shellcheck shell=bash disable=SC2154 # support.sh sets top.
# Programs that load assemblies themselves. Each must print what it prints on dotnet.

readonly sources=$top/tests/cli/loading

# build OUTPUT SOURCE [OPTION...]
build() {
    mkdir -p "$(dirname "$1")"
    "$top/scripts/csc" -shared -keepalive:20 -out:"$1" "${@:3}" "$sources/$2.cs"
}

expect_as_on_dotnet() {
    echo '{"runtimeOptions": {"framework": {"name": "Microsoft.NETCore.App", "version": "11.0.0"}}}' >"$1.runtimeconfig.json"
    "$("$top/scripts/dotnet-path" root)/dotnet" "$1.dll" >expected
    run run "${@:2}" "$1.dll"
    diff expected stdout
    expect_status 0
}

test_handlers_supply_what_compiled_code_needs() {
    local part references=()
    for part in Base Value Face Late Named Never Refused; do
        build "hidden/$part.dll" part -target:library -define:"${part^^}"
        references+=("-reference:hidden/$part.dll")
    done
    build resolving.dll resolving "${references[@]}"
    expect_as_on_dotnet resolving
    expect_as_on_dotnet resolving --gc-stress 20 --verify-heap
}

test_plugins_have_their_own_contexts() {
    build Face.dll part -target:library -define:FACE
    build plugin/Base.dll part -target:library -define:BASE
    build plugin/Plugin.dll plugin -target:library -reference:Face.dll -reference:plugin/Base.dll
    build contexts.dll contexts -reference:Face.dll
    expect_as_on_dotnet contexts
}

test_resources_and_satellites() {
    printf 'embedded text' >note.txt
    build write.dll write_resources
    expect_as_on_dotnet write
    build de/resources.resources.dll part -target:library -define:GERMAN -resource:Words.de.resources
    build elsewhere/Library.dll part -target:library -define:BASE -resource:Words.resources
    build elsewhere/de/Library.resources.dll part -target:library -define:GERMAN -resource:Words.de.resources
    build resources.dll resources -resource:note.txt -resource:Words.resources
    expect_as_on_dotnet resources
}

test_missing_internal_call_is_named() {
    compile app 'try { System.Reflection.Metadata.MetadataUpdater.ApplyUpdate(typeof(Program).Assembly, [], [], []); }
        catch (NotSupportedException e) { Console.WriteLine(e.Message); }'
    run run app.dll
    expect_output 'vitro does not implement the internal call System.Reflection.Metadata.MetadataUpdater::ApplyUpdate.'
}
