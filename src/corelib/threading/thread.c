/* corelib/threading/thread.c: System.Threading.Thread and Interlocked. */
#include "vm/thread.h"
#include "base/text.h"
#include "corelib/internal_calls.h"
#include "corelib/support.h"
#include "types/core.h"
#include "vm/managed_thread.h"
#include "vm/processor.h"

#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

enum { PRIORITY_LOWEST = 0, PRIORITY_HIGHEST = 4 };

static void get_current_thread(Handle result)
{
    handle_set(result, managed_thread_current_object(thread_error()));
}

static void initialize(Handle object)
{
    managed_thread_bind(handle_get(object), thread_error());
}

/* The name has already come through inform_name_change(). */
static Bool32 start(ManagedThread *thread, int32_t stack_size)
{
    return managed_thread_start(thread, (size_t)stack_size, thread_error());
}

static void begin_waiting(ManagedThread *thread)
{
    managed_thread_set_waiting(thread, true);
}

static void end_waiting(ManagedThread *thread)
{
    managed_thread_set_waiting(thread, false);
}

static Bool32 is_background(const ManagedThread *thread)
{
    return (managed_thread_state(thread) & STATE_BACKGROUND) != 0;
}

static void set_background(ManagedThread *thread, Bool32 value)
{
    managed_thread_set_background(thread, value);
}

/* Linux's ordinary scheduling policy has one priority, so the value is only remembered. */
static void set_priority(Handle object, int32_t priority)
{
    if (*CORE_FIELD(bool, handle_get(object), "System.Threading.Thread", "_isDead"))
        error_set(thread_error(), ERROR_THREAD_STATE, "Thread is dead; priority cannot be accessed.");
    else if (priority < PRIORITY_LOWEST || priority > PRIORITY_HIGHEST)
        error_set(thread_error(), ERROR_ARGUMENT_OUT_OF_RANGE, "Value of flags is invalid.");
    else
        *CORE_FIELD(int32_t, handle_get(object), "System.Threading.Thread", "_priority") = priority;
}

static void inform_name_change(ManagedThread *thread, const uint16_t *units, int32_t length)
{
    if (!units)
        return;
    char *name = text_from_utf16(units, (size_t)length);
    managed_thread_set_name(thread, name);
    free(name);
}

static uint64_t system_thread_id(void)
{
    return (uint64_t)gettid();
}

static Bool32 yield(void)
{
    return sched_yield() == 0;
}

/* CoreLib counts in turns of about 37 ns, which is what a pause takes on today's processors. */
static void spin_wait(int32_t turns)
{
    for (int32_t turn = 0; turn < turns; turn++)
        processor_relax();
}

/* CoreCLR's limit for one round of spinning, 272 ns, in those turns. */
static int32_t most_turns_per_round(void)
{
    return 7;
}

/* Each running thread publishes its stores when it stops, and each native one did so when it turned native. All pass a
 * full fence before they run again. */
static void process_wide_barrier(void)
{
    threads_stop_world();
    threads_resume_world();
}

const InternalCall thread_calls[] = {
    RUNTIME_CALL("ThreadNative_GetCurrentThread", get_current_thread),
    RUNTIME_CALL("ThreadNative_Initialize", initialize),
    RUNTIME_CALL("System.Threading.Thread::InternalFinalize", managed_thread_unbind),
    RUNTIME_CALL("ThreadNative_Start", start),
    LEAF_CALL("ThreadNative_SetWaitSleepJoinState", begin_waiting),
    LEAF_CALL("ThreadNative_ClearWaitSleepJoinState", end_waiting),
    LEAF_CALL("ThreadNative_GetThreadState", managed_thread_state),
    LEAF_CALL("ThreadNative_GetIsBackground", is_background),
    NATIVE_CALL("ThreadNative_SetIsBackground", set_background),
    RUNTIME_CALL("ThreadNative_SetPriority", set_priority),
    NATIVE_CALL("ThreadNative_InformThreadNameChange", inform_name_change),
    LEAF_CALL("ThreadNative_GetCurrentOSThreadId", system_thread_id),
    NATIVE_CALL("ThreadNative_YieldThread", yield),
    NATIVE_CALL("ThreadNative_SpinWait", spin_wait),
    LEAF_CALL("System.Threading.Thread::get_OptimalMaxSpinWaitsPerSpinIteration", most_turns_per_round),
    RUNTIME_CALL("Interlocked_MemoryBarrierProcessWide", process_wide_barrier),
    END_OF_CALLS,
};
