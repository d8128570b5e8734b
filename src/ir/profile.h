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

typedef struct {
    /* When one runs out, baseline code tells the vm, which winds it up again. */
    int32_t calls_left, iterations_left;
    ReceiverCounts *_Atomic receivers;
    atomic_bool is_closed;   /* New baseline code leaves the profile alone. */
    uint32_t block_counts[]; /* The method's entry, then its CIL blocks in order. */
} MethodProfile;

enum { PROFILE_HOT_CALLS = 2000, PROFILE_HOT_ITERATIONS = 20000 };

MethodProfile *profile_of(Method *method); /* NULL until baseline code counts something of it. */
bool profile_is_closed(Method *method);
MethodProfile *profile_make(Method *method, uint32_t block_count);

ReceiverCounts *profile_receivers(const MethodProfile *profile, uint32_t offset); /* Or NULL. */
ReceiverCounts *profile_make_receivers(MethodProfile *profile, uint32_t offset);
void profile_count_receiver(ReceiverCounts *counts, uint32_t receiver);
ReceiverCounts profile_read_receivers(const ReceiverCounts *live); /* A copy, while threads go on counting. */
