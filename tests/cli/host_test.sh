# shellcheck shell=bash disable=SC2154,SC2016
# What a program gets from its process, and what it gives back.

test_arguments() {
    compile app 'Console.WriteLine(string.Join("|", Environment.GetCommandLineArgs()) + " " + args.Length);'
    run run --verify-heap app.dll --help -- '' 'a b' --tier '日本😀'
    expect_output "$(pwd -P)/app.dll|--help|--||a b|--tier|日本😀 6"
    run app.dll run
    expect_output "$(pwd -P)/app.dll|run 1"
}

test_stdin() {
    echo 'while (Console.ReadLine() is { } line) Console.WriteLine(line.ToUpperInvariant());' >shout.cs
    for _ in compiled cached; do
        run shout.cs <<<$'one\nzwölf'
        expect_output $'ONE\nZWÖLF'
    done
}

test_closed_stdout() {
    compile app 'for (int i = 0; i < 100000; i++) Console.WriteLine(i); return 7;'
    capture bash -o pipefail -c '"$0" app.dll | head -n 1' "$vitro"
    expect_status 7
    expect_stdout 0
}

expect_main_gives() {
    compile app "using System.Threading.Tasks; class Program { static $2 }"
    run app.dll a b c
    expect_status "$1"
}

test_forms_of_main() {
    expect_main_gives 0 'void Main() { }'
    expect_main_gives 3 'void Main(string[] args) => Environment.ExitCode = args.Length;'
    expect_main_gives 0 'int Main() { Environment.ExitCode = 5; return 0; }'
    expect_main_gives 253 'int Main(string[] args) => -args.Length;'
    expect_main_gives 6 'async Task Main() { await Task.Yield(); Environment.ExitCode = 6; }'
    expect_main_gives 3 'async Task<int> Main(string[] args) { await Task.Delay(1); return args.Length; }'
    expect_main_gives 9 'void Main() { Environment.Exit(9); }'
}

test_order_of_initialisers() {
    compile Library 'public class Library {
        [System.Runtime.CompilerServices.ModuleInitializer] internal static void Start() => Console.Write("library ");
        public static void Use() => Console.Write("use");
    }' -target:library
    compile app 'class Program {
        static Program() => Console.Write("class ");
        static void Main() { Console.Write("main "); Later(); }
        static void Later() => Library.Use();
    }
    class Module {
        [System.Runtime.CompilerServices.ModuleInitializer] internal static void Start() => Console.Write("module ");
    }' -reference:Library.dll
    run --tier baseline app.dll
    expect_output 'module class main library use'
}

test_unhandled_exception() {
    compile app 'class Program { static void Main() => throw new InvalidOperationException("zwölf"); }'
    run app.dll
    expect_status 134
    [[ $(<stderr) == "Unhandled exception. System.InvalidOperationException: zwölf
   at Program.Main() in $(pwd -P)/app.cs:line 2" ]] || fail "not CoreCLR's text"
}

test_unhandled_exception_that_cannot_be_printed() {
    compile app 'throw new Odd(); class Odd : Exception { public override string ToString() => throw new(); }'
    run app.dll
    expect_status 134
    expect_text stderr 'Exception.ToString() failed'
}

test_unhandled_exception_in_a_module_initialiser() {
    compile app 'Console.Write("main"); class Module {
        [System.Runtime.CompilerServices.ModuleInitializer] internal static void Start() => throw new("early");
    }'
    run app.dll
    expect_status 134
    expect_stdout ''
    expect_text stderr 'Unhandled exception. System.Exception: early'
}

test_properties() {
    compile app 'Console.WriteLine(AppContext.BaseDirectory);
        foreach (var name in new[] { "Text", "Switch", "Number" }) Console.WriteLine((string)AppContext.GetData(name));
        Console.WriteLine(System.Runtime.CompilerServices.RuntimeFeature.IsDynamicCodeSupported);'
    printf '\xEF\xBB\xBF{"runtimeOptions": {"configProperties": {\r\n"Text": "é", "Switch": true, "Number": 12, %s}}}' \
        '"System.Runtime.CompilerServices.RuntimeFeature.IsDynamicCodeSupported": false' >app.runtimeconfig.json
    run app.dll
    expect_output "$(pwd -P)/"$'\né\ntrue\n12\nFalse'
}

test_cultures() {
    unset LC_ALL
    compile app 'Console.WriteLine(1234.5.ToString("N1"));'
    LANG=de_DE.UTF-8 run app.dll
    expect_output 1.234,5
    echo '{"runtimeOptions": {"configProperties": {"System.Globalization.Invariant": true}}}' >app.runtimeconfig.json
    LANG=de_DE.UTF-8 run app.dll
    expect_output 1,234.5
}

# Makes root/, an installation whose newest usable framework is 11.0.10.
make_installation() {
    local versions=root/shared/Microsoft.NETCore.App version
    mkdir -p $versions/{11.0.9,11.0.10,11.0.10-rc.1,11.0.11,12.0.0}
    for version in 11.0.9 11.0.10 11.0.10-rc.1 12.0.0; do
        ln -s "$("$top/scripts/dotnet-path" framework)"/* $versions/$version
    done
    printf '#!/bin/sh\nexit 1\n' >root/dotnet
    chmod +x root/dotnet
}

test_choice_of_framework() {
    compile app 'Console.WriteLine(typeof(object).Assembly.Location);'
    make_installation
    local expected
    expected=$(pwd -P)/root/shared/Microsoft.NETCore.App/11.0.10/System.Private.CoreLib.dll
    DOTNET_ROOT=root run app.dll
    expect_output "$expected"
    mkdir bin
    ln -s ../root/dotnet bin/dotnet
    DOTNET_ROOT='' PATH=/absent:$PWD/bin:$PATH run app.dll
    expect_output "$expected"
}

test_coreclr_is_never_loaded() {
    compile app 'Console.Write(System.IO.File.ReadAllText("/proc/self/maps"));'
    run app.dll
    expect_text stdout libSystem.Native.so
    for library in libcoreclr libclrjit libhostfxr libhostpolicy; do
        expect_no_text stdout $library
    done
}
