/* ir/snapshot.h: the profiles that one optimising import reads, held still.
 *
 * Counts differ from run to run, and so would the IR. A snapshot can be saved, and an import that replays it makes the
 * same decisions again, so its IR is found in the code cache. Profiles only guide: the IR is right whatever they say.
 */
#pragma once

#include "base/table.h"
#include "base/text.h"
#include "base/vector.h"
#include "ir/profile.h"

typedef struct {
    Method *method;
    uint32_t block_count;
    MethodProfile *profile; /* A copy, or NULL if it has none. */
} HeldProfile;

/* Starts zeroed but for `arena` and perhaps `replayed`. */
typedef struct {
    Arena *arena;
    const Text *replayed;       /* From snapshot_save(). */
    size_t replayed_offset;     /* Of the next record. */
    bool is_stale;              /* This run has gone where the replayed one did not. */
    VECTOR(HeldProfile *) held; /* The root and all that was inlined into it, in the order of their first use. */
    Table by_method;
} ProfileSnapshot;

MethodProfile *snapshot_profile(ProfileSnapshot *snapshot, Method *method, uint32_t block_count); /* Or NULL. */
void snapshot_save(const ProfileSnapshot *snapshot, Text *saved);
void snapshot_free(ProfileSnapshot *snapshot);
