#include "embed/guest.h"

#include "base/check.h"
#include "base/text.h"
#include "corelib/internal_calls.h"
#include "corelib/support.h"
#include "embed/entrance.h"
#include "embed/exposed.h"
#include "embed/owner.h"
#include "vm/delegate.h"
#include "vm/invoke.h"
#include "vm/thread.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXCEPTION_HANDLING "System.Runtime.ExceptionServices.ExceptionHandling"

/* Unhandled exceptions */

static void (*_Atomic host_handler)(const VitroError *error);

void vitro_on_unhandled(void (*handler)(const VitroError *error))
{
    host_handler = handler;
}

static void tell_host(Handle exception)
{
    exception_announce_unhandled(exception);
    VitroError *error = error_of_exception(exception);
    void (*handler)(const VitroError *) = host_handler;
    thread_turn_native();
    if (handler)
        handler(error);
    else
        (void)fprintf(stderr, "Unhandled exception. %s\n", error->details);
    vitro_error_free(error);
    thread_turn_running();
}

static void report_unhandled(Object *exception)
{
    Object **scope = handle_top;
    tell_host(handle_new(exception));
    handle_top = scope;
}

static void carry_on(void)
{
}

static bool is_handled_by_program(Handle exception)
{
    Error error = {0};
    Object *const *slot = core_static_slot(core_field(EXCEPTION_HANDLING, "s_handler"), &error);
    Handle handler = handle_new(slot ? *slot : NULL);
    bool is_handled = false;
    if (handle_get(handler))
        invoke(delegate_invoke_method(((Object *)handle_get(handler))->type), (void *[]){handler.slot, exception.slot},
               &is_handled, &error);
    error_clear(&error);
    return is_handled;
}

/* CoreLib asks this in a filter around each thread, work item and finalizer. A yes lets the pool and the finalizer
 * thread go on to their next. */
static bool handle_globally(Object *exception)
{
    Handle held = handle_new(exception);
    if (!is_handled_by_program(held))
        tell_host(held);
    return true;
}

/* Requests to end the process */

static void refuse_exit(int32_t code)
{
    error_set(thread_error(), ERROR_INVALID_OPERATION, "Environment.Exit(%d) was called in an embedded runtime.", code);
}

/* CoreLib fails fast where it cannot load ICU. Making an exception instead looks up its culture, which would call ICU.
 * Describing that exception then fails, so the reason is printed. */
static void do_without_missing_icu(const char *reason)
{
    const Field *field = core_field("System.Globalization.GlobalizationMode+Settings", "<Invariant>k__BackingField");
    if (!class_is_initializing(field->owner))
        return;
    *(bool *)core_static_slot(field, thread_error()) = true;
    vitro_complain(reason);
}

/* Debug.Assert and its kin give a `source`, such as "Assertion failed.". */
static void refuse_to_fail_fast(void *mark, const uint16_t *message, Handle exception, const uint16_t *source)
{
    (void)mark;
    (void)exception;
    char *why = text_from_terminated_utf16(source), *text = text_from_terminated_utf16(message);
    do_without_missing_icu(text);
    error_set(thread_error(), ERROR_INVALID_OPERATION, "%s %s",
              why ? why : "Environment.FailFast was called in an embedded runtime.", text ? text : "");
    free(why);
    free(text);
}

/* The host */

static Method *global_filter;

static const InternalCall *find_internal_call(Method *method)
{
    static const InternalCall filter = RUNTIME_CALL("IsHandledByGlobalHandler", handle_globally);
    static const InternalCall refusals[] = {
        RUNTIME_CALL("Environment_Exit", refuse_exit),
        RUNTIME_CALL("Environment_FailFast", refuse_to_fail_fast),
    };
    const InternalCall *call = method == global_filter ? &filter : owner_host.find_internal_call(method);
    for (size_t index = 0; call && index < COUNT_OF(refusals); index++) {
        if (strcmp(call->name, refusals[index].name) == 0)
            return &refusals[index];
    }
    return call;
}

static void *find_native_function(Method *pinvoke, Error *error)
{
    const char *name = exposed_name(pinvoke);
    if (!name)
        return owner_host.find_native_function(pinvoke, error);
    void *function = exposed_find(name);
    if (!function)
        error_set(error, ERROR_ENTRY_POINT_NOT_FOUND, "The host has not called vitro_expose for '%s'.", name);
    return function;
}

/* CoreLib's filter asks a handler that a program may set only once. Setting it here would take that from the program,
 * so the filter itself becomes an internal call. */
static void take_over_global_filter(void)
{
    global_filter = core_method(EXCEPTION_HANDLING, "IsHandledByGlobalHandler", 1);
    global_filter->rva = 0;
    global_filter->implementation |= METHOD_IMPLEMENTATION_INTERNAL_CALL;
}

const VmHost *guest_host(void)
{
    static VmHost host;
    take_over_global_filter();
    host = owner_host;
    host.is_guest = true;
    host.find_internal_call = find_internal_call;
    host.find_native_function = find_native_function;
    host.report_unhandled = report_unhandled;
    host.exit_unhandled = carry_on;
    return &host;
}
