/* gc/collect.c: the steps of a collection, in order, and the record that is kept of them. */
#include "base/settings.h"
#include "gc/fixed.h"
#include "gc/mutator.h"
#include "gc/policy.h"
#include "gc/watch.h"

#include <errno.h>
#include <time.h>

Collection collection;
GcStatistics statistics;

bool gc_start(const GcHost *host, Error *error)
{
    space.host = *host;
    statistics.start_nanoseconds = gc_nanoseconds();
    return space_start(error);
}

uint64_t gc_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

void settle_weak_references(const Tracer *tracer)
{
    gc_handles_keep_dependents(tracer);
    gc_handles_clear(tracer, false);
    finalization_queue_dead(tracer);
    gc_handles_keep_dependents(tracer);
    gc_handles_clear(tracer, true);
}

static size_t object_bytes(void)
{
    size_t bytes = fixed.bytes;
    for (unsigned generation = 0; generation < GENERATION_COUNT; generation++)
        bytes += space.generations[generation].bytes;
    return bytes;
}

static void measure(GcPart parts[GC_PART_COUNT])
{
    for (unsigned number = 0; number < GENERATION_COUNT; number++) {
        const Generation *generation = &space.generations[number];
        size_t room = generation->block_count * BLOCK_SIZE - span_size(generation->fresh);
        parts[number] = (GcPart){generation->bytes, room - generation->bytes};
    }
    parts[GC_PART_LARGE] = (GcPart){fixed.bytes - fixed.small_bytes, fixed.used - fixed.bytes};
    parts[GC_PART_PINNED] = (GcPart){fixed.small_bytes, 0};
}

static void trace_and_move(GcRecord *record)
{
    /* A program that asks for a young collection is told that large objects are old. */
    if (collection.generation == GC_OLDEST_GENERATION || collection.cause == CAUSE_REQUEST)
        fixed_promote_all();
    roots_gather();
    space_condemn(collection.generation);
    size_t uncollected =
        collection.generation == GC_OLDEST_GENERATION
            ? 0
            : object_bytes() - fixed.young_bytes[0] - (collection.generation ? fixed.young_bytes[1] : 0);
    if (collection.generation < GC_OLDEST_GENERATION) {
        evacuate();
    } else {
        mark();
        compact();
        fixed_sweep();
    }
    space.unseen_large = NULL;
    roots_write_back();
    gc_handles_refile();
    finalization_refile();
    if (gc_watcher.survived)
        survivors_report();
    record->survived_bytes = object_bytes() - uncollected;
}

/* Handles and finalizable objects stay on the young lists, which is harmless, until the next real collection. */
static void promote_all(GcRecord *record)
{
    record->survived_bytes = space.generations[0].bytes + space.generations[1].bytes;
    record->generation = 1;
    collection.pins.count = 0;
    space_promote_all();
    fixed_promote_all();
    space_clear_cards(0, space.block_top);
    space_clear_cards(fixed_first_block(), fixed_end_block());
}

static void publish(GcRecord *record, uint64_t start)
{
    measure(record->after);
    record->committed_bytes = heap_committed_bytes();
    record->pin_count = collection.pins.count;
    record->finalizer_count = finalization_pending_count();
    record->pause_nanoseconds = gc_nanoseconds() - start;
    statistics.pause_nanoseconds += record->pause_nanoseconds;
    for (int generation = 0; generation <= record->generation; generation++)
        statistics.counts[generation]++;
    *(record->generation == GC_OLDEST_GENERATION ? &statistics.last_full : &statistics.last_young) = *record;
}

static GcRecord run(unsigned generation, Cause cause)
{
    uint64_t start = gc_nanoseconds();
    GcRecord record = {
        .index = collection_count() + 1, .generation = (int)generation, .was_requested = cause == CAUSE_REQUEST};
    collection.generation = generation;
    collection.cause = cause;
    mutators_retire_buffers();
    measure(record.before);
    if (settings.verify_heap)
        verify_heap();
    record.is_traced = generation == GC_OLDEST_GENERATION || cause != CAUSE_BUDGET || !policy_skips_tracing();
    if (record.is_traced)
        trace_and_move(&record);
    else
        promote_all(&record);
    /* Under stress the next collection's check comes soon enough. */
    if (settings.verify_heap && cause != CAUSE_STRESS)
        verify_heap();
    publish(&record, start);
    policy_collected(&record, cause);
    return record;
}

void collect(unsigned generation, Cause cause, uint64_t seen)
{
    int saved_errno = errno; /* Managed code may allocate between a system call and reading its error. */
    if (gc_watcher.growing && cause == CAUSE_REQUEST)
        gc_watcher.growing();
    space.host.stop_world();
    pthread_mutex_lock(&space.lock);
    GcRecord record = seen == ALWAYS || seen == collection_count() ? run(generation, cause) : (GcRecord){0};
    bool has_finalizers = finalization_pending_count();
    pthread_mutex_unlock(&space.lock);
    if (gc_watcher.collected && record.index)
        gc_watcher.collected(&record);
    if (has_finalizers)
        space.host.wake_finalizer();
    space.host.resume_world();
    errno = saved_errno;
}

void gc_collect(int generation)
{
    bool is_young = generation >= 0 && generation < GC_OLDEST_GENERATION;
    collect(is_young ? (unsigned)generation : GC_OLDEST_GENERATION, CAUSE_REQUEST, ALWAYS);
}

void gc_collect_aggressively(void)
{
    collect(GC_OLDEST_GENERATION, CAUSE_EXHAUSTED, ALWAYS);
}

GcStatistics gc_statistics(void)
{
    pthread_mutex_lock(&space.lock);
    GcStatistics copy = statistics;
    pthread_mutex_unlock(&space.lock);
    return copy;
}

size_t gc_heap_bytes(void)
{
    pthread_mutex_lock(&space.lock);
    size_t bytes = object_bytes() - mutators_unused_bytes();
    pthread_mutex_unlock(&space.lock);
    return bytes;
}
