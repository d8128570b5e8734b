/* gc/handle.h: keeps objects reachable from C while the collector moves them.
 *
 * H1  A raw Object * goes stale at the next call that can collect, run managed code or block. A Handle stays good.
 * H2  A Handle from handle_new() belongs to one thread and ends with the scope it was made in.
 * H3  Scopes close innermost first. Each call from managed code into the runtime is a scope.
 *
 * A Handle is passed like a pointer, so CoreLib's ObjectHandleOnStack and StringHandleOnStack are Handles too. */
#pragma once

#include "types/object.h"

typedef struct {
    Object **slot;
} Handle;

/* The top of this thread's stack of handles. Saving it opens a scope and restoring it closes that scope. */
extern __thread Object **handle_top;

Handle handle_new(void *object); /* Never collects. */

static inline void *handle_get(Handle handle)
{
    return *handle.slot;
}

static inline void handle_set(Handle handle, void *object)
{
    *handle.slot = object;
}
