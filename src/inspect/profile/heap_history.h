/* inspect/profile/heap_history.h: the heap over time: its size, its collections, and what was alive at its peak.
 *
 * The peak is the most bytes that a census found reachable. A census costs as much as marking, so one is taken only
 * when the heap may have passed the peak by a margin, and less often while such guesses prove wrong. The choice depends
 * on byte counts, never on time. */
#pragma once

#include "inspect/profile/retention.h"

/* A collection or a census. In a long run each stands for several. */
typedef struct {
    uint64_t nanoseconds, pause_nanoseconds;
    uint64_t allocated;     /* Since the start. */
    uint64_t before, after; /* Bytes in the heap, garbage included. */
    int64_t alive;          /* Negative if there was no census. */
    uint32_t collections;
    int generation; /* The oldest collected, or negative. */
} HeapSample;

typedef struct {
    VECTOR(HeapSample) samples;
    Amount peak;
    uint64_t peak_nanoseconds;
    uint64_t untraced_collections;
    RetentionPaths paths;
} HeapHistory;

void heap_history_start(void); /* Fills in gc_watcher, but for `made`. */

/* Takes a census if the heap may be above its peak at all. Collects. */
void heap_history_look(void);

/* Looks a last time. The world is stopped. */
const HeapHistory *heap_history_finish(void);
