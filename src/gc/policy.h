/* gc/policy.h: when to collect, which generation, and how much memory to keep. Private to gc/; needs space.lock.
 * Apart from native memory pressure, decisions depend on byte counts alone, so a run of one thread repeats exactly. */
#pragma once

#include "gc/collection.h"
#include "gc/control.h"

enum { NOTHING_DUE = -1 };

/* The generation to collect before `size` more bytes are taken, or NOTHING_DUE. */
int policy_due(size_t size, bool is_old);
unsigned policy_stress_generation(void);
bool policy_skips_tracing(void); /* For a young collection that is due. */

/* Whether the heap stays within the memory limit, or within `grace` bytes of it, if it grows by `size`. */
bool policy_allows(size_t size, size_t grace);

/* Sets the next budgets, and gives back the memory that they will not need. */
void policy_collected(const GcRecord *record, Cause cause);

size_t heap_committed_bytes(void);

extern GcStatistics statistics;

static inline uint64_t collection_count(void)
{
    return statistics.counts[0];
}
