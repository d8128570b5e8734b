# shellcheck shell=bash
# Each bad input gets one message and status 2.

test_missing_file() {
    run absent.dll
    expect_refusal absent.dll 'No such file'
    run run absent.cs
    expect_refusal absent.cs 'No such file'
}

test_control_characters_in_a_name() {
    run $'a\nb\e[31m\xff.dll'
    expect_refusal 'a\x0Ab\x1B[31m\xFF.dll'
}

test_not_an_assembly() {
    compile_hello
    echo text >text.dll
    touch empty.dll
    head -c 700 hello.dll >truncated.dll
    cp /bin/true native.dll
    for file in text.dll empty.dll truncated.dll native.dll hello.pdb; do
        run "$file"
        expect_refusal "$file" 'not a .NET assembly'
    done
}

test_pipe() {
    mkfifo pipe.dll pipe.cs
    for file in pipe.dll pipe.cs; do
        run "$file"
        expect_refusal "$file" 'not a regular file'
    done
}

test_no_single_project() {
    mkdir folder
    run folder
    expect_refusal folder 'no project file'
    touch folder/{a.csproj,b.fsproj,all.sln}
    run folder
    expect_refusal 'several projects' a.csproj b.fsproj
    run folder/all.sln
    expect_refusal all.sln solution
    run absent.csproj
    expect_refusal absent.csproj 'No such file'
}

test_reference_assembly() {
    compile app 'Console.WriteLine();' -refout:reference.dll
    run reference.dll
    expect_refusal reference.dll 'reference assembly'
}

test_library() {
    compile library 'public class Shape;' -target:library
    run library.dll
    expect_refusal library.dll 'no entry point'
}

# Makes app.dll from the code, and takes away the library that it was compiled against.
compile_without_library() {
    compile Shapes 'public class Shape { public static int Sides() => 4; }' -target:library
    compile app "$1" -reference:Shapes.dll
    mv Shapes.dll Shapes.hidden
}

test_missing_dependency() {
    compile_without_library 'Console.WriteLine(Shape.Sides());'
    run app.dll
    expect_refusal app.dll Shapes.dll missing
    mv Shapes.hidden Shapes.dll
    run app.dll
    expect_output 4
}

test_missing_dependency_found_late() {
    compile_without_library 'Console.WriteLine("started"); Use(); static void Use() => Shape.Sides();'
    run app.dll
    expect_message Shapes.dll missing
    expect_stdout started
}

test_missing_dependency_of_a_class_constructor() {
    compile_without_library 'return Table.Size; class Table { public static int Size = Shape.Sides(); }'
    run app.dll
    expect_refusal Shapes.dll missing
}

test_missing_dependency_of_the_main_class() {
    compile_without_library 'class Program : Shape { static void Main() { } }'
    run app.dll
    expect_refusal Shapes.dll missing
}

test_missing_dependency_of_async_code() {
    compile_without_library 'await System.Threading.Tasks.Task.Run(() => Shape.Sides());'
    run app.dll
    expect_refusal Shapes.dll missing
}

test_missing_dependency_of_a_dependency() {
    compile Inner 'public class Inner { public static int Value() => 1; }' -target:library
    compile Outer 'public class Outer { public static int Value() => Inner.Value(); }' -target:library -reference:Inner.dll
    compile app 'return Outer.Value();' -reference:Outer.dll
    rm Inner.dll
    run app.dll
    expect_refusal Outer.dll Inner.dll missing
}

test_missing_dependency_caught_or_unused() {
    compile_without_library '
        if (args.Length > 0) try { Use(); } catch (System.IO.FileNotFoundException e) { Console.Write(e.FileName); }
        static void Use() => Shape.Sides();'
    for tier in tiered optimized; do
        run --tier $tier app.dll
        expect_output ''
        run --tier $tier app.dll use
        expect_output 'Shapes, Version=0.0.0.0, Culture=neutral, PublicKeyToken=null'
    done
}

test_other_missing_files_are_the_programs_own_failure() {
    compile app 'if (args.Length > 0) System.Reflection.Assembly.Load("Plugin"); else System.IO.File.OpenRead("data");'
    run app.dll
    expect_status 134
    run app.dll load
    expect_status 134
    expect_text stderr 'Unhandled exception. System.IO.FileNotFoundException' Plugin
}

# run_with_options JSON: the members of runtimeOptions.
run_with_options() {
    echo "{\"runtimeOptions\": {$1}}" >hello.runtimeconfig.json
    run hello.dll
}

framework() {
    echo "{\"name\": \"Microsoft.$1.App\", \"version\": \"$2\"}"
}

test_unsupported_framework() {
    compile_hello
    for version in 11.1.0 12.0.0-preview.1; do
        run_with_options "\"framework\": $(framework NETCore $version)"
        expect_refusal hello.runtimeconfig.json $version 'only .NET 11'
    done
    run_with_options "\"frameworks\": [$(framework NETCore 11.0.0), $(framework WindowsDesktop 11.0.0)]"
    expect_refusal Microsoft.WindowsDesktop.App
}

test_missing_framework() {
    compile_hello
    run_with_options "\"framework\": $(framework NETCore 11.0.9999)"
    expect_refusal 11.0.9999 install

    # A copy has no fetched SDK beside it.
    mkdir -p old/shared/Microsoft.NETCore.App/{10.0.1,11.0.1}
    touch old/shared/Microsoft.NETCore.App/10.0.1/System.Private.CoreLib.dll
    cp "${vitro:?}" copy
    DOTNET_ROOT=$PWD/old capture ./copy hello.dll
    expect_refusal DOTNET_ROOT 'no .NET 11 framework'
    DOTNET_ROOT=$PWD/old capture ./copy hello.cs
    expect_refusal DOTNET_ROOT 'no .NET 11 SDK'
    rm copy
}

test_damaged_framework() {
    compile_hello
    mkdir -p root/shared/Microsoft.NETCore.App/11.0.1
    echo text >root/shared/Microsoft.NETCore.App/11.0.1/System.Private.CoreLib.dll
    DOTNET_ROOT=$PWD/root run hello.dll
    expect_refusal System.Private.CoreLib.dll
}

test_malformed_configuration() {
    compile_hello
    run_with_options '"framework": '
    expect_refusal hello.runtimeconfig.json 'not valid JSON' 'line 1'
    run_with_options '"framework": {"name": "Microsoft.NETCore.App", "version": "ten"}'
    expect_refusal hello.runtimeconfig.json version
}

test_malformed_manifest() {
    compile_hello
    echo '{"targets": ' >hello.deps.json
    run hello.dll
    expect_refusal hello.deps.json 'not valid JSON'
    for manifest in '{}' '[1]' '{"runtimeTarget": {"name": "a"}, "targets": {"a": 1}}'; do
        echo "$manifest" >hello.deps.json
        run hello.dll
        expect_refusal hello.deps.json runtimeTarget
    done
    echo '{"runtimeTarget": "a", "targets": {"a": {"b": 1, "c": {"runtime": [], "native": {"": 1},
        "resources": {"": {"locale": ""}}, "runtimeTargets": {"/": {"rid": 1}}}}}}' >hello.deps.json
    run hello.dll
    expect_output hello
}
