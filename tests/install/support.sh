# shellcheck shell=bash disable=SC2034,SC2154
# These tests are written like those of tests/cli. Each installs vitro one way, and uses it as a user would.
# shellcheck source=/dev/null
source "$(dirname "${BASH_SOURCE[0]}")/../cli/support.sh"

DOTNET_ROOT=$("$top/scripts/dotnet-path" root)
export DOTNET_ROOT

# use_commands PREFIX
use_commands() {
    vitro=$1/bin/vitro
    printf 'object boxed = 42;\nConsole.WriteLine(boxed);\n' >'my app.cs'
    run 'my app.cs'
    expect_output 42
    run show -o page.html 'my app.cs'
    expect_status 0
    expect_text page.html 'object boxed = 42;'
    run profile 'my app.cs'
    expect_status 0
    cat stdout stderr >report
    expect_text report 'my app.cs:1'
    run --info
    expect_status 0
    expect_text stdout "$DOTNET_ROOT/shared/Microsoft.NETCore.App/11.0." libLLVM
}

# use_library PREFIX builds the installed example, with pkg-config and with CMake.
use_library() {
    local printed=$'refused: System.ArgumentOutOfRangeException\nAda owes 12' flags
    cp -r "$1/share/doc/vitro/examples/embedding" example
    "$top/scripts/csc" -shared -keepalive:20 -target:library -out:Shop.dll example/Shop.cs
    read -ra flags < <(PKG_CONFIG_PATH=$1/lib/pkgconfig pkg-config --cflags --libs vitro)
    cc -Wall -Wextra -Werror example/host.c "${flags[@]}" -o host
    capture ./host Shop.dll
    expect_output "$printed"
    cmake -S example -B example/build -G Ninja -DCMAKE_PREFIX_PATH="$1" >/dev/null
    cmake --build example/build >/dev/null
    capture example/build/host Shop.dll
    expect_output "$printed"
}

unpack_tarball() {
    mkdir moved
    tar -xf "$top"/build/packages/vitro-*.tar.gz --strip-components 1 -C moved
}
