/* corelib/system/event_pipe.c: what EventSource needs in order to serve the EventListeners of its own process.
 *
 * No EventPipe session ever starts. So no provider is enabled from outside, and the runtime's own events, which
 * travel only through sessions, reach nobody. */
#include "corelib/internal_calls.h"

#include <sys/random.h>

/* CoreLib only tells a handle from null. */
static uintptr_t get_handle(void)
{
    return 1;
}

typedef struct {
    uint8_t bytes[16];
} Guid;

/* Interop.Advapi32.ActivityControl. */
enum { ACTIVITY_GET = 1, ACTIVITY_SET, ACTIVITY_CREATE, ACTIVITY_GET_AND_SET, ACTIVITY_CREATE_AND_SET };

/* Gives 0 on success. */
static int32_t control_activity(uint32_t control, Guid *argument)
{
    static __thread Guid current;
    Guid previous = current;
    if (control == ACTIVITY_SET || control == ACTIVITY_GET_AND_SET)
        current = *argument;
    if ((control == ACTIVITY_CREATE || control == ACTIVITY_CREATE_AND_SET) &&
        getrandom(control == ACTIVITY_CREATE ? argument : &current, sizeof(Guid), 0) < 0)
        return 1;
    if (control != ACTIVITY_SET && control != ACTIVITY_CREATE)
        *argument = previous;
    return 0;
}

#define RUNTIME_EVENT(name) EMPTY_CALL("NativeRuntimeEventSource_Log" name)

const InternalCall event_pipe_calls[] = {
    LEAF_CALL("EventPipeInternal_CreateProvider", get_handle),
    LEAF_CALL("EventPipeInternal_GetProvider", get_handle),
    EMPTY_CALL("EventPipeInternal_DeleteProvider"),
    LEAF_CALL("EventPipeInternal_DefineEvent", get_handle),
    EMPTY_CALL("EventPipeInternal_WriteEventData"),
    EMPTY_CALL("EventPipeInternal_Enable"),
    LEAF_CALL("EventPipeInternal_EventActivityIdControl", control_activity),
    EMPTY_CALL("IsEventSourceLoggingEnabled"), /* LTTng. */
    RUNTIME_EVENT("ContentionLockCreated"),
    RUNTIME_EVENT("ContentionStart"),
    RUNTIME_EVENT("ContentionStop"),
    RUNTIME_EVENT("ThreadPoolIODequeue"),
    RUNTIME_EVENT("ThreadPoolIOEnqueue"),
    RUNTIME_EVENT("ThreadPoolIOPack"),
    RUNTIME_EVENT("ThreadPoolMinMaxThreads"),
    RUNTIME_EVENT("ThreadPoolWorkerThreadAdjustmentAdjustment"),
    RUNTIME_EVENT("ThreadPoolWorkerThreadAdjustmentSample"),
    RUNTIME_EVENT("ThreadPoolWorkerThreadAdjustmentStats"),
    RUNTIME_EVENT("ThreadPoolWorkerThreadStart"),
    RUNTIME_EVENT("ThreadPoolWorkerThreadStop"),
    RUNTIME_EVENT("ThreadPoolWorkerThreadWait"),
    RUNTIME_EVENT("ThreadPoolWorkingThreadCount"),
    RUNTIME_EVENT("WaitHandleWaitStart"),
    RUNTIME_EVENT("WaitHandleWaitStop"),
    END_OF_CALLS,
};
