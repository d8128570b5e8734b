# shellcheck shell=bash disable=SC2154 # support.sh sets the variables.
# libvitro, as the folder of $vitro has it. HOST_CC compiles its hosts.

# build_host SOURCE [OPTION...]
build_host() {
    ${HOST_CC:-cc} -O1 -I"$top/include" "$1" -o host -L"${vitro%/*}" -Wl,-rpath,"${vitro%/*}" "${@:2}"
}

compile_library() {
    "$top/scripts/csc" -shared -keepalive:20 -target:library -unsafe -out:"$(basename "$1" .cs).dll" "$1"
}

test_whole_interface() {
    compile_library "$top/tests/embedding/Guest.cs"
    compile program 'return int.Parse(args[0]);'
    build_host "$top/tests/embedding/host.c" -lvitro -lcmocka
    CMOCKA_TEST_ABORT=1 capture ./host
    expect_output passed
}

test_whole_program_with_an_exposed_function() {
    compile program '[System.Runtime.InteropServices.DllImport("__Internal")] static extern int ask(int number);
new System.Threading.Thread(() => { System.Threading.Thread.Sleep(20); Console.WriteLine("foreground"); }).Start();
return ask(int.Parse(args[0]));
public static class Sums { public static int Twice(int number) => 2 * number; }'
    cat >owner.c <<'END'
#include "vitro.h"
static VitroAssembly *program;
static int ask(int number)
{
    VitroType *type;
    VitroMethod *method;
    VitroValue value = {VITRO_INTEGER, .integer = number}, result;
    return vitro_find_type(program, "Sums", &type) || vitro_find_method(type, "Twice", &method) ||
           vitro_call(method, &value, 1, &result) ? -1 : (int)result.integer;
}
int main(int count, char **arguments)
{
    return vitro_set_option("code-cache", "on") || vitro_expose("ask", (VitroFunction)ask) ||
           vitro_start_program("program.dll", &program) || vitro_call_main(program, arguments + 1, count - 1, NULL) ||
           vitro_exit();
}
END
    build_host owner.c -lvitro
    capture ./host 21
    expect_status 42
    expect_stdout foreground
    capture ./host x
    expect_status 134
    expect_text stderr 'Unhandled exception. System.FormatException'
    run program.dll 21
    expect_text stderr DllNotFoundException
}

# Such a program lies at the low addresses that the runtime wants too.
test_example_at_a_fixed_address() {
    compile_library "$top/examples/embedding/Shop.cs"
    build_host "$top/examples/embedding/host.c" -lvitro -no-pie
    capture ./host Shop.dll
    expect_output $'refused: System.ArgumentOutOfRangeException\nAda owes 12'
}

test_host_outlives_missing_icu() {
    compile_library "$top/examples/embedding/Shop.cs"
    build_host "$top/examples/embedding/host.c" -lvitro
    DOTNET_SYSTEM_GLOBALIZATION_APPLOCALICU=1.2 capture ./host Shop.dll
    expect_status 1
    expect_text stderr 'Failed to load app-local ICU' TypeInitializationException
}

test_loaded_late_by_a_plug_in() {
    compile_library "$top/examples/embedding/Shop.cs"
    build_host "$top/examples/embedding/host.c" -lvitro -shared -fPIC -Dmain=plug_in_main
    mv host plug-in.so
    cat >loader.c <<'END'
#include <dlfcn.h>
int main(int count, char **arguments)
{
    return ((int (*)(int, char **))dlsym(dlopen("./plug-in.so", RTLD_NOW), "plug_in_main"))(count, arguments);
}
END
    build_host loader.c
    capture ./host Shop.dll
    expect_output $'refused: System.ArgumentOutOfRangeException\nAda owes 12'
}

test_exports_the_header_and_nothing_else() {
    nm --dynamic --defined-only --format just-symbols "${vitro%/*}/libvitro.so" | sort >exported
    sed -n 's/^[a-zA-Z].*[ *]\(vitro_[a-z_]*\)(.*/\1/p' "$top/include/vitro.h" | sort | diff - exported
    grep -q vitro_call exported
}
