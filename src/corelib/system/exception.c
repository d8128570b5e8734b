/* corelib/system/exception.c: the native methods of System.Exception. */
#include "vm/exception.h"
#include "corelib/internal_calls.h"
#include "corelib/reflection/rules.h"
#include "ir/async.h"
#include "types/core.h"
#include "vm/thread.h"
#include "vm/trace.h"
#include "vm/unwind.h"

static void keep_trace_on_next_throw(void)
{
    current_thread.keeps_trace = true;
}

static Object **trace_slot(Handle exception)
{
    return CORE_FIELD(Object *, handle_get(exception), "System.Exception", "_stackTrace");
}

/* A trace never changes once stored, so it is its own snapshot. */
static void get_frozen_trace(Handle exception, Handle result)
{
    handle_set(result, *trace_slot(exception));
}

/* The exception is passing through a method that is suspended there. */
static void add_await_to_trace(const AwaitPlace *place, Handle exception)
{
    Trace trace = {0};
    trace_read(*trace_slot(exception), &trace);
    VECTOR_PUSH(&trace, (TraceFrame){place->method, place->offset, false});
    Object *stored = trace_store(&trace);
    VECTOR_FREE(&trace);
    if (stored)
        gc_write(trace_slot(exception), stored);
}

static void get_throwing_method(Handle stack_trace, Handle result)
{
    Trace trace = {0};
    trace_read(handle_get(stack_trace), &trace);
    Method *method = trace.count > 0 ? method_typical_definition(trace.items[0].method, thread_error()) : NULL;
    VECTOR_FREE(&trace);
    if (method)
        handle_set(result, method_stub_new(method, thread_error()));
}

/* `kind` is an Exception.ExceptionMessageKind, which counts from 1. */
static void get_message(int32_t kind, Handle result)
{
    static const char *const messages[] = {
        "Thread was being aborted.",
        "Thread was interrupted from a waiting state.",
        "Insufficient memory to continue the execution of the program.",
    };
    return_string(result, messages[kind - 1]);
}

static void await_first_chances(void)
{
    exception_is_awaited = true;
}

const InternalCall exception_calls[] = {
    LEAF_CALL("AppContext_SetFirstChanceExceptionHandler", await_first_chances),
    LEAF_CALL("System.Exception::GetExceptionCount", unwind_thrown_count),
    /* No exception object is shared between throws. */
    EMPTY_CALL("System.Exception::IsImmutableAgileException"),
    LEAF_CALL("System.Exception::PrepareForForeignExceptionRaise", keep_trace_on_next_throw),
    RUNTIME_CALL("ExceptionNative_GetFrozenStackTrace", get_frozen_trace),
    RUNTIME_CALL("ExceptionNative_GetMethodFromStackTrace", get_throwing_method),
    RUNTIME_CALL("ExceptionNative_GetMessageFromNativeResources", get_message),
    RUNTIME_CALL("AsyncHelpers_AddContinuationToExInternal", add_await_to_trace),
    END_OF_CALLS,
};
