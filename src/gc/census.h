/* gc/census.h: finding what can be reached, and from where, without moving or freeing anything. */
#pragma once

#include "gc/heap.h"

typedef enum {
    CENSUS_STATIC,
    CENSUS_STACK,
    CENSUS_THREAD, /* A thread's static, or an object that the runtime holds for it. */
    CENSUS_HANDLE,
    CENSUS_DEPENDENT,
    CENSUS_FINALIZATION,
    CENSUS_NEW, /* A large object counts as alive until the next GcWatcher.growing has had its chance to see it. */
} CensusRoot;

enum { CENSUS_ELEMENT = INT32_MAX };

/* Labels are the taker's own numbers, by which it follows how each object was reached. */
typedef struct {
    uint32_t (*root)(CensusRoot kind, void *const *slot_or_null);
    /* Once for each object, mostly by a shortest path. `holder` is the label of the root or object that refers to it,
     * from the field at `offset` or from an element (CENSUS_ELEMENT). Gives the object's label. */
    uint32_t (*reach)(Object *object, uint32_t holder, uint32_t offset);
} CensusTaker;

/* The world is stopped. The taker may not call into gc/. It needs a bit for 8 bytes of the heap. */
void gc_take_census(const CensusTaker *taker);

/* The size of the object that the next census will see as CENSUS_NEW, or 0. Any thread may ask. */
size_t gc_unseen_large_bytes(void);
