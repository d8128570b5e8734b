/* gc/mutator.h: what the collector keeps for each attached thread. Private to gc/.
 * The functions need space.lock, and those about all threads need the world stopped unless they only count. */
#pragma once

#include "gc/control.h"
#include "gc/space.h"
#include "types/field.h"

typedef struct {
    uint8_t *bytes; /* NULL until the thread first uses it. */
    OffsetList references;
} ThreadStatics;

typedef struct Mutator {
    AllocationBuffer *pointers; /* Its gc_buffer. */
    Span buffer;                /* All of the memory that `pointers` runs through. */
    uint64_t allocated;         /* Not counting `buffer`. */
    uint32_t stress_count;
    size_t grace_bytes; /* May be allocated past the memory limit, so that an OutOfMemoryException can be thrown. */

    Object **handles, ***handle_top;
    GcFrame *frames;
    ThreadStatics *statics; /* By Type.thread_statics_index. */
    size_t statics_count;
    uint8_t *first_statics[64]; /* The same blocks, where compiled code can read them. */

    struct Mutator *next, **link;
} Mutator;

extern __thread Mutator mutator;

void mutator_set_buffer(Mutator *thread, Span buffer); /* Gives back the unused end of the old one. */

void mutators_retire_buffers(void);
void mutators_report(void);
Object *mutators_find(const void *pointer); /* As space_find(), in the buffers that are still being filled. */
size_t mutators_count(void);
size_t mutators_unused_bytes(void);
