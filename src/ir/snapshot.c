/* saved  = record*
 * record = SavedProfile, then if it has a profile, block_count + 1 counts and site_count SavedSites */
#include "ir/snapshot.h"

#include "ir/host.h"

#include <string.h>

typedef struct {
    uint32_t method; /* Its stable hash. */
    uint32_t block_count, site_count, has_profile;
} SavedProfile;

typedef struct {
    uint32_t receivers[RECEIVERS_KEPT]; /* Stable hashes. */
    uint32_t counts[RECEIVERS_KEPT];
    uint32_t total, offset;
} SavedSite;

/* A count that is at least so large, and at least this share of the largest beside it, is more than noise. */
enum { TELLING_COUNT = 100, TELLING_BLOCK_SHARE = 50, TELLING_RECEIVER_SHARE = 2 };

static size_t counts_size(uint32_t block_count)
{
    return ((size_t)block_count + 1) * sizeof(uint32_t);
}

static MethodProfile *new_profile(ProfileSnapshot *snapshot, const uint32_t *counts, uint32_t block_count)
{
    MethodProfile *profile = arena_allocate(snapshot->arena, sizeof(MethodProfile) + counts_size(block_count));
    memcpy(profile->block_counts, counts, counts_size(block_count));
    return profile;
}

static void add_site(ProfileSnapshot *snapshot, MethodProfile *profile, ReceiverCounts counts)
{
    ReceiverCounts *site = ARENA_NEW(snapshot->arena, ReceiverCounts);
    *site = counts;
    site->next = profile->receivers;
    profile->receivers = site;
}

static MethodProfile *copy_live(ProfileSnapshot *snapshot, const MethodProfile *live, uint32_t block_count)
{
    MethodProfile *copy = new_profile(snapshot, live->block_counts, block_count);
    for (const ReceiverCounts *site = live->receivers; site; site = site->next)
        add_site(snapshot, copy, profile_read_receivers(site));
    return copy;
}

static uint32_t receiver_hash(uint32_t receiver)
{
    const void *address = (const void *)(uintptr_t)receiver;
    if (near_is_data(address))
        return ((const Type *)address)->stable_hash;
    const Method *method = near_is_code(address) ? ir_host.method_at_address(address) : NULL;
    return method ? method->stable_hash : 0;
}

/* Replaying */

/* Whether a block that had never run is now busy. */
static bool blocks_contradict(const MethodProfile *live, const uint32_t *saved_or_null, uint32_t block_count)
{
    uint32_t largest = 0, largest_new = 0;
    for (uint32_t index = 0; index <= block_count; index++) {
        uint32_t count = live->block_counts[index];
        largest = count > largest ? count : largest;
        if (count > largest_new && !(saved_or_null && saved_or_null[index]))
            largest_new = count;
    }
    return largest_new >= TELLING_COUNT && largest_new >= largest / TELLING_BLOCK_SHARE;
}

/* A receiver is known again only if this run has met it at the same call. */
static void replay_site(ProfileSnapshot *snapshot, MethodProfile *profile, const SavedSite *saved,
                        const ReceiverCounts *live_or_null)
{
    ReceiverCounts live = live_or_null ? profile_read_receivers(live_or_null) : (ReceiverCounts){0};
    ReceiverCounts site = {.total = saved->total, .offset = saved->offset};
    for (int met = 0; met < RECEIVERS_KEPT && live.receivers[met]; met++) {
        uint32_t hash = receiver_hash(live.receivers[met]);
        int index = 0;
        while (index < RECEIVERS_KEPT && (saved->receivers[index] != hash || site.receivers[index]))
            index++;
        if (index < RECEIVERS_KEPT) {
            site.receivers[index] = live.receivers[met];
            site.counts[index] = saved->counts[index];
        } else if (live.counts[met] >= TELLING_COUNT && live.counts[met] > live.total / TELLING_RECEIVER_SHARE) {
            snapshot->is_stale = true;
        }
    }
    add_site(snapshot, profile, site);
}

/* An import that makes the same decisions asks for the same methods in the same order. */
static MethodProfile *replay(ProfileSnapshot *snapshot, Method *method, uint32_t block_count)
{
    const SavedProfile *saved = (const SavedProfile *)(snapshot->replayed->bytes + snapshot->replayed_offset);
    if (snapshot->replayed_offset == snapshot->replayed->length || saved->method != method->stable_hash ||
        saved->block_count != block_count) {
        snapshot->is_stale = true;
        return NULL;
    }
    snapshot->replayed_offset += sizeof *saved;
    const uint32_t *counts = saved->has_profile ? (const uint32_t *)(saved + 1) : NULL;
    const MethodProfile *live = profile_of(method);
    snapshot->is_stale |= live && blocks_contradict(live, counts, block_count);
    if (!counts)
        return NULL;
    MethodProfile *profile = new_profile(snapshot, counts, block_count);
    const SavedSite *sites = (const SavedSite *)(counts + block_count + 1);
    for (const SavedSite *site = sites; site < sites + saved->site_count; site++)
        replay_site(snapshot, profile, site, live ? profile_receivers(live, site->offset) : NULL);
    snapshot->replayed_offset += counts_size(block_count) + saved->site_count * sizeof(SavedSite);
    return profile;
}

static bool held_matches(const void *item, const void *key)
{
    return ((const HeldProfile *)item)->method == key;
}

MethodProfile *snapshot_profile(ProfileSnapshot *snapshot, Method *method, uint32_t block_count)
{
    HeldProfile *held = table_find(&snapshot->by_method, method->stable_hash, held_matches, method);
    if (held)
        return held->profile;
    held = ARENA_NEW(snapshot->arena, HeldProfile);
    *held = (HeldProfile){method, block_count, NULL};
    if (snapshot->replayed)
        held->profile = replay(snapshot, method, block_count);
    else if (profile_of(method))
        held->profile = copy_live(snapshot, profile_of(method), block_count);
    table_insert(&snapshot->by_method, method->stable_hash, held);
    VECTOR_PUSH_IN(snapshot->arena, &snapshot->held, held);
    return held->profile;
}

/* Saving */

static void save_site(const ReceiverCounts *site, Text *saved)
{
    SavedSite record = {.total = site->total, .offset = site->offset};
    for (int index = 0; index < RECEIVERS_KEPT; index++) {
        record.receivers[index] = receiver_hash(site->receivers[index]);
        record.counts[index] = site->counts[index];
    }
    text_append_bytes(saved, (const char *)&record, sizeof record);
}

static void save_profile(const HeldProfile *held, Text *saved)
{
    const MethodProfile *profile = held->profile;
    SavedProfile record = {held->method->stable_hash, held->block_count, 0, profile != NULL};
    for (const ReceiverCounts *site = profile ? profile->receivers : NULL; site; site = site->next)
        record.site_count++;
    text_append_bytes(saved, (const char *)&record, sizeof record);
    if (!profile)
        return;
    text_append_bytes(saved, (const char *)profile->block_counts, counts_size(held->block_count));
    for (const ReceiverCounts *site = profile->receivers; site; site = site->next)
        save_site(site, saved);
}

void snapshot_save(const ProfileSnapshot *snapshot, Text *saved)
{
    VECTOR_EACH (held, &snapshot->held)
        save_profile(*held, saved);
}

void snapshot_free(ProfileSnapshot *snapshot)
{
    table_free(&snapshot->by_method);
}
