/* Hosts Calls.dll in vitro, or in CoreCLR through the libhostfxr.so that is named, and prints what each step costs. */
#include "vitro.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { CALL_COUNT = 20 * 1000 * 1000, ROUNDS = 3 };

typedef int32_t Next(int32_t number);

static Next *next_in_managed;
static int32_t (*call_c)(Next *next, int32_t count);
static VitroMethod *checked_next;

static double nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return ((double)now.tv_sec * 1e9) + (double)now.tv_nsec;
}

static void require(bool has_succeeded, const char *step)
{
    if (!has_succeeded) {
        (void)fprintf(stderr, "%s failed\n", step);
        exit(1);
    }
}

static void start_vitro(const char *path)
{
    VitroAssembly *assembly;
    VitroType *type;
    VitroMethod *next, *caller;
    require(!vitro_start(path, &assembly) && !vitro_find_type(assembly, "Calls", &type) &&
                !vitro_find_method(type, "Next", &checked_next) && !vitro_find_method(type, "NextForC", &next) &&
                !vitro_find_method(type, "CallC", &caller) &&
                !vitro_function(next, (VitroFunction *)&next_in_managed) &&
                !vitro_function(caller, (VitroFunction *)&call_c),
            "starting vitro");
}

static void start_coreclr(const char *path, const char *configuration, const char *hostfxr)
{
    enum { LOAD_ASSEMBLY_AND_GET_FUNCTION_POINTER = 5 };
    const char *unmanaged_callers_only = (const char *)-1;
    void *library = dlopen(hostfxr, RTLD_LAZY), *context;
    require(library, "loading hostfxr");
    int (*initialize)(const char *, void *, void **) = dlsym(library, "hostfxr_initialize_for_runtime_config");
    int (*get_delegate)(void *, int, void *) = dlsym(library, "hostfxr_get_runtime_delegate");
    int (*find)(const char *, const char *, const char *, const char *, void *, void *);
    require(!initialize(configuration, NULL, &context) &&
                !get_delegate(context, LOAD_ASSEMBLY_AND_GET_FUNCTION_POINTER, (void *)&find) &&
                !find(path, "Calls, Calls", "NextForC", unmanaged_callers_only, NULL, (void *)&next_in_managed) &&
                !find(path, "Calls, Calls", "CallC", unmanaged_callers_only, NULL, (void *)&call_c),
            "starting CoreCLR");
}

static int32_t next_in_c(int32_t number)
{
    return number + 1;
}

static void call_managed(void)
{
    for (int32_t number = 0; number < CALL_COUNT;)
        number = next_in_managed(number);
}

static void call_from_managed(void)
{
    call_c(next_in_c, CALL_COUNT);
}

static void call_checked(void)
{
    for (VitroValue number = {VITRO_INTEGER, .integer = 0}, result; number.integer < CALL_COUNT; number = result)
        require(!vitro_call(checked_next, &number, 1, &result), "vitro_call");
}

/* The last round is measured, by when the code is optimised. */
static void measure(const char *name, void (*loop)(void))
{
    double start = 0;
    for (int round = 0; round < ROUNDS; round++) {
        start = nanoseconds();
        loop();
    }
    printf("%s %.1f\n", name, (nanoseconds() - start) / CALL_COUNT);
}

/* host start|calls ASSEMBLY [CONFIGURATION HOSTFXR] */
int main(int count, char **arguments)
{
    double start = nanoseconds();
    if (count > 4)
        start_coreclr(arguments[2], arguments[3], arguments[4]);
    else
        start_vitro(arguments[2]);
    require(next_in_managed(1) == 2, "the first call");
    if (*arguments[1] == 's')
        return printf("start-and-first-call-ms %.1f\n", (nanoseconds() - start) / 1e6) < 0;
    measure("c-to-managed-ns", call_managed);
    measure("managed-to-c-ns", call_from_managed);
    if (checked_next)
        measure("vitro_call-ns", call_checked);
}
