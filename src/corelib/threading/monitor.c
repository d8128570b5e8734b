/* corelib/threading/monitor.c: System.Threading.Monitor, and the identity hashes of RuntimeHelpers, which share the
 * lock's word. */
#include "vm/monitor.h"
#include "corelib/internal_calls.h"
#include "corelib/support.h"
#include "vm/park.h"
#include "vm/thread.h"

/* Monitor.LeaveHelperAction. */
enum { LEAVE_DONE = 0, LEAVE_ERROR = 4 };

static bool try_enter(Object *object)
{
    return monitor_try_enter(object) == MONITOR_ENTERED;
}

static void enter_slowly(Handle object)
{
    monitor_enter(object, TIMEOUT_INFINITE, thread_error());
}

static Bool32 try_enter_slowly(Handle object, int32_t milliseconds)
{
    return monitor_enter(object, milliseconds, thread_error());
}

static int32_t try_exit(Object *object)
{
    return monitor_exit(object) ? LEAVE_DONE : LEAVE_ERROR;
}

static void fail_to_exit(void)
{
    monitor_not_owned(thread_error());
}

static Bool32 wait_for_pulse(Handle object, int32_t milliseconds)
{
    return monitor_wait(object, milliseconds, thread_error());
}

static void pulse(Handle object)
{
    monitor_pulse(handle_get(object), false, thread_error());
}

static void pulse_all(Handle object)
{
    monitor_pulse(handle_get(object), true, thread_error());
}

static int32_t try_get_hash(const Object *object)
{
    return object ? identity_hash_if_any(object) : 0;
}

static int32_t get_hash(Handle object)
{
    return handle_get(object) ? identity_hash(handle_get(object)) : 0;
}

const InternalCall monitor_calls[] = {
    LEAF_CALL("System.Threading.Monitor::TryEnter_FastPath", try_enter),
    /* MonitorAttempt is Monitor.EnterHelperResult. */
    LEAF_CALL("System.Threading.Monitor::TryEnter_FastPath_WithTimeout", monitor_try_enter),
    LEAF_CALL("System.Threading.Monitor::Exit_FastPath", try_exit),
    LEAF_CALL("System.Threading.Monitor::IsEnteredNative", monitor_is_entered),
    RUNTIME_CALL("Monitor_Enter_Slowpath", enter_slowly),
    RUNTIME_CALL("Monitor_TryEnter_Slowpath", try_enter_slowly),
    RUNTIME_CALL("Monitor_Exit_Slowpath", fail_to_exit),
    RUNTIME_CALL("Monitor_Wait", wait_for_pulse),
    RUNTIME_CALL("Monitor_Pulse", pulse),
    RUNTIME_CALL("Monitor_PulseAll", pulse_all),
    LEAF_CALL("Monitor_GetLockContentionCount", monitor_contention_count),
    LEAF_CALL("System.Runtime.CompilerServices.RuntimeHelpers::TryGetHashCode", try_get_hash),
    LEAF_CALL("ObjectNative_GetHashCodeSlow", get_hash),
    END_OF_CALLS,
};
