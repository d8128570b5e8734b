/* A program's life, from its path to its exit status. */
#include "host/run.h"

#include "base/text.h"
#include "corelib/internal_calls.h"
#include "corelib/native_library.h"
#include "host/application.h"
#include "host/component.h"
#include "host/unhandled.h"
#include "types/assembly.h"
#include "types/core.h"
#include "types/resolve.h"
#include "vitro.h"
#include "vm/compile.h"
#include "vm/exception.h"
#include "vm/invoke.h"
#include "vm/lookahead.h"
#include "vm/managed_thread.h"
#include "vm/observer.h"
#include "vm/shutdown.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Assembly *assembly;
    Method *main;
    const Signature *signature; /* Main's. */
} Launch;

static const InternalCall *find_internal_call(Method *method)
{
    const InternalCall *call = corelib_find_call(method);
    return call ? call : component_find_call(method);
}

const VmHost program_host = {
    .find_internal_call = find_internal_call,
    .find_native_function = native_library_find_function,
    .report_unhandled = unhandled_report,
    .exit_unhandled = unhandled_exit,
    .write_body = corelib_write_body,
    .loader = &corelib_loader,
};

/* ECMA-335 II.15.4.1.2. The compiler wraps an async Main in one of these forms. */
static bool is_valid_main(const Method *main, const Signature *signature)
{
    TypeList parameters = signature->parameters;
    const Type *result = signature->result;
    return method_is_static(main) && main->arguments.count == 0 && main->owner->arguments.count == 0 &&
           (result == core.void_type || result == core.int32 || result == core.uint32) &&
           (parameters.count == 0 || (parameters.count == 1 && parameters.items[0] == type_vector_of(core.string)));
}

static bool find_main(Launch *launch, Error *error)
{
    Token token = assembly_entry_point(launch->assembly);
    if (!token)
        error_set(error, ERROR_MISSING_METHOD, "'%s' is a library with no entry point; run a program that uses it",
                  launch->assembly->path);
    launch->main = token ? resolve_method(&(Scope){.assembly = launch->assembly}, token, error) : NULL;
    launch->signature = launch->main ? method_signature(launch->main, error) : NULL;
    if (!launch->signature)
        return false;
    return is_valid_main(launch->main, launch->signature) ||
           error_set(error, ERROR_INVALID_PROGRAM, "the entry point of '%s' does not have the form of a Main",
                     launch->assembly->path);
}

/* Tells Environment the command line, and gets Main's array from it. */
static bool make_arguments(const Launch *launch, const VitroProgram *program, Handle result, Error *error)
{
    int32_t count = program->argument_count;
    uint16_t **line = memory_allocate((1 + (size_t)count) * sizeof(uint16_t *)), **rest = line + 1;
    for (int i = 0; i <= count; i++) {
        const char *word = i == 0 ? launch->assembly->path : program->arguments[i - 1];
        line[i] = text_to_utf16(word, strlen(word), NULL);
    }
    bool succeeded = invoke(core_method("System.Environment", "InitializeCommandLineArgs", 3),
                            (void *[]){&line[0], &count, &rest}, result.slot, error);
    for (int i = 0; i <= count; i++)
        free(line[i]);
    free(line);
    return succeeded;
}

static _Noreturn void run_main(const Launch *launch, const VitroProgram *program)
{
    Error error = {0};
    compile_name_program(basename(launch->assembly->path));
    lookahead_start(launch->assembly, application_has_system_icu());
    observer_start(launch->main);
    Handle arguments = handle_new(NULL);
    if (!application_set_up(launch->assembly, &error) || !make_arguments(launch, program, arguments, &error) ||
        !application_run_startup_hooks(&error) || !module_initialize(launch->assembly, &error)) {
        unhandled_report(unhandled_unwrap(exception_from_error(&error)));
        unhandled_exit();
    }
    int32_t status = 0;
    invoke_outermost(launch->main, (void *[]){arguments.slot}, &status);
    if (launch->signature->result != core.void_type)
        shutdown_exit_code = status;
    managed_threads_wait_for_foreground();
    shutdown_exit();
}

static char *describe_failure(const Error *error)
{
    char *missing =
        error->kind == ERROR_FILE_NOT_FOUND && error->subject ? unhandled_describe_missing(error->subject) : NULL;
    return missing ? missing : text_printf("%s", error->message ? error->message : error_exception_name(error->kind));
}

char *vitro_run(const VitroProgram *program)
{
    if (vm_host)
        return text_printf("the runtime is already started in this process");
    Error error = {0};
    Launch launch = {.assembly = application_load(program->assembly, &error)};
    if (launch.assembly && find_main(&launch, &error) && vm_start(&program_host, &error))
        run_main(&launch, program);
    char *message = describe_failure(&error);
    error_clear(&error);
    return message;
}
