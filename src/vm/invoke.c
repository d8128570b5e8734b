#include "vm/invoke.h"

#include "base/check.h"
#include "gc/handle.h"
#include "ir/stubs.h"
#include "vm/compile.h"
#include "vm/exception.h"
#include "vm/frames.h"
#include "vm/machine.h"
#include "vm/method_state.h"
#include "vm/unwind.h"

static Code invoker_of(Method *method, Error *error)
{
    MethodState *state = state_of(method);
    if (!state->invoker && method_signature(method, error))
        state->invoker = stub_for(STUB_INVOKE, method);
    return state->invoker ? compile_baseline(state->invoker, error) : NULL;
}

/* The stub is compiled here, since nothing may move between now and its reading of the arguments. */
static bool call(Method *method, void *const *arguments, void *result, bool is_outermost, Error *error)
{
    Code code = invoker_of(method, error);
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

bool invoke_catching(Method *method, void *const *arguments, void *result, Error *error)
{
    enum { MOST_ARGUMENTS = 8 };
    const Signature *signature = method_signature(method, error);
    if (!signature)
        return false;
    uint32_t given = signature->parameters.count - 1;
    CHECK(given < MOST_ARGUMENTS, "a way into CoreLib has too many parameters");
    Handle caught = handle_new(NULL);
    void *all[MOST_ARGUMENTS];
    for (uint32_t index = 0; index < given; index++)
        all[index] = arguments[index];
    all[given] = &caught.slot;
    if (!invoke(method, all, result, error))
        return false;
    if (!handle_get(caught))
        return true;
    current_thread.exception = handle_get(caught);
    return error_set_default(error, ERROR_THROWN);
}

void invoke_outermost(Method *method, void *const *arguments, void *result)
{
    Error error = {0};
    if (call(method, arguments, result, true, &error))
        return;
    if (error.kind == ERROR_THROWN) { /* The unwinder has reported it. */
        current_thread.exception = NULL;
        return;
    }
    vm_host->report_unhandled(exception_from_error(&error));
    vm_host->exit_unhandled();
}

/* Beneath a leaf call, the innermost record is an Entry. */
bool invoke_is_possible(void)
{
    const Thread *thread = &current_thread;
    return thread->is_attached && thread->mode == THREAD_RUNNING && !thread->has_stopped_world && thread->transition &&
           (uintptr_t)thread->transition < (uintptr_t)thread->entry;
}

__attribute__((noinline)) static void run_pinned(void (*job)(void *context), void *context)
{
    PinnedFrames pinned = {current_thread.pinned, current_thread.transition};
    Object **scope = handle_top;
    current_thread.pinned = &pinned;
    job(context);
    current_thread.pinned = pinned.previous;
    handle_top = scope;
}

__attribute__((noinline)) void invoke_pinning_callers(void (*job)(void *context), void *context)
{
    __builtin_unwind_init(); /* Saves the callers' registers in this frame. */
    run_pinned(job, context);
    __asm__ volatile(""); /* A tail call would restore them first. */
}
