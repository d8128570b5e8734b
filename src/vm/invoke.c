#include "vm/invoke.h"

#include "ir/stubs.h"
#include "vm/compile.h"
#include "vm/exception.h"
#include "vm/machine.h"
#include "vm/unwind.h"

/* The stub is compiled here, since nothing may move between now and its reading of the arguments. */
static bool call(Method *method, void *const *arguments, void *result, bool is_outermost, Error *error)
{
    Code code = method_signature(method, error) ? compile_baseline(stub_for(STUB_INVOKE, method), error) : NULL;
    if (!code)
        return false;
    /* Managed code would throw a pending error at its first runtime call. */
    Error pending = *thread_error();
    *thread_error() = (Error){0};
    int64_t outcome = unwind_enter(code, arguments, result, NULL, is_outermost);
    *thread_error() = pending;
    return outcome != MACHINE_LEFT || error_set_default(error, ERROR_THROWN);
}

bool invoke(Method *method, void *const *arguments, void *result, Error *error)
{
    return call(method, arguments, result, false, error);
}

void invoke_outermost(Method *method, void *const *arguments, void *result)
{
    Error error = {0};
    if (call(method, arguments, result, true, &error))
        return;
    vm_host->report_unhandled(exception_from_error(&error));
    vm_host->exit_unhandled();
}
