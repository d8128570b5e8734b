/* gc/fixed.h: the area for objects that never move: large ones, and arrays that are allocated pinned.
 * Private to gc/; the caller holds space.lock.
 *
 * A large object starts young. Otherwise the array that a list has outgrown, or that of a list that has died, would
 * keep all that it refers to alive until the next full collection. */
#pragma once

#include "gc/space.h"

typedef struct {
    Objects objects;
    size_t bytes;
    size_t small_bytes;                       /* The part of `bytes` in objects that are here only to be pinned. */
    size_t young_bytes[GC_OLDEST_GENERATION]; /* The parts of `bytes` in generations 0 and 1. */
    size_t used;                              /* The objects lie in this many of the area's first bytes. */
} FixedArea;

extern FixedArea fixed;

/* Room for an object, or an empty span if the area is full. The caller zeroes `stale`, the part that is not zero. */
Span fixed_take(size_t size, bool has_references, Span *stale);

/* Each young collection then sweeps the area, and cannot tell how soon a very large object will die. */
bool fixed_may_start_young(size_t size);
void fixed_start_young(Object *object); /* Once it is zeroed. The caller has counted it, and needs no lock. */
void fixed_promote_all(void);

/* Around an evacuation, which calls fixed_reach() for each condemned object that it reaches. */
void fixed_condemn(unsigned oldest);
void fixed_free_unreached(void);

static inline bool fixed_is_unreached(const Object *object)
{
    return object_header(object)->collector & HEADER_PINNED;
}

static inline void fixed_reach(const Object *object)
{
    object_header(object)->collector -= HEADER_PINNED + 1; /* It also goes up a generation. */
}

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
