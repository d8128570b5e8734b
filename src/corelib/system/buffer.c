/* corelib/system/buffer.c: System.Buffer and SpanHelpers. CoreLib pins what it passes to the two native calls,
 * which may be long. */
#include "corelib/internal_calls.h"
#include "gc/heap.h"

#include <string.h>

const InternalCall buffer_calls[] = {
    LEAF_CALL("System.Buffer::BulkMoveWithWriteBarrierInternal", gc_move),
    NATIVE_CALL("memmove", memmove),
    NATIVE_CALL("memset", memset),
    END_OF_CALLS,
};
