/* ir/profile.h: what baseline code counts as it runs, and the optimising tier reads.
 * Profiles are near and permanent. Threads update them without locks, so every figure is approximate. */
#pragma once

#include "types/method.h"

enum { RECEIVERS_KEPT = 4 };

/* The first few types that a virtual call met, or code that a delegate call did, as near addresses. */
typedef struct ReceiverCounts {
    uint32_t receivers[RECEIVERS_KEPT], counts[RECEIVERS_KEPT];
    uint32_t total;
    uint32_t offset; /* Of the call. */
    struct ReceiverCounts *next;
} ReceiverCounts;

/* A loop of the CIL, by its offsets. It is counted, and may be entered, at `test`: where the code before it goes in. */
typedef struct {
    uint32_t start, test, end;
} LoopExtent;

static inline bool loop_encloses(LoopExtent outer, LoopExtent inner)
{
    return outer.start <= inner.start && inner.end <= outer.end;
}

typedef struct LoopCounter {
    int32_t turns_left;
    LoopExtent extent;
    bool can_leave;   /* The frame can be handed over at its test. */
    bool has_run_out; /* vm/tiering.c's. */
    struct LoopCounter *next;
} LoopCounter;

/* When `calls_left` or a loop's `turns_left` runs out, baseline code tells the vm, which winds it up again. */
typedef struct {
    int32_t calls_left;
    LoopCounter *_Atomic loops;
    ReceiverCounts *_Atomic receivers;
    _Atomic uint32_t receivers_end; /* No call from this offset on has counts yet. */
    atomic_bool is_closed;          /* New baseline code leaves the profile alone. */
    uint32_t block_counts[];        /* The method's entry, then its CIL blocks in order. */
} MethodProfile;

enum { PROFILE_HOT_CALLS = 2000, PROFILE_HOT_TURNS = 20000 };

MethodProfile *profile_of(Method *method); /* NULL until baseline code counts something of it. */
bool profile_is_closed(Method *method);
MethodProfile *profile_make(Method *method, uint32_t block_count);

LoopCounter *profile_add_loop(MethodProfile *profile, LoopExtent extent, bool can_leave);

ReceiverCounts *profile_receivers(const MethodProfile *profile, uint32_t offset); /* Or NULL. */
ReceiverCounts *profile_make_receivers(MethodProfile *profile, uint32_t offset);
void profile_count_receiver(ReceiverCounts *counts, uint32_t receiver);
ReceiverCounts profile_read_receivers(const ReceiverCounts *live); /* A copy, while threads go on counting. */
