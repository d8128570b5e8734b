# shellcheck shell=bash disable=SC2154
# Vitro on the class library of .NET 11.0.0. Every other test runs on the newest that is installed.

use_first_release() {
    local folder=root/shared/Microsoft.NETCore.App/11.0.0
    mkdir -p $folder
    ln -s "$packages"/microsoft.netcore.app.runtime.linux-x64/11.0.0/runtimes/linux-x64/{lib/net11.0,native}/* $folder
    export DOTNET_ROOT=$PWD/root
}

test_programs() {
    local sources source base
    mapfile -t sources < <(cd "$top" && printf '%s\n' tests/programs/*/*.cs)
    "$top/scripts/compile-programs" "${sources[@]}"
    compile version 'Console.WriteLine(Environment.Version);'
    use_first_release
    run version.dll
    expect_output 11.0.0
    for source in "${sources[@]}"; do
        base=${source%.cs}
        # That release compares a Vector2 or Vector3 by its undefined lanes too, and so fails this on dotnet.
        [[ $base != */vectors/every_method ]] || continue
        run "$top/build/$base.dll"
        cmp stdout "$top/$base.out" || fail "$base prints something else"
        expect_status "$(cat "$top/$base.exit" 2>/dev/null || echo 0)"
    done
}

test_libraries() {
    use_first_release
    for library in newtonsoft sqlite; do
        compare "$(built libraries)" $library
    done
}
