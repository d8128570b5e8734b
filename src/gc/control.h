/* gc/control.h: what a program can ask of the collector through System.GC. The thread is running, unless noted. */
#pragma once

#include "gc/heap.h"

/* The parts of the heap are the three generations, then these. */
enum { GC_PART_LARGE = GC_OLDEST_GENERATION + 1, GC_PART_PINNED, GC_PART_COUNT };

typedef struct {
    size_t object_bytes, free_bytes;
} GcPart;

typedef struct {
    uint64_t index; /* 1 for the first collection, 0 if there has been none. */
    int generation;
    bool is_traced;     /* False if it took every young object to be alive. */
    bool was_requested; /* By the program. */
    uint64_t pause_nanoseconds;
    GcPart before[GC_PART_COUNT], after[GC_PART_COUNT];
    size_t survived_bytes, committed_bytes, pin_count, finalizer_count;
} GcRecord;

typedef struct {
    uint64_t counts[GC_OLDEST_GENERATION + 1]; /* A collection counts for the younger generations too. */
    uint64_t start_nanoseconds, pause_nanoseconds;
    GcRecord last_young, last_full;
} GcStatistics;

/* Any thread may call these. */
GcStatistics gc_statistics(void);
uint64_t gc_nanoseconds(void);
size_t gc_budget(int generation);            /* How much it may grow between collections. */
bool gc_is_due(int generation, int percent); /* Whether it has used that much of its budget. */
size_t gc_memory_limit(void);
size_t gc_physical_memory(void);        /* The machine's, or the container's. */
bool gc_set_memory_limit(size_t bytes); /* 0 restores the default. False if the heap is already larger. */

int gc_generation(const Object *object); /* INT32_MAX outside the heap. */
size_t gc_heap_bytes(void);              /* In objects, including those that have died since their last collection. */
uint64_t gc_thread_allocated_bytes(void);
uint64_t gc_total_allocated_bytes(void);

/* A full collection that also gives all free memory back to the system. Collects. */
void gc_collect_aggressively(void);

/* Native memory that finalizers will free. Adding can collect. */
void gc_add_pressure(uint64_t bytes);
void gc_remove_pressure(uint64_t bytes);

/* A region in which so many bytes can be allocated without a collection. The values are those of CoreLib's enums. */
typedef enum { REGION_STARTED, REGION_NO_MEMORY, REGION_ALREADY_STARTED = 3 } RegionStart;
typedef enum { WATCH_SET, WATCH_NO_REGION, WATCH_TOO_LATE, WATCH_ALREADY_SET } RegionWatch;

RegionStart gc_start_region(uint64_t bytes); /* Collects. */
bool gc_end_region(void); /* False if there is none. A collection, or allocating too much, ends one early. */
bool gc_is_in_region(void);

/* Calls `notify` once: when the region has allocated `bytes`, or else when it ends. It may not call into gc/. */
RegionWatch gc_watch_region(uint64_t bytes, void (*notify)(void *context, bool was_reached), void *context);

/* CoreLib's GCFrameRegistration: slots in stack memory that are roots while it is registered. */
typedef struct GcFrame {
    struct GcFrame *outer;
    uintptr_t unused;
    void **slots;
    uint32_t count;
    int32_t holds_byrefs;
} GcFrame;

void gc_push_frame(GcFrame *frame);
void gc_pop_frame(const GcFrame *frame);
