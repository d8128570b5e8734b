#include "ir/profile.h"

#include "ir/import/facts.h"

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
    MethodProfile *profile = near_allocate(sizeof(MethodProfile) + (block_count + 1) * sizeof(uint32_t));
    profile->calls_left = PROFILE_HOT_CALLS;
    profile->iterations_left = PROFILE_HOT_ITERATIONS;
    return atomic_compare_exchange_strong(&facts->profile, &existing, profile) ? profile : existing;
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
    ReceiverCounts *counts = profile_receivers(profile, offset);
    if (counts)
        return counts;
    counts = near_allocate(sizeof(ReceiverCounts));
    counts->offset = offset;
    counts->next = profile->receivers;
    while (!atomic_compare_exchange_weak(&profile->receivers, &counts->next, counts))
        continue;
    return counts;
}

void profile_count_receiver(ReceiverCounts *counts, uint32_t receiver)
{
    counts->total++;
    for (int index = 0; index < RECEIVERS_KEPT; index++) {
        if (!counts->receivers[index])
            counts->receivers[index] = receiver;
        if (counts->receivers[index] == receiver) {
            counts->counts[index]++;
            return;
        }
    }
}
