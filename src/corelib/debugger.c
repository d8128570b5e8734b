/* System.Diagnostics.Debugger. No managed debugger can attach, so these do what CoreCLR does without one. */
#include "corelib/internal_calls.h"
#include "corelib/support.h"

static Bool32 answer_no(void)
{
    return false;
}

static void tell_nobody(void)
{
}

const InternalCall debugger_calls[] = {
    LEAF_CALL("DebugDebugger_IsManagedDebuggerAttached", answer_no),
    LEAF_CALL("DebugDebugger_IsLoggingHelper", answer_no),
    LEAF_CALL("DebugDebugger_Launch", answer_no),
    LEAF_CALL("DebugDebugger_Break", tell_nobody),
    LEAF_CALL("DebugDebugger_Log", tell_nobody),
    LEAF_CALL("DebugDebugger_CustomNotification", tell_nobody),
    LEAF_CALL("AssemblyNative_IsApplyUpdateSupported", answer_no), /* Hot reload. */
    END_OF_CALLS,
};
