#include "embed/owner.h"

#include "base/text.h"
#include "corelib/internal_calls.h"
#include "corelib/interop/native_library.h"
#include "corelib/loading/binder.h"
#include "corelib/support.h"
#include "embed/exposed.h"
#include "host/application.h"
#include "host/component.h"
#include "types/core.h"
#include "vitro.h"
#include "vm/observer.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Whether what this thread reported was a missing assembly. */
static __thread bool is_refused;

static const char *find_reference(const Assembly *assembly, const char *wanted)
{
    TokenRange references = image_rows(assembly->image, TABLE_ASSEMBLY_REF);
    for (Token token = references.first; token < references.end; token++) {
        const char *name = image_string(assembly->image, token, ASSEMBLY_REF_NAME);
        size_t length = strlen(name);
        if (strncmp(wanted, name, length) == 0 && (wanted[length] == '\0' || wanted[length] == ','))
            return name;
    }
    return NULL;
}

/* NULL unless a loaded assembly of the program refers to the assembly of this simple or full name. */
static char *describe_missing(const char *assembly_name)
{
    for (const Assembly *assembly = assembly_next(NULL); assembly; assembly = assembly_next(assembly)) {
        const char *name = assembly->is_framework ? NULL : find_reference(assembly, assembly_name);
        if (name && application_manifest())
            return text_printf("'%s' needs the assembly %s, which is missing or is not listed in '%s'; build or "
                               "publish the program again",
                               assembly->path, name, application_manifest());
        if (name)
            return text_printf("'%s' needs the assembly %s, which is missing; put %s.dll beside the program",
                               assembly->path, name, name);
    }
    return NULL;
}

void owner_explain(Error *error)
{
    char *message = error->kind == ERROR_FILE_NOT_FOUND && error->subject ? describe_missing(error->subject) : NULL;
    if (message) {
        free(error->message);
        error->message = message;
    }
}

/* What a TypeInitializationException wraps, however deeply. Any other exception is itself. */
static Object *unwrap(Object *exception)
{
    while (exception->type == core_type("System.TypeInitializationException")) {
        Object *inner = *CORE_FIELD(Object *, exception, "System.Exception", "_innerException");
        if (!inner)
            break;
        exception = inner;
    }
    return exception;
}

static char *describe_if_missing_assembly(Object *exception)
{
    static const char not_found[] = "System.IO.FileNotFoundException";
    exception = unwrap(exception);
    if (exception->type != core_type(not_found))
        return NULL;
    char *file = string_to_utf8(*CORE_FIELD(String *, exception, not_found, "<FileName>k__BackingField"));
    /* The loader gives a full name, which tells its exception from that of a data file named like a library. */
    char *message = file && strstr(file, ", Version=") ? describe_missing(file) : NULL;
    free(file);
    return message;
}

static void print_exception(Handle exception)
{
    char *text;
    if (exception_ask(exception, core_method("System.Object", "ToString", 0), &text))
        fprintf(stderr, "Unhandled exception. %s\n", text ? text : "");
    else
        fputs("\n   Cannot print exception string because Exception.ToString() failed.\n", stderr);
    free(text);
}

static void report_unhandled(Object *exception)
{
    Object **scope = handle_top;
    Handle held = handle_new(exception);
    exception_announce_unhandled(held);

    char *missing = describe_if_missing_assembly(handle_get(held));
    is_refused = missing;
    if (missing)
        vitro_complain(missing);
    else
        print_exception(held);
    free(missing);
    handle_top = scope;
}

static _Noreturn void exit_unhandled(void)
{
    observer_end(ENDING_UNHANDLED, is_refused ? VITRO_EXIT_REFUSED : SIGABRT);
    if (is_refused)
        _exit(VITRO_EXIT_REFUSED);
    /* This is no fault of vitro's, so its crash handler stays silent. */
    signal(SIGABRT, SIG_DFL);
    abort();
}

void owner_fail(Error *error)
{
    report_unhandled(unwrap(exception_from_error(error)));
    exit_unhandled();
}

static const InternalCall *find_internal_call(Method *method)
{
    const InternalCall *call = corelib_find_call(method);
    return call ? call : component_find_call(method);
}

/* What the host has not exposed fails as on CoreCLR, where "__Internal" is a library like any other. */
static void *find_native_function(Method *pinvoke, Error *error)
{
    const char *name = exposed_name(pinvoke);
    void *function = name ? exposed_find(name) : NULL;
    return function ? function : native_library_find_function(pinvoke, error);
}

const VmHost owner_host = {
    .find_internal_call = find_internal_call,
    .find_native_function = find_native_function,
    .report_unhandled = report_unhandled,
    .exit_unhandled = exit_unhandled,
    .write_body = corelib_write_body,
    .loader = &binder_host,
};
