/* corelib/system/buffer.c: System.Buffer. CoreLib pins what it passes to the two native calls, which may be long. */
#include "corelib/internal_calls.h"
#include "gc/heap.h"

#include <string.h>

static void clear(void *bytes, size_t size)
{
    memset(bytes, 0, size);
}

const InternalCall buffer_calls[] = {
    LEAF_CALL("System.Buffer::BulkMoveWithWriteBarrierInternal", gc_move),
    NATIVE_CALL("Buffer_MemMove", memmove),
    NATIVE_CALL("Buffer_Clear", clear),
    END_OF_CALLS,
};
