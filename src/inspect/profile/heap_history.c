#include "inspect/profile/heap_history.h"

#include "gc/census.h"
#include "vm/thread.h"

enum {
    MOST_SAMPLES = 1024,
    SMALLEST_MARGIN = 16 << 10,
    /* The margin's part of the peak grows with the objects that a census must visit: to the whole for so many. */
    OBJECTS_FOR_WHOLE = 1 << 19,
    SMALLEST_MARGIN_PARTS = 16,
    /* How many objects the censuses that find no new peak may visit: so many, and one for so many bytes allocated. */
    FREE_VISITS = 1 << 18,
    BYTES_PER_VISIT = 16384,
    VISITS_PER_CENSUS = 2000,
    /* The longest waits for a census, in bytes for each byte alive. */
    MOST_ALLOCATED_PER_BYTE = 1024,
    MOST_RETAINED_PER_BYTE = 2,
};

/* A count of bytes that grows with the live heap, at a rate that is learnt. */
typedef struct {
    uint64_t at_census, wait;
} Meter;

/* Written with the world stopped, and read by running threads. */
static HeapHistory history;
static uint64_t alive_bytes, retained_bytes, bytes_after_collection;
static Meter allocation = {.wait = SMALLEST_MARGIN}, retention = {.wait = SMALLEST_MARGIN};
static uint64_t wasted_visits, allocated_at_rise; /* Since the peak last rose by much. */
static bool is_rising = true;                     /* The live heap had grown when it was last known. */
static uint32_t events_per_sample = 1, events_in_last_sample;

static PathSites reached_sites, peak_sites;
static Amount reached;

static uint64_t smaller(uint64_t first, uint64_t second)
{
    return first < second ? first : second;
}

static uint64_t larger(uint64_t first, uint64_t second)
{
    return first > second ? first : second;
}

/* Samples */

static void merge_sample(HeapSample *sample, const HeapSample *later)
{
    sample->nanoseconds = later->nanoseconds;
    sample->pause_nanoseconds += later->pause_nanoseconds;
    sample->allocated = later->allocated;
    sample->before = larger(sample->before, later->before);
    sample->after = later->after;
    sample->alive = later->alive > sample->alive ? later->alive : sample->alive;
    sample->collections += later->collections;
    sample->generation = later->generation > sample->generation ? later->generation : sample->generation;
}

static void halve_samples(void)
{
    HeapSample *samples = history.samples.items;
    history.samples.count /= 2;
    for (size_t index = 0; index < history.samples.count; index++) {
        samples[index] = samples[2 * index];
        merge_sample(&samples[index], &samples[2 * index + 1]);
    }
    events_per_sample *= 2;
}

static uint64_t elapsed(void)
{
    return gc_nanoseconds() - gc_statistics().start_nanoseconds;
}

static void add_sample(HeapSample sample)
{
    sample.nanoseconds = elapsed();
    sample.allocated = gc_total_allocated_bytes();
    if (history.samples.count && ++events_in_last_sample < events_per_sample) {
        merge_sample(&history.samples.items[history.samples.count - 1], &sample);
        return;
    }
    if (history.samples.count == MOST_SAMPLES)
        halve_samples();
    events_in_last_sample = 0;
    VECTOR_PUSH(&history.samples, sample);
}

/* Censuses */

static void add_reached(PathSite *site_or_null, Amount amount)
{
    amount_add(&reached, amount);
    if (site_or_null && !site_or_null->reached.count)
        VECTOR_PUSH(&reached_sites, site_or_null);
    if (site_or_null)
        amount_add(&site_or_null->reached, amount);
}

static void keep_as_peak(void)
{
    VECTOR_EACH (site, &peak_sites)
        (*site)->amounts.alive = (Amount){0};
    peak_sites.count = 0;
    VECTOR_EACH (site, &reached_sites) {
        (*site)->amounts.alive = (*site)->reached;
        VECTOR_PUSH(&peak_sites, *site);
    }
    history.peak = reached;
    history.peak_nanoseconds = elapsed();
    retention_describe(&history.paths);
}

/* What the heap must reach to be worth another census. */
static uint64_t next_goal(void)
{
    uint64_t peak = history.peak.bytes;
    uint64_t margin = peak * smaller(history.peak.count, OBJECTS_FOR_WHOLE) / OBJECTS_FOR_WHOLE;
    return peak + larger(margin, larger(SMALLEST_MARGIN, peak / SMALLEST_MARGIN_PARTS));
}

static bool can_afford_guess(void)
{
    uint64_t at_risk = is_rising ? 0 : reached.count;
    return wasted_visits + at_risk <= FREE_VISITS + (gc_total_allocated_bytes() - allocated_at_rise) / BYTES_PER_VISIT;
}

static void account_for_census(void)
{
    bool has_risen = reached.bytes > history.peak.bytes + (next_goal() - history.peak.bytes) / 2;
    wasted_visits = has_risen ? 0 : wasted_visits + reached.count + VISITS_PER_CENSUS;
    if (has_risen)
        allocated_at_rise = gc_total_allocated_bytes();
}

/* Waits until the goal will be reached if the live heap goes on growing as it has, but at most twice the last wait. */
static void plan(Meter *meter, uint64_t reading, uint64_t growth, uint64_t most_per_byte)
{
    uint64_t missing = next_goal() - alive_bytes, passed = reading - meter->at_census;
    double expected = growth ? (double)missing * (double)passed / (double)growth : (double)INT64_MAX;
    uint64_t longest = smaller(2 * smaller(meter->wait, larger(passed, meter->wait / 2)), most_per_byte * alive_bytes);
    *meter = (Meter){reading, larger(missing, expected < (double)longest ? (uint64_t)expected : longest)};
}

static void learn_alive_bytes(uint64_t bytes)
{
    uint64_t growth = bytes - smaller(bytes, alive_bytes);
    is_rising = growth > bytes / SMALLEST_MARGIN_PARTS / 2;
    alive_bytes = bytes;
    plan(&allocation, gc_total_allocated_bytes(), growth, MOST_ALLOCATED_PER_BYTE);
    plan(&retention, retained_bytes, growth, MOST_RETAINED_PER_BYTE);
}

static void take_census(void)
{
    reached = (Amount){0};
    retention_take_census(add_reached);
    account_for_census();
    if (reached.bytes > history.peak.bytes)
        keep_as_peak();
    VECTOR_EACH (site, &reached_sites)
        (*site)->reached = (Amount){0};
    reached_sites.count = 0;

    learn_alive_bytes(reached.bytes);
    uint64_t size = gc_heap_bytes();
    add_sample((HeapSample){.before = size, .after = size, .alive = (int64_t)alive_bytes, .generation = -1});
}

static bool may_pass_peak(void)
{
    return smaller(gc_heap_bytes(), alive_bytes + gc_total_allocated_bytes() - allocation.at_census) >
           history.peak.bytes;
}

static bool may_reach_goal(void)
{
    if (alive_bytes + gc_unseen_large_bytes() >= next_goal())
        return true;
    return gc_total_allocated_bytes() - allocation.at_census >= allocation.wait && gc_heap_bytes() >= next_goal() &&
           can_afford_guess();
}

/* Another thread may take the census while this one waits for the world to stop. */
static void take_census_if(bool (*is_wanted)(void))
{
    if (!is_wanted())
        return;
    threads_stop_world();
    if (is_wanted())
        take_census();
    threads_resume_world();
}

void heap_history_look(void)
{
    take_census_if(may_pass_peak);
}

/* The collector's events */

static void heap_is_growing(void)
{
    take_census_if(may_reach_goal);
}

static void object_survived(Object *object)
{
    PathSite *site = site_of_object(object);
    if (site)
        amount_add(&site->amounts.survived, (Amount){1, object_size(object)});
}

static uint64_t bytes_of(const GcPart *parts)
{
    uint64_t bytes = 0;
    for (int part = 0; part < GC_PART_COUNT; part++)
        bytes += parts[part].object_bytes;
    return bytes;
}

/* After a full collection the size is no guess, so a program can mark its own peak with GC.Collect. */
static bool shows_new_peak(const GcRecord *record, uint64_t size)
{
    if (record->generation != GC_OLDEST_GENERATION)
        return size >= next_goal() && retained_bytes - retention.at_census >= retention.wait && can_afford_guess();
    return size >= (record->was_requested ? history.peak.bytes + 1 : next_goal());
}

static void heap_was_collected(const GcRecord *record)
{
    uint64_t size = bytes_of(record->after);
    add_sample((HeapSample){.pause_nanoseconds = record->pause_nanoseconds,
                            .before = bytes_of(record->before),
                            .after = size,
                            .alive = record->generation == GC_OLDEST_GENERATION ? (int64_t)size : -1,
                            .collections = 1,
                            .generation = record->generation});
    history.untraced_collections += !record->is_traced;
    retained_bytes += size - smaller(size, bytes_after_collection);
    bytes_after_collection = size;
    if (shows_new_peak(record, size))
        take_census();
    else if (record->generation == GC_OLDEST_GENERATION)
        learn_alive_bytes(size);
}

void heap_history_start(void)
{
    gc_watcher.growing = heap_is_growing;
    gc_watcher.survived = object_survived;
    gc_watcher.collected = heap_was_collected;
}

const HeapHistory *heap_history_finish(void)
{
    if (may_pass_peak())
        take_census();
    uint64_t size = gc_heap_bytes();
    add_sample((HeapSample){.before = size, .after = size, .alive = -1, .generation = -1});
    return &history;
}
