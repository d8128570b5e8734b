# shellcheck shell=bash disable=SC2154,SC2016
# NAME.runtimeconfig.json and NAME.deps.json. Each program must print the same on dotnet.

# configure VERSION [FRAMEWORK] [MORE OPTIONS]
configure() {
    echo "{\"runtimeOptions\": {\"framework\": {\"name\": \"Microsoft.${2:-NETCore}.App\", \"version\": \"$1\"}${3:+, $3}}}" \
        >app.runtimeconfig.json
}

# write_manifest ASSEMBLY JSON: the assembly depends on one package, which has these groups of files.
write_manifest() {
    echo '{"runtimeTarget": {"name": "net"},
        "targets": {"net": {"main/1.0.0": {"runtime": {"'"$(basename "$1")"'.dll": {}}}, "Package/1.0.0": {'"$2"'}}},
        "libraries": {"main/1.0.0": {"type": "project", "serviceable": false, "sha512": ""},
            "Package/1.0.0": {"type": "package", "serviceable": true, "sha512": "", "path": "package/1.0.0"}}}' \
        >"$1.deps.json"
}

expect_from_both() {
    DOTNET_ROLL_FORWARD=Major capture "$("$top/scripts/dotnet-path" root)/dotnet" app.dll "${@:2}"
    expect_output "$1"
    run app.dll "${@:2}"
    expect_output "$1"
}

# make_words FOLDER TEXT [CODE] makes FOLDER/Words.dll.
make_words() {
    mkdir -p "$1"
    compile "$1/Words" "${3:-} public class Words { public static string Text => \"$2\"; }" -target:library
}

# make_native FOLDER NUMBER makes FOLDER/libnumber.so.
make_native() {
    mkdir -p "$1"
    cc -shared -fPIC -x c -o "$1/libnumber.so" - <<<"int number(void) { return $2; }"
}

for_platform() {
    echo "\"runtimes/$1/$3\": {\"rid\": \"$1\", \"assetType\": \"$2\"}"
}

readonly native_class='public class Native {
    [System.Runtime.InteropServices.DllImport("number")] public static extern int number(); }'

test_earlier_frameworks() {
    compile app 'Console.WriteLine(Environment.Version.Major);'
    for version in 3.1.0 6.0.36 8.0.0 9.0.0 10.0.0; do
        configure $version
        expect_from_both 11
    done
}

test_second_framework() {
    compile app 'var type = Type.GetType("Microsoft.AspNetCore.Http.HostString, Microsoft.AspNetCore.Http.Abstractions");
        Console.WriteLine(type == null ? "none" : Activator.CreateInstance(type, ["a", 80]));'
    configure 11.0.0
    expect_from_both none
    configure 8.0.0 AspNetCore
    expect_from_both a:80
}

test_closest_platform() {
    make_words . portable
    make_words runtimes/unix/lib unix
    make_words runtimes/linux/lib linux
    make_native runtimes/linux-x64/native 64
    make_native runtimes/linux-musl-x64/native 1
    compile app "Console.WriteLine(Words.Text + Native.number()); $native_class" -reference:Words.dll
    configure 11.0.0
    local native
    native="$(for_platform linux-musl-x64 native native/libnumber.so), $(for_platform linux-x64 native native/libnumber.so)"
    write_manifest app '"runtime": {"lib/net8.0/Words.dll": {}}, "runtimeTargets": {'"$native"',
        '"$(for_platform win runtime lib/Words.dll)}"
    expect_from_both portable64
    write_manifest app '"runtime": {"lib/net8.0/Words.dll": {}}, "runtimeTargets": {'"$native"',
        '"$(for_platform unix runtime lib/Words.dll), $(for_platform linux runtime lib/Words.dll)}"
    expect_from_both linux64
}

test_only_what_is_listed() {
    make_words . beside
    compile app 'if (args.Length > 0) Use(); else Console.WriteLine(Type.GetType("Words, WORDS")?.Name ?? "none");
        static void Use() => Console.WriteLine(Words.Text);' -reference:Words.dll
    configure 11.0.0
    expect_from_both Words
    write_manifest app ''
    expect_from_both none
    run app.dll use
    expect_refusal Words app.deps.json
}

test_probing_paths() {
    make_words packages/package/1.0.0/lib/netstandard2.0 package
    compile app 'Console.WriteLine(Words.Text);' -reference:packages/package/1.0.0/lib/netstandard2.0/Words.dll
    write_manifest app '"runtime": {"lib/netstandard2.0/Words.dll": {}}'
    configure 3.1.0
    echo "{\"runtimeOptions\": {\"additionalProbingPaths\": [\"/absent\", \"$PWD/packages\"]}}" >app.runtimeconfig.dev.json
    expect_from_both package
    rm app.runtimeconfig.*
    NUGET_PACKAGES=$PWD/packages run app.dll
    expect_output package
}

test_higher_version_wins() {
    compile app 'Console.WriteLine(System.Reflection.Assembly.Load("System.Formats.Tar").GetName().Version);'
    configure 11.0.0
    for version in 10 12; do
        compile System.Formats.Tar "[assembly: System.Reflection.AssemblyVersion(\"$version.0.0.0\")]" -target:library
        write_manifest app '"runtime": {"lib/System.Formats.Tar.dll": {"assemblyVersion": "'$version'.0.0.0"}}'
        expect_from_both $((version > 11 ? version : 11)).0.0.0
    done
}

test_satellites() {
    mkdir de
    compile de/Words.resources '[assembly: System.Reflection.AssemblyCulture("de")]' -target:library
    make_words . neutral
    compile app 'Console.WriteLine(typeof(Words).Assembly.GetSatelliteAssembly(new("de")).FullName);' -reference:Words.dll
    configure 11.0.0
    local expected='Words.resources, Version=0.0.0.0, Culture=de, PublicKeyToken=null'
    expect_from_both "$expected"
    write_manifest app '"runtime": {"lib/Words.dll": {}}, "resources": {"lib/de/Words.resources.dll": {"locale": "de"}}'
    expect_from_both "$expected"
}

test_plug_in() {
    make_words plugin/runtimes/unix/lib unix
    make_native plugin/runtimes/linux-x64/native 7
    compile plugin/Plugin "$native_class public class Plugin { public override string ToString() => Words.Text + Native.number(); }" \
        -target:library -reference:plugin/runtimes/unix/lib/Words.dll
    write_manifest plugin/Plugin "\"runtimeTargets\": {$(for_platform unix runtime lib/Words.dll),
        $(for_platform linux-x64 native native/libnumber.so)}"
    compile app 'using System.Reflection; using System.Runtime.Loader;
        Console.WriteLine(new Context(new(args[0])).LoadFromAssemblyName(new("Plugin")).CreateInstance("Plugin"));
        try { new AssemblyDependencyResolver("/absent.dll"); } catch (InvalidOperationException) { Console.Write("refused"); }
        class Context(AssemblyDependencyResolver resolver) : AssemblyLoadContext {
            protected override Assembly Load(AssemblyName name) =>
                resolver.ResolveAssemblyToPath(name) is { } path ? LoadFromAssemblyPath(path) : null;
            protected override nint LoadUnmanagedDll(string name) =>
                LoadUnmanagedDllFromPath(resolver.ResolveUnmanagedDllToPath(name));
        }'
    configure 11.0.0
    expect_from_both $'unix7\nrefused' "$PWD/plugin/Plugin.dll"
}

test_startup_hook() {
    compile hook 'class StartupHook { public static void Initialize() => Console.Write("hook "); }' -target:library
    compile app 'Console.Write("main");'
    configure 11.0.0
    DOTNET_STARTUP_HOOKS=$PWD/hook.dll expect_from_both 'hook main'
}

test_host_properties() {
    compile app 'using System.Linq;
        foreach (var name in args) Console.WriteLine(string.Join(" ", ((string)AppContext.GetData(name) ?? "none").Split((char)58).Distinct().Order()));'
    configure 11.0.0 AspNetCore
    write_manifest app ''
    local names=(TRUSTED_PLATFORM_ASSEMBLIES APP_CONTEXT_DEPS_FILES FX_DEPS_FILE PLATFORM_RESOURCE_ROOTS)
    run app.dll "${names[@]}"
    expect_text stdout /app.dll /System.Runtime.dll /Microsoft.AspNetCore.dll
    expect_from_both "$(<stdout)" "${names[@]}"
}
