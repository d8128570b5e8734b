/* gc/fixed.h: the area for objects that never move: large ones, and arrays that are allocated pinned.
 * Only a full collection reclaims them. Private to gc/; the caller holds space.lock. */
#pragma once

#include "gc/space.h"

typedef struct {
    Objects objects;
    size_t bytes;
    size_t small_bytes; /* The part of `bytes` in objects that are here only to be pinned. */
    size_t used;        /* The objects lie in this many of the area's first bytes. */
} FixedArea;

extern FixedArea fixed;

/* Room for an object, or an empty span if the area is full. The caller zeroes `stale`, the part that is not zero. */
Span fixed_take(size_t size, bool has_references, Span *stale);

void fixed_walk(ObjectVisitor *visit, void *context); /* In address order. */
void fixed_sweep(void);                               /* Frees the objects that have no bit in `starts`. */

/* After a sweep, gives free memory back to the system, but for the lowest `spare_bytes`. */
void fixed_release(size_t spare_bytes);

static inline size_t fixed_first_block(void)
{
    return space.area_size / BLOCK_SIZE;
}

static inline size_t fixed_end_block(void)
{
    return fixed_first_block() + align_up(fixed.used, BLOCK_SIZE) / BLOCK_SIZE;
}
