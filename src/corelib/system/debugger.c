/* corelib/system/debugger.c: System.Diagnostics.Debugger. No managed debugger can attach, so these do what CoreCLR does
 * without one. */
#include "corelib/internal_calls.h"

const InternalCall debugger_calls[] = {
    EMPTY_CALL("DebugDebugger_IsManagedDebuggerAttached"),
    EMPTY_CALL("DebugDebugger_IsLoggingHelper"),
    EMPTY_CALL("DebugDebugger_Launch"),
    EMPTY_CALL("DebugDebugger_Break"),
    EMPTY_CALL("DebugDebugger_Log"),
    EMPTY_CALL("DebugDebugger_CustomNotification"),
    EMPTY_CALL("AssemblyNative_IsApplyUpdateSupported"), /* Hot reload. */
    END_OF_CALLS,
};
