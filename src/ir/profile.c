#include "ir/profile.h"

#include "ir/import/facts.h"

/* Counters are kept apart from the types and vtables that every thread reads, which would otherwise share their cache
 * lines. Each thread that compiles has its own pool. */
static void *allocate_counters(size_t size)
{
    enum { POOL_SIZE = 2048, CACHE_LINE = 64 };
    static _Thread_local uint8_t *next;
    static _Thread_local size_t remaining;
    size = align_up(size, sizeof(void *));
    if (size > remaining) {
        remaining = align_up(size, POOL_SIZE);
        next = near_allocate_aligned(remaining, CACHE_LINE);
    }
    next += size;
    remaining -= size;
    return next - size;
}

bool profile_is_closed(Method *method)
{
    const MethodProfile *profile = profile_of(method);
    return profile && profile->is_closed;
}

MethodProfile *profile_of(Method *method)
{
    return facts_of(method)->profile;
}

MethodProfile *profile_make(Method *method, uint32_t block_count)
{
    MethodFacts *facts = facts_of(method);
    MethodProfile *existing = facts->profile;
    if (existing)
        return existing;
    MethodProfile *profile = allocate_counters(sizeof(MethodProfile) + (block_count + 1) * sizeof(uint32_t));
    profile->calls_left = PROFILE_HOT_CALLS;
    return atomic_compare_exchange_strong(&facts->profile, &existing, profile) ? profile : existing;
}

LoopCounter *profile_add_loop(MethodProfile *profile, LoopExtent extent, bool can_leave)
{
    LoopCounter *loop = allocate_counters(sizeof(LoopCounter));
    *loop = (LoopCounter){PROFILE_HOT_TURNS, extent, can_leave, .next = profile->loops};
    while (!atomic_compare_exchange_weak(&profile->loops, &loop->next, loop))
        continue;
    return loop;
}

ReceiverCounts *profile_receivers(const MethodProfile *profile, uint32_t offset)
{
    ReceiverCounts *counts = profile->receivers;
    while (counts && counts->offset != offset)
        counts = counts->next;
    return counts;
}

ReceiverCounts *profile_make_receivers(MethodProfile *profile, uint32_t offset)
{
    ReceiverCounts *counts = offset < profile->receivers_end ? profile_receivers(profile, offset) : NULL;
    if (counts)
        return counts;
    if (offset >= profile->receivers_end)
        profile->receivers_end = offset + 1;
    counts = allocate_counters(sizeof(ReceiverCounts));
    counts->offset = offset;
    counts->next = profile->receivers;
    while (!atomic_compare_exchange_weak(&profile->receivers, &counts->next, counts))
        continue;
    return counts;
}

static uint32_t peek(const uint32_t *counter)
{
    return __atomic_load_n(counter, __ATOMIC_RELAXED);
}

/* No lock prefix: a lost count costs less. */
static void count(uint32_t *counter)
{
    __atomic_store_n(counter, peek(counter) + 1, __ATOMIC_RELAXED);
}

void profile_count_receiver(ReceiverCounts *counts, uint32_t receiver)
{
    count(&counts->total);
    for (int index = 0; index < RECEIVERS_KEPT; index++) {
        uint32_t known = peek(&counts->receivers[index]);
        if (!known)
            __atomic_store_n(&counts->receivers[index], receiver, __ATOMIC_RELEASE);
        if (!known || known == receiver) {
            count(&counts->counts[index]);
            return;
        }
    }
}

ReceiverCounts profile_read_receivers(const ReceiverCounts *live)
{
    ReceiverCounts copy = {.offset = live->offset};
    for (int index = 0; index < RECEIVERS_KEPT; index++) {
        copy.receivers[index] = __atomic_load_n(&live->receivers[index], __ATOMIC_ACQUIRE);
        copy.counts[index] = peek(&live->counts[index]);
    }
    copy.total = peek(&live->total);
    return copy;
}
