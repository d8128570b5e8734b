/* corelib/memory/gc_memory_info.c: System.GC's calls that report on the heap, and the one that limits it. */
#include "corelib/internal_calls.h"
#include "gc/control.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { KIND_ANY, KIND_EPHEMERAL, KIND_FULL_BLOCKING }; /* GCKind. No collection is of the last kind, Background. */
enum { NANOSECONDS_PER_TICK = 100, HIGH_LOAD_PERCENT = 90 };

/* GCGenerationInfo. A size includes the fragmentation. */
typedef struct {
    uint64_t size_before, fragmentation_before, size_after, fragmentation_after;
} GenerationInfo;

/* The fields of GCMemoryInfoData, which is sequential. */
typedef struct {
    uint64_t high_load_bytes, available_bytes, load_bytes, heap_bytes, fragmented_bytes, committed_bytes;
    uint64_t promoted_bytes, pin_count, finalizer_count, index;
    int32_t generation, pause_hundredths_of_percent;
    bool is_compacted, is_concurrent;
    GenerationInfo generations[GC_PART_COUNT];
    uint64_t pause_ticks[2];
} MemoryInfo;

static GcRecord record_of(const GcStatistics *statistics, int32_t kind)
{
    if (kind == KIND_ANY)
        kind = statistics->last_young.index > statistics->last_full.index ? KIND_EPHEMERAL : KIND_FULL_BLOCKING;
    return kind == KIND_EPHEMERAL       ? statistics->last_young
           : kind == KIND_FULL_BLOCKING ? statistics->last_full
                                        : (GcRecord){0};
}

static GcRecord last_record(void)
{
    GcStatistics statistics = gc_statistics();
    return record_of(&statistics, KIND_ANY);
}

static uint64_t pause_hundredths_of_percent(const GcStatistics *statistics)
{
    return statistics->pause_nanoseconds / ((gc_nanoseconds() - statistics->start_nanoseconds) / 10000 + 1);
}

/* The machine's memory that is in use. Under a lower limit, only the heap counts. */
static uint64_t memory_load(const GcRecord *record)
{
    FILE *file = fopen("/proc/meminfo", "re");
    if (!file)
        return record->committed_bytes;
    uint64_t total = 0, available = 0;
    for (char line[128]; !available && fgets(line, sizeof(line), file);) {
        if (strncmp(line, "MemTotal:", 9) == 0)
            total = strtoull(line + 9, NULL, 10) * 1024;
        if (strncmp(line, "MemAvailable:", 13) == 0)
            available = strtoull(line + 13, NULL, 10) * 1024;
    }
    fclose(file);
    return available && total <= gc_memory_limit() ? total - available : record->committed_bytes;
}

static void get_memory_info(Object *data, int32_t kind)
{
    GcStatistics statistics = gc_statistics();
    GcRecord record = record_of(&statistics, kind);
    MemoryInfo *info = (MemoryInfo *)object_data(data);
    info->available_bytes = gc_memory_limit();
    info->high_load_bytes = info->available_bytes / 100 * HIGH_LOAD_PERCENT;
    if (!record.index)
        return;
    info->load_bytes = memory_load(&record);
    info->committed_bytes = record.committed_bytes;
    info->promoted_bytes = record.survived_bytes;
    info->pin_count = record.pin_count;
    info->finalizer_count = record.finalizer_count;
    info->index = record.index;
    info->generation = record.generation;
    info->pause_hundredths_of_percent = (int32_t)pause_hundredths_of_percent(&statistics);
    info->is_compacted = true;
    info->pause_ticks[0] = record.pause_nanoseconds / NANOSECONDS_PER_TICK;
    for (int part = 0; part < GC_PART_COUNT; part++) {
        GcPart before = record.before[part], after = record.after[part];
        info->generations[part] = (GenerationInfo){before.object_bytes + before.free_bytes, before.free_bytes,
                                                   after.object_bytes + after.free_bytes, after.free_bytes};
        info->heap_bytes += after.object_bytes + after.free_bytes;
        info->fragmented_bytes += after.free_bytes;
    }
}

static int32_t max_generation(void)
{
    return GC_OLDEST_GENERATION;
}

static int32_t collection_count(int32_t generation, int32_t counts_background)
{
    return generation > GC_OLDEST_GENERATION || counts_background ? 0 : (int32_t)gc_statistics().counts[generation];
}

static uint64_t generation_size(int32_t part)
{
    GcRecord record = last_record();
    return (uint32_t)part < GC_PART_COUNT ? record.after[part].object_bytes + record.after[part].free_bytes : 0;
}

static int32_t percent_time_in_collections(void)
{
    GcStatistics statistics = gc_statistics();
    return (int32_t)(pause_hundredths_of_percent(&statistics) / 100);
}

static uint64_t total_pause_ticks(void)
{
    return gc_statistics().pause_nanoseconds / NANOSECONDS_PER_TICK;
}

/* MemoryFailPoint rounds its requests up to this. */
static uint64_t segment_size(void)
{
    return gc_budget(0);
}

enum { SETTING_INTEGER, SETTING_BOOLEAN = 2 }; /* GC.GCConfigurationType */

static void enumerate_settings(void *context, void (*add)(void *context, const char *name, const char *key,
                                                          int32_t type, int64_t value))
{
    add(context, "ServerGC", "System.GC.Server", SETTING_BOOLEAN, false);
    add(context, "ConcurrentGC", "System.GC.Concurrent", SETTING_BOOLEAN, false);
    add(context, "RetainVM", "System.GC.RetainVM", SETTING_BOOLEAN, false);
    add(context, "HeapCount", "System.GC.HeapCount", SETTING_INTEGER, 1);
    add(context, "LOHThreshold", "System.GC.LOHThreshold", SETTING_INTEGER, GC_LARGE_OBJECT_SIZE);
    add(context, "GCHighMemPercent", "System.GC.HighMemoryPercent", SETTING_INTEGER, HIGH_LOAD_PERCENT);
}

/* GC.GCHeapHardLimitInfo. What is not set is UINT64_MAX. */
typedef struct {
    uint64_t bytes, percent;
    uint64_t part_bytes[3], part_percents[3]; /* Small, large and pinned objects. Only their sum is kept to. */
} HeapLimits;

enum { LIMIT_SET, LIMIT_TOO_LOW, LIMIT_INVALID }; /* GC.RefreshMemoryStatus */

static uint64_t total_or_parts(uint64_t total, const uint64_t parts[3])
{
    uint64_t sum = 0;
    for (int part = 0; part < 3; part++)
        sum += parts[part] == UINT64_MAX ? 0 : parts[part];
    return sum || total == UINT64_MAX ? sum : total;
}

static int32_t refresh_memory_limit(const HeapLimits *limits)
{
    uint64_t bytes = total_or_parts(limits->bytes, limits->part_bytes);
    uint64_t percent = total_or_parts(limits->percent, limits->part_percents);
    if (!bytes && percent >= 100)
        return LIMIT_INVALID;
    return gc_set_memory_limit(bytes ? bytes : gc_physical_memory() / 100 * percent) ? LIMIT_SET : LIMIT_TOO_LOW;
}

const InternalCall gc_memory_info_calls[] = {
    RUNTIME_CALL("System.GC::GetMemoryInfo", get_memory_info),
    LEAF_CALL("System.GC::GetMaxGeneration", max_generation),
    LEAF_CALL("System.GC::_CollectionCount", collection_count),
    LEAF_CALL("System.GC::GetGenerationInternal", gc_generation),
    LEAF_CALL("System.GC::GetGenerationSize", generation_size),
    LEAF_CALL("System.GC::GetLastGCPercentTimeInGC", percent_time_in_collections),
    LEAF_CALL("System.GC::_GetTotalPauseDuration", total_pause_ticks),
    LEAF_CALL("System.GC::GetSegmentSize", segment_size),
    LEAF_CALL("System.GC::GetAllocatedBytesForCurrentThread", gc_thread_allocated_bytes),
    LEAF_CALL("System.GC::GetTotalAllocatedBytesApproximate", gc_total_allocated_bytes),
    LEAF_CALL("GCInterface_GetTotalAllocatedBytesPrecise", gc_total_allocated_bytes),
    LEAF_CALL("GCInterface_GetTotalMemory", gc_heap_bytes),
    LEAF_CALL("GCInterface_GetGenerationBudget", gc_budget),
    NATIVE_CALL("GCInterface_EnumerateConfigurationValues", enumerate_settings),
    NATIVE_CALL("GCInterface_RefreshMemoryLimit", refresh_memory_limit),
    END_OF_CALLS,
};
