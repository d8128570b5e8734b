#include "gc/policy.h"

#include "base/container.h"
#include "gc/fixed.h"
#include "gc/mutator.h"
#include "gc/region.h"

#include <unistd.h>

enum {
    SMALLEST_NURSERY = 4 * MEGABYTE,
    LARGEST_NURSERY = 32 * MEGABYTE,
    /* The nursery doubles when more than one byte in GROWTH_RATIO survives, and shrinks below one in SHRINK_RATIO. */
    GROWTH_RATIO = 32,
    SHRINK_RATIO = 256,
    NURSERY_PER_THREAD = 8 * GC_BUFFER_SIZE,
    NURSERY_PER_ROOT = 512,
    NURSERY_PER_CARD = 16,
    SMALLEST_OLD_BUDGET = 24 * MEGABYTE,
    /* Finding the limit reads a file, which a heap this small does without. */
    ALWAYS_ALLOWED = 8 * MEGABYTE,
    /* Under stress, full collections are spaced out so that each allocation pays for about this much of the heap. */
    STRESS_BYTES = 64 << 10,
    SMALLEST_PRESSURE_BUDGET = 4 * MEGABYTE,
    /* Pressure may spend at most one part in this many of the time on collections. */
    PRESSURE_TIME_SHARE = 5,
};

typedef struct {
    size_t start; /* Its size after its last collection. */
    size_t growth;
} Budget;

static Budget budgets[GENERATION_COUNT] = {
    {.growth = SMALLEST_NURSERY}, {.growth = SMALLEST_NURSERY / 2}, {.growth = SMALLEST_OLD_BUDGET}};
static size_t peak_bytes, untraced_until;
static size_t memory_limit; /* 0 until first needed. */

static struct {
    uint64_t outstanding, added; /* The latter since the last full collection. */
    uint64_t quiet_until;
} pressure;

static size_t smaller(size_t first, size_t second)
{
    return first < second ? first : second;
}

static size_t larger(size_t first, size_t second)
{
    return first > second ? first : second;
}

size_t gc_physical_memory(void)
{
    size_t physical = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    size_t container = container_limit(CONTAINER_BYTES);
    return container ? smaller(physical, container) : physical;
}

/* A container must have room for the runtime too. */
static size_t default_memory_limit(void)
{
    size_t physical = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE), usable = gc_physical_memory();
    return usable < physical ? usable / 4 * 3 : physical;
}

static size_t current_memory_limit(void)
{
    return memory_limit ? memory_limit : (memory_limit = default_memory_limit());
}

size_t heap_committed_bytes(void)
{
    return space_block_count() * BLOCK_SIZE + fixed.bytes;
}

bool policy_allows(size_t size, size_t grace)
{
    size_t committed = heap_committed_bytes() + size;
    if (committed <= ALWAYS_ALLOWED && !memory_limit)
        return true;
    /* The last quarter of the moving area is where survivors are copied to. */
    return committed <= current_memory_limit() + grace &&
           space_block_count() * BLOCK_SIZE <= space.area_size / 4 * 3 + grace;
}

/* The old generation is charged for its free space too, which only its own collection gets back. */
static size_t size_of(unsigned generation)
{
    if (generation < GC_OLDEST_GENERATION)
        return space.generations[generation].bytes + fixed.young_bytes[generation];
    return space.generations[generation].block_count * BLOCK_SIZE + fixed.bytes - fixed.young_bytes[0] -
           fixed.young_bytes[1];
}

static size_t growth_of(unsigned generation)
{
    size_t size = size_of(generation);
    return size - smaller(size, budgets[generation].start);
}

static bool is_full(unsigned generation, size_t more)
{
    return growth_of(generation) + more > budgets[generation].growth;
}

int policy_due(size_t size, bool is_old)
{
    if (region_covers(size))
        return NOTHING_DUE;
    if (is_old)
        return growth_of(GC_OLDEST_GENERATION) && is_full(GC_OLDEST_GENERATION, size) ? GC_OLDEST_GENERATION
                                                                                      : NOTHING_DUE;
    if (!growth_of(0) || !is_full(0, size))
        return NOTHING_DUE;
    return is_full(GC_OLDEST_GENERATION, 0) ? GC_OLDEST_GENERATION : is_full(1, 0) ? 1 : 0;
}

unsigned policy_stress_generation(void)
{
    size_t bytes = space.generations[1].bytes + space.generations[GC_OLDEST_GENERATION].bytes;
    if (collection_count() - statistics.last_full.index >= 2 + bytes / STRESS_BYTES || is_full(GC_OLDEST_GENERATION, 0))
        return GC_OLDEST_GENERATION;
    return collection_count() % 2;
}

/* What the collection kept of generation 0. */
static size_t nursery_survivors(const GcRecord *record)
{
    return record->after[1].object_bytes - (record->generation == 0 ? record->before[1].object_bytes : 0);
}

/* Where most of the largest nursery survives, copying it gains little, and the next collections are left untraced.
 * A wrong guess fills the old generation with garbage, so it lasts only while the heap is no larger than it has been
 * before, or until it has grown by a quarter. */
static void plan_tracing(const GcRecord *record, bool is_largest)
{
    size_t committed = heap_committed_bytes();
    bool mostly_survives = nursery_survivors(record) >= record->before[0].object_bytes / 3 * 2;
    untraced_until =
        is_largest && mostly_survives ? larger(peak_bytes, committed + committed / 4 + budgets[0].growth) : 0;
}

bool policy_skips_tracing(void)
{
    return heap_committed_bytes() < untraced_until;
}

/* Each young collection visits every thread, root and card, so the more there are, the rarer it has to be. */
static size_t smallest_nursery(void)
{
    size_t size = mutators_count() * NURSERY_PER_THREAD + collection.visit_count * NURSERY_PER_ROOT;
    return larger(SMALLEST_NURSERY, size + size_of(GC_OLDEST_GENERATION) / CARD_SIZE * NURSERY_PER_CARD);
}

static void size_nursery(const GcRecord *record)
{
    size_t size = budgets[0].growth, survivors = nursery_survivors(record);
    size_t largest = smaller(LARGEST_NURSERY, larger(smaller(space.area_size, current_memory_limit()) / 16, MEGABYTE));
    plan_tracing(record, size >= largest);
    if (survivors > size / GROWTH_RATIO)
        size *= survivors > size / 2 ? 4 : 2;
    else if (survivors < size / SHRINK_RATIO)
        size -= size / 8;
    budgets[0].growth = smaller(larger(size, smallest_nursery()), largest);
    budgets[1].growth = budgets[0].growth / 2;
}

static void size_old_generation(const GcRecord *record, Cause cause)
{
    size_t growth = budgets[GC_OLDEST_GENERATION].growth = larger(SMALLEST_OLD_BUDGET, size_of(GC_OLDEST_GENERATION));
    /* The spare memory is shared between the areas as the garbage was. */
    size_t spare = cause == CAUSE_EXHAUSTED ? 0 : growth;
    size_t fixed_garbage = record->before[GC_PART_LARGE].object_bytes - record->after[GC_PART_LARGE].object_bytes;
    size_t fixed_spare = smaller(spare, fixed_garbage);
    fixed_release(fixed_spare);
    space_release(spare ? spare - fixed_spare + budgets[0].growth + budgets[1].growth : 0);
    pressure.added = 0;
    pressure.quiet_until = gc_nanoseconds() + record->pause_nanoseconds * (PRESSURE_TIME_SHARE - 1);
}

void policy_collected(const GcRecord *record, Cause cause)
{
    region_leave();
    size_t bytes_before = 0;
    for (int part = 0; part < GC_PART_COUNT; part++)
        bytes_before += record->before[part].object_bytes;
    peak_bytes = larger(peak_bytes, bytes_before);
    if (cause != CAUSE_BUDGET)
        untraced_until = 0;
    else if (record->is_traced && record->before[0].object_bytes >= budgets[0].growth / 8)
        size_nursery(record);
    if (record->generation == GC_OLDEST_GENERATION)
        size_old_generation(record, cause);
    for (int generation = 0; generation <= record->generation; generation++)
        budgets[generation].start = generation == 1 ? 0 : size_of((unsigned)generation);
}

size_t gc_budget(int generation)
{
    pthread_mutex_lock(&space.lock);
    size_t growth = budgets[smaller((size_t)generation, GC_OLDEST_GENERATION)].growth;
    pthread_mutex_unlock(&space.lock);
    return growth;
}

bool gc_is_due(int generation, int percent)
{
    pthread_mutex_lock(&space.lock);
    bool is_due = growth_of((unsigned)generation) >= budgets[generation].growth / 100 * (size_t)percent;
    pthread_mutex_unlock(&space.lock);
    return is_due;
}

size_t gc_memory_limit(void)
{
    pthread_mutex_lock(&space.lock);
    size_t limit = current_memory_limit();
    pthread_mutex_unlock(&space.lock);
    return limit;
}

bool gc_set_memory_limit(size_t bytes)
{
    pthread_mutex_lock(&space.lock);
    bool fits = !bytes || bytes >= heap_committed_bytes();
    if (fits)
        memory_limit = bytes;
    pthread_mutex_unlock(&space.lock);
    return fits;
}

void gc_add_pressure(uint64_t bytes)
{
    pthread_mutex_lock(&space.lock);
    pressure.outstanding += smaller(bytes, UINT64_MAX - pressure.outstanding);
    pressure.added = smaller(pressure.added + smaller(bytes, UINT64_MAX - pressure.added), pressure.outstanding);
    size_t budget = larger(SMALLEST_PRESSURE_BUDGET, larger(size_of(GC_OLDEST_GENERATION), pressure.outstanding / 2));
    bool is_due = !region_is_active() && pressure.added >= budget && gc_nanoseconds() >= pressure.quiet_until;
    uint64_t seen = collection_count();
    pthread_mutex_unlock(&space.lock);
    if (is_due)
        collect(GC_OLDEST_GENERATION, CAUSE_BUDGET, seen);
}

void gc_remove_pressure(uint64_t bytes)
{
    pthread_mutex_lock(&space.lock);
    pressure.outstanding -= smaller(bytes, pressure.outstanding);
    pthread_mutex_unlock(&space.lock);
}
