#include "vm/monitor.h"

#include "base/table.h"
#include "gc/gc_handle.h"
#include "vm/managed_thread.h"
#include "vm/processor.h"
#include "vm/thread.h"

#include <pthread.h>

/* ObjectHeader.sync, by its two lowest bits:
 *
 *     thin lock  owner:24  repeats:6  00    Zero is a free lock.
 *     hash       0:4  hash:26         01    CoreCLR's hashes have 26 bits too.
 *     record     near address         10 */
enum { TAG_BITS = 2, TAG_MASK = 3, TAG_THIN = 0, TAG_HASH = 1, TAG_RECORD = 2, HASH_BITS = 26 };
enum { OWNER_SHIFT = 32 - THREAD_ID_BITS, ONE_REPEAT = 1 << TAG_BITS, REPEATS_MASK = (1 << OWNER_SHIFT) - ONE_REPEAT };

/* A lock goes to whoever asks first once it is free, unless a thread has slept this long for it. */
enum { STARVATION_MILLISECONDS = 100 };

typedef struct Record {
    _Atomic uint32_t owner; /* A thread's id, or 0. */
    uint32_t repeats;       /* How often the owner has entered after the first time. Only the owner uses it. */
    _Atomic int32_t hash;
    _Atomic uint32_t entering_count; /* Changed under park_lock(), like the queues. */
    WaitQueue entering, waiting;

    GcHandle *object;
    struct Record *next; /* In records.used or records.unused. */
} Record;

typedef struct {
    WaitLink link;
    WaitQueue *queue; /* The one that it is in, or was woken from. */
    Parker *parker;
    uint32_t id;
    bool is_starving;
} Sleeper;

static struct {
    pthread_mutex_t lock;
    Record *used, *unused;
    size_t used_count, sweep_count;
} records = {.lock = PTHREAD_MUTEX_INITIALIZER};

static _Atomic int64_t contention_count;

static _Atomic uint32_t *sync_of(const Object *object)
{
    return &object_header(object)->sync;
}

static uint32_t tag_of(uint32_t word)
{
    return word & TAG_MASK;
}

static Record *record_of(uint32_t word)
{
    return (Record *)(uintptr_t)(word - TAG_RECORD);
}

static uint32_t own_thin_lock(void)
{
    return current_thread.id << OWNER_SHIFT;
}

static bool is_own_thin_lock(uint32_t word)
{
    return (word & ~REPEATS_MASK) == own_thin_lock();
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
    Record *record = records.unused ? records.unused : near_allocate(sizeof *record);
    records.unused = record->next;
    *record = (Record){.object = gc_handle_new(GC_HANDLE_WEAK_LONG, object), .next = records.used};
    TAILQ_INIT(&record->entering);
    TAILQ_INIT(&record->waiting);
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
        record->hash = is_hash ? (int32_t)(word >> TAG_BITS) : 0;
        record->owner = is_hash ? 0 : word >> OWNER_SHIFT;
        record->repeats = is_hash ? 0 : (word & REPEATS_MASK) / ONE_REPEAT;
    } while (!atomic_compare_exchange_strong(sync, &word, near_address(record) + TAG_RECORD));
}

static Record *inflate(Object *object)
{
    _Atomic uint32_t *sync = sync_of(object);
    if (tag_of(*sync) != TAG_RECORD) {
        pthread_mutex_lock(&records.lock);
        if (tag_of(*sync) != TAG_RECORD)
            move_into_record(sync, record_new(object));
        pthread_mutex_unlock(&records.lock);
    }
    return record_of(*sync);
}

/* Sleepers. park_lock() is held. */

static void join_queue(Record *record, WaitQueue *queue, Sleeper *sleeper, bool at_front)
{
    sleeper->link.wait = sleeper;
    sleeper->queue = queue;
    if (at_front)
        TAILQ_INSERT_HEAD(queue, &sleeper->link, neighbours);
    else
        TAILQ_INSERT_TAIL(queue, &sleeper->link, neighbours);
    if (queue == &record->entering)
        record->entering_count++;
}

static void leave_queue(Record *record, Sleeper *sleeper)
{
    TAILQ_REMOVE(sleeper->queue, &sleeper->link, neighbours);
    if (sleeper->queue == &record->entering)
        record->entering_count--;
}

static Sleeper *first_sleeper(const WaitQueue *queue)
{
    return TAILQ_EMPTY(queue) ? NULL : TAILQ_FIRST(queue)->wait;
}

/* Locks with a record */

static bool claim(Record *record, uint32_t id)
{
    uint32_t nobody = 0;
    return record->owner == nobody && atomic_compare_exchange_strong(&record->owner, &nobody, id);
}

static void wake_next(Record *record)
{
    park_lock();
    Sleeper *sleeper = first_sleeper(&record->entering);
    if (sleeper) {
        leave_queue(record, sleeper);
        if (sleeper->is_starving)
            claim(record, sleeper->id);
        park_wake(sleeper->parker);
    }
    park_unlock();
}

/* A thread joins the queue and then tries the lock; this frees the lock and then looks. So one sees the other. */
static void release(Record *record)
{
    record->owner = 0;
    if (record->entering_count)
        wake_next(record);
}

/* Leaves the sleeper in no queue. */
static bool sleep_in_queue(Record *record, Sleeper *sleeper, Deadline deadline, bool is_interruptible)
{
    if (park_sleep(sleeper->parker, deadline, is_interruptible))
        return true;
    park_lock();
    bool was_woken = park_was_woken(sleeper->parker);
    if (!was_woken)
        leave_queue(record, sleeper);
    park_unlock();
    return was_woken;
}

static bool claim_or_queue(Record *record, Sleeper *sleeper, bool at_front)
{
    park_lock();
    park_prepare(sleeper->parker);
    join_queue(record, &record->entering, sleeper, at_front);
    bool is_claimed = claim(record, sleeper->id);
    if (is_claimed)
        leave_queue(record, sleeper);
    park_unlock();
    return is_claimed;
}

static Sleeper current_sleeper(void)
{
    return (Sleeper){.parker = managed_thread_parker(current_thread.managed), .id = current_thread.id};
}

/* Whoever is woken tries the lock before giving up, so the duty to wake the next thread is never dropped. */
static bool acquire(Record *record, Deadline deadline, bool is_interruptible)
{
    Sleeper sleeper = current_sleeper();
    Deadline starvation = deadline_after(STARVATION_MILLISECONDS);
    for (bool has_slept = false; !claim_or_queue(record, &sleeper, has_slept); has_slept = true) {
        contention_count += !has_slept;
        if (!sleep_in_queue(record, &sleeper, deadline, is_interruptible))
            return false;
        if (record->owner == sleeper.id || claim(record, sleeper.id))
            return true;
        sleeper.is_starving = deadline_has_passed(starvation);
    }
    return true;
}

/* Entering and leaving */

static MonitorAttempt try_enter_record(Record *record)
{
    if (claim(record, current_thread.id))
        return MONITOR_ENTERED;
    if (record->owner != current_thread.id)
        return MONITOR_CONTENDED;
    record->repeats++;
    return MONITOR_ENTERED;
}

MonitorAttempt monitor_try_enter(Object *object)
{
    _Atomic uint32_t *sync = sync_of(object);
    for (uint32_t word = *sync;;) {
        if (tag_of(word) == TAG_RECORD)
            return try_enter_record(record_of(word));
        if (word && !is_own_thin_lock(word))
            return tag_of(word) == TAG_HASH ? MONITOR_NEEDS_RECORD : MONITOR_CONTENDED;
        if ((word & REPEATS_MASK) == REPEATS_MASK)
            return MONITOR_NEEDS_RECORD;
        if (atomic_compare_exchange_strong(sync, &word, word ? word + ONE_REPEAT : own_thin_lock()))
            return MONITOR_ENTERED;
    }
}

static bool exit_record(Record *record)
{
    if (record->owner != current_thread.id)
        return false;
    if (record->repeats)
        record->repeats--;
    else
        release(record);
    return true;
}

bool monitor_exit(Object *object)
{
    _Atomic uint32_t *sync = sync_of(object);
    uint32_t word = *sync;
    while (is_own_thin_lock(word)) {
        if (atomic_compare_exchange_strong(sync, &word, word & REPEATS_MASK ? word - ONE_REPEAT : 0))
            return true;
    }
    return tag_of(word) == TAG_RECORD && exit_record(record_of(word));
}

bool monitor_is_entered(const Object *object)
{
    uint32_t word = *sync_of(object);
    return tag_of(word) == TAG_RECORD ? record_of(word)->owner == current_thread.id : is_own_thin_lock(word);
}

/* Most locks are held for less time than it takes to fall asleep. */
static MonitorAttempt spin_to_enter(Object *object)
{
    enum { LONGEST_PAUSE = 128 };
    MonitorAttempt attempt = monitor_try_enter(object);
    for (int pause = 1; attempt == MONITOR_CONTENDED && pause <= LONGEST_PAUSE && processor_count() > 1; pause *= 2) {
        for (int turn = 0; turn < pause; turn++)
            processor_relax();
        attempt = monitor_try_enter(object);
    }
    return attempt;
}

bool monitor_enter(Handle object, int32_t milliseconds, Error *error)
{
    if (spin_to_enter(handle_get(object)) == MONITOR_ENTERED)
        return true;
    Record *record = inflate(handle_get(object));
    if (try_enter_record(record) == MONITOR_ENTERED)
        return true;
    if (milliseconds == 0)
        return false;
    if (acquire(record, deadline_after(milliseconds), true))
        return true;
    park_check_interrupt(managed_thread_parker(current_thread.managed), error);
    return false;
}

int64_t monitor_contention_count(void)
{
    return contention_count;
}

/* Waiting and pulsing */

bool monitor_not_owned(Error *error)
{
    return error_set(error, ERROR_SYNCHRONIZATION_LOCK,
                     "Object synchronization method was called from an unsynchronized block of code.");
}

bool monitor_wait(Handle object, int32_t milliseconds, Error *error)
{
    if (!monitor_is_entered(handle_get(object)))
        return monitor_not_owned(error);
    Record *record = inflate(handle_get(object));
    Sleeper sleeper = current_sleeper();
    park_lock();
    park_prepare(sleeper.parker);
    join_queue(record, &record->waiting, &sleeper, false);
    park_unlock();

    uint32_t repeats = record->repeats;
    record->repeats = 0;
    release(record);
    sleep_in_queue(record, &sleeper, deadline_after(milliseconds), true);
    if (spin_to_enter(handle_get(object)) != MONITOR_ENTERED)
        acquire(record, DEADLINE_NEVER, false);
    record->repeats = repeats;

    if (sleeper.queue == &record->entering)
        return true;
    park_check_interrupt(sleeper.parker, error);
    return false;
}

/* A pulsed thread could do nothing until the lock is free, so it sleeps on in the queue for the lock. */
bool monitor_pulse(Object *object, bool wakes_all, Error *error)
{
    if (!monitor_is_entered(object))
        return monitor_not_owned(error);
    uint32_t word = *sync_of(object);
    if (tag_of(word) != TAG_RECORD)
        return true;
    Record *record = record_of(word);
    park_lock();
    for (Sleeper *sleeper; (sleeper = first_sleeper(&record->waiting));) {
        leave_queue(record, sleeper);
        join_queue(record, &record->entering, sleeper, false);
        if (!wakes_all)
            break;
    }
    park_unlock();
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
        hash = (int32_t)(hash_mix(0, next++) >> (32 - HASH_BITS));
    } while (!hash);
    return hash;
}

int32_t identity_hash_if_any(const Object *object)
{
    uint32_t word = *sync_of(object);
    if (tag_of(word) == TAG_HASH)
        return (int32_t)(word >> TAG_BITS);
    return tag_of(word) == TAG_RECORD ? record_of(word)->hash : 0;
}

int32_t identity_hash(Object *object)
{
    int32_t hash = new_hash();
    uint32_t word = 0;
    if (atomic_compare_exchange_strong(sync_of(object), &word, (uint32_t)hash << TAG_BITS | TAG_HASH))
        return hash;
    if (tag_of(word) == TAG_HASH)
        return (int32_t)(word >> TAG_BITS);
    int32_t earlier = 0;
    return atomic_compare_exchange_strong(&inflate(object)->hash, &earlier, hash) ? hash : earlier;
}
