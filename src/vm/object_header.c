#include "vm/object_header.h"

#include "base/table.h"
#include "types/core.h"
#include "vm/invoke.h"

#include <pthread.h>

/* ObjectHeader.sync, as CoreLib reads it:
 *
 *     thin lock  0:10  repeats:6  owner:16    Zero is a free lock.
 *     hash       000011  hash:26
 *     record     000010  near address / RECORD_ALIGNMENT */
enum { PAYLOAD_BITS = 26, PAYLOAD_MASK = (1 << PAYLOAD_BITS) - 1, TAG_RECORD = 0x08000000, TAG_HASH = 0x0C000000 };
enum { OWNER_BITS = 16, OWNER_MASK = (1 << OWNER_BITS) - 1, RECORD_ALIGNMENT = 32 };

typedef struct Record {
    _Atomic int32_t hash;
    uint32_t thin_lock; /* What the word held. Its owner must come for the Lock in order to leave. */
    GcHandle *_Atomic lock;
    GcHandle *object;
    struct Record *next; /* In records.used or records.unused. */
} Record;

static struct {
    pthread_mutex_t lock;
    Record *used, *unused;
    size_t used_count, sweep_count;
} records = {.lock = PTHREAD_MUTEX_INITIALIZER};

static _Atomic uint32_t *sync_of(const Object *object)
{
    return &object_header(object)->sync;
}

static uint32_t tag_of(uint32_t word)
{
    return word & ~PAYLOAD_MASK;
}

static Record *record_of(uint32_t word)
{
    return tag_of(word) == TAG_RECORD ? (Record *)((uintptr_t)(word & PAYLOAD_MASK) * RECORD_ALIGNMENT) : NULL;
}

/* Records */

/* Runs each time the number of records has doubled, which keeps the cost of each constant. */
static void reclaim_dead_records(void)
{
    enum { LEAST_SWEEP_COUNT = 64 };
    for (Record **link = &records.used, *record; (record = *link);) {
        if (record->object->target) {
            link = &record->next;
            continue;
        }
        *link = record->next;
        gc_handle_free(record->object);
        if (record->lock)
            gc_handle_free(record->lock);
        record->next = records.unused;
        records.unused = record;
        records.used_count--;
    }
    records.sweep_count = 2 * records.used_count + LEAST_SWEEP_COUNT;
}

static Record *record_new(Object *object)
{
    if (records.used_count >= records.sweep_count)
        reclaim_dead_records();
    Record *record = records.unused ? records.unused : near_allocate_aligned(sizeof *record, RECORD_ALIGNMENT);
    records.unused = record->next;
    *record = (Record){.object = gc_handle_new(GC_HANDLE_WEAK_LONG, object), .next = records.used};
    records.used = record;
    records.used_count++;
    return record;
}

/* The thin lock's owner may be changing the word all the while. */
static void move_into_record(_Atomic uint32_t *sync, Record *record)
{
    uint32_t word = *sync;
    do {
        bool is_hash = tag_of(word) == TAG_HASH;
        record->hash = is_hash ? (int32_t)(word & PAYLOAD_MASK) : 0;
        record->thin_lock = is_hash ? 0 : word;
    } while (!atomic_compare_exchange_strong(sync, &word, TAG_RECORD | near_address(record) / RECORD_ALIGNMENT));
}

static Record *inflate(Object *object)
{
    _Atomic uint32_t *sync = sync_of(object);
    if (!record_of(*sync)) {
        pthread_mutex_lock(&records.lock);
        if (!record_of(*sync))
            move_into_record(sync, record_new(object));
        pthread_mutex_unlock(&records.lock);
    }
    return record_of(*sync);
}

/* Locks */

GcHandle *object_lock_if_any(const Object *object)
{
    const Record *record = record_of(*sync_of(object));
    return record ? record->lock : NULL;
}

bool object_adopt_lock(Handle object, Handle lock, Error *error)
{
    Record *record = inflate(handle_get(object));
    uint32_t owner = record->thin_lock & OWNER_MASK, repeats = record->thin_lock >> OWNER_BITS;
    if (owner && !invoke(CORE_CACHED(core_method("System.Threading.Lock", "InitializeForMonitor", 2)),
                         (void *[]){lock.slot, &owner, &repeats}, NULL, error))
        return false;
    GcHandle *earlier = NULL, *handle = gc_handle_new(GC_HANDLE_STRONG, handle_get(lock));
    if (!atomic_compare_exchange_strong(&record->lock, &earlier, handle)) {
        gc_handle_free(handle);
        handle_set(lock, earlier->target);
    }
    return true;
}

/* Identity hashes */

/* Multiples of the golden ratio, which spread evenly. Each thread takes a run of them at a time. */
static int32_t new_hash(void)
{
    enum { RUN_LENGTH = 1024 };
    static _Atomic uint32_t next_run;
    static __thread uint32_t next;
    int32_t hash;
    do {
        if (next % RUN_LENGTH == 0)
            next = atomic_fetch_add(&next_run, RUN_LENGTH);
        hash = (int32_t)(hash_mix(0, next++) >> (32 - PAYLOAD_BITS));
    } while (!hash);
    return hash;
}

int32_t identity_hash_if_any(const Object *object)
{
    uint32_t word = *sync_of(object);
    if (tag_of(word) == TAG_HASH)
        return (int32_t)(word & PAYLOAD_MASK);
    return record_of(word) ? record_of(word)->hash : 0;
}

int32_t identity_hash(Object *object)
{
    int32_t hash = new_hash();
    uint32_t word = 0;
    if (atomic_compare_exchange_strong(sync_of(object), &word, TAG_HASH | (uint32_t)hash))
        return hash;
    if (tag_of(word) == TAG_HASH)
        return (int32_t)(word & PAYLOAD_MASK);
    int32_t earlier = 0;
    return atomic_compare_exchange_strong(&inflate(object)->hash, &earlier, hash) ? hash : earlier;
}
