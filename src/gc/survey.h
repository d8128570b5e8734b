/* gc/survey.h: looking at the heap without changing it. The caller has stopped the world. */
#pragma once

#include "gc/heap.h"

/* Every object, live or not yet collected. `visit` may not call into gc/. */
void gc_survey_objects(void (*visit)(Object *object, void *context), void *context);

/* The roots that lie in no frame: statics, handles that keep something alive, and objects that await their finalizers.
 * The visitor may not call into gc/. */
void gc_survey_roots(RootVisitor *visitor);

/* The object that a byref leads into or just past, or NULL. `pointer` may hold any bits. */
Object *gc_survey_find(const void *pointer);

/* A census finds what can be reached, without moving or freeing anything. */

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

/* The taker may not call into gc/. It needs a bit for 8 bytes of the heap. */
void gc_take_census(const CensusTaker *taker);

/* The size of the object that the next census will see as CENSUS_NEW, or 0. Any thread may ask. */
size_t gc_unseen_large_bytes(void);
