/* corelib/memory/gc.c: System.GC's calls that allocate, collect and finalize, and GCSettings. */
#include "corelib/internal_calls.h"
#include "corelib/support.h"
#include "gc/control.h"
#include "gc/finalization.h"
#include "types/core.h"
#include "types/dispatch.h"
#include "vm/entry_points.h"
#include "vm/finalizer.h"
#include "vm/thread.h"

#include <unistd.h>

enum { ALLOCATE_PINNED = 0x40 };                             /* GC_ALLOC_FLAGS */
enum { COLLECT_OPTIMIZED = 0x4, COLLECT_AGGRESSIVE = 0x10 }; /* GC.Collect's mode bits */
enum { LATENCY_INTERACTIVE = 1, LATENCY_NO_GC_REGION = 4 };  /* GCLatencyMode */
enum { REGION_ENDED, REGION_NOT_IN_PROGRESS };               /* GC.EndNoGCRegionStatus */
enum { COMPACTION_DEFAULT = 1 };                             /* GCLargeObjectHeapCompactionMode */
enum {
    NOTIFIED,
    NOTIFICATION_CANCELED = 2,
    NOTIFICATION_TIMEOUT,
    NOTIFICATION_NOT_APPLICABLE
}; /* GCNotificationStatus */

/* GCCollectionMode.Optimized collects a generation that has used this much of its budget. */
enum { WORTHWHILE_PERCENT = 70 };

static uint64_t full_collection_count(void)
{
    return gc_statistics().counts[GC_OLDEST_GENERATION];
}

static void allocate_array(Type *vector_type, int32_t length, int32_t flags, Handle result)
{
    handle_set(result,
               (flags & ALLOCATE_PINNED ? gc_new_pinned_vector : gc_new_vector)(vector_type, length, thread_error()));
}

static void allocate_clone(Handle original)
{
    const Array *array = handle_get(original);
    Type *type = array->type;
    if (type->kind == ELEMENT_VECTOR)
        handle_set(original, gc_new_vector(type, array->length, thread_error()));
    else if (type->kind == ELEMENT_ARRAY)
        handle_set(original, gc_new_array(type, array->bounds, array->bounds + type->rank, thread_error()));
    else if (type == core.string)
        handle_set(original, gc_new_string(array->length, thread_error()));
    else
        handle_set(original, gc_new_object(type, thread_error()));
}

static void collect(int32_t generation, int32_t mode)
{
    if (generation < 0 || generation > GC_OLDEST_GENERATION)
        generation = GC_OLDEST_GENERATION;
    if (mode & COLLECT_AGGRESSIVE)
        gc_collect_aggressively();
    else if (!(mode & COLLECT_OPTIMIZED) || gc_is_due(generation, WORTHWHILE_PERCENT))
        gc_collect(generation);
}

static Code next_finalizable(Handle result)
{
    Object *object = gc_next_finalizable();
    if (!object)
        return NULL;
    handle_set(result, object);
    Method *declared = CORE_CACHED(core_method("System.Object", "Finalize", 0));
    Method *finalizer = dispatch_resolve(object->type, declared, thread_error());
    return finalizer ? method_boxed_address(finalizer) : NULL;
}

static void register_finalizer(Handle object)
{
    gc_register_finalizer(handle_get(object));
}

static int32_t start_region(int64_t size, Bool32 has_large_size)
{
    /* Without a share for large objects, either kind may use the whole amount. */
    return gc_start_region(has_large_size ? (uint64_t)size : 2 * (uint64_t)size);
}

static int32_t end_region(void)
{
    return gc_end_region() ? REGION_ENDED : REGION_NOT_IN_PROGRESS;
}

/* GC.NoGCRegionCallbackFinalizerWorkItem. Its callback frees it. */
typedef struct RegionCallback {
    struct RegionCallback *next;
    void (*callback)(struct RegionCallback *item);
    bool is_scheduled, is_abandoned;
} RegionCallback;

static void run_region_callback(void *context)
{
    RegionCallback *item = context;
    thread_turn_native();
    item->callback(item);
    thread_turn_running();
}

static void schedule_region_callback(void *context, bool was_reached)
{
    RegionCallback *item = context;
    item->is_scheduled = true;
    item->is_abandoned = !was_reached;
    finalizer_post(run_region_callback, item);
}

static int32_t watch_region(RegionCallback *item, int64_t size)
{
    return gc_watch_region((uint64_t)size, schedule_region_callback, item);
}

/* GC.RegisterForFullGCNotification. Each wait succeeds once for each full collection. */
static struct {
    _Atomic int32_t threshold; /* 0 while nobody is registered. */
    _Atomic uint64_t next_approach, next_completion;
} notification;

static bool register_for_notification(int32_t threshold)
{
    notification.next_approach = notification.next_completion = full_collection_count() + 1;
    notification.threshold = threshold;
    return true;
}

static bool cancel_notification(void)
{
    notification.threshold = 0;
    return true;
}

static bool has_approached(void)
{
    uint64_t count = full_collection_count(), next = notification.next_approach;
    if (count < next && !(count + 1 == next && gc_is_due(GC_OLDEST_GENERATION, 100 - notification.threshold)))
        return false;
    notification.next_approach = (count < next ? next : count) + 1;
    return true;
}

static bool has_completed(void)
{
    uint64_t count = full_collection_count();
    if (count < notification.next_completion)
        return false;
    notification.next_completion = count + 1;
    return true;
}

/* Polling keeps this rarely used service out of the allocator. */
static int32_t wait_for_notification(bool (*has_happened)(void), int32_t milliseconds)
{
    if (!notification.threshold)
        return NOTIFICATION_NOT_APPLICABLE;
    for (uint64_t start = gc_nanoseconds(); notification.threshold; usleep(1000)) {
        if (has_happened())
            return NOTIFIED;
        if (milliseconds >= 0 && gc_nanoseconds() - start >= (uint64_t)milliseconds * 1000000)
            return NOTIFICATION_TIMEOUT;
    }
    return NOTIFICATION_CANCELED;
}

static int32_t wait_for_approach(int32_t milliseconds)
{
    return wait_for_notification(has_approached, milliseconds);
}

static int32_t wait_for_completion(int32_t milliseconds)
{
    return wait_for_notification(has_completed, milliseconds);
}

/* GCSettings. The modes are hints, which a program can read back but the collector does not act on. */
static _Atomic int32_t latency_mode = LATENCY_INTERACTIVE, compaction_mode = COMPACTION_DEFAULT;
static _Atomic uint64_t compaction_requested_at;

static int32_t get_latency_mode(void)
{
    return gc_is_in_region() ? LATENCY_NO_GC_REGION : latency_mode;
}

static int32_t set_latency_mode(int32_t mode)
{
    bool is_refused = gc_is_in_region();
    if (!is_refused)
        latency_mode = mode;
    return is_refused;
}

static int32_t get_compaction_mode(void)
{
    return full_collection_count() == compaction_requested_at ? compaction_mode : COMPACTION_DEFAULT;
}

static void set_compaction_mode(int32_t mode)
{
    compaction_requested_at = full_collection_count();
    compaction_mode = mode;
}

const InternalCall gc_calls[] = {
    RUNTIME_CALL("GCInterface_AllocateNewArray", allocate_array),
    RUNTIME_CALL("ObjectNative_AllocateUninitializedClone", allocate_clone),
    RUNTIME_CALL("GCInterface_Collect", collect),
    RUNTIME_CALL("GCInterface_AddMemoryPressure", gc_add_pressure),
    LEAF_CALL("GCInterface_RemoveMemoryPressure", gc_remove_pressure),
    RUNTIME_CALL("GCInterface_GetNextFinalizableObject", next_finalizable),
    RUNTIME_CALL("GCInterface_WaitForPendingFinalizers", finalizer_wait),
    LEAF_CALL("GCInterface_ReRegisterForFinalize", register_finalizer),
    LEAF_CALL("System.GC::SuppressFinalizeInternal", gc_suppress_finalizer),
    RUNTIME_CALL("GCInterface_StartNoGCRegion", start_region),
    RUNTIME_CALL("GCInterface_EndNoGCRegion", end_region),
    RUNTIME_CALL("GCInterface_EnableNoGCRegionCallback", watch_region),
    LEAF_CALL("System.GC::_RegisterForFullGCNotification", register_for_notification),
    LEAF_CALL("System.GC::_CancelFullGCNotification", cancel_notification),
    NATIVE_CALL("GCInterface_WaitForFullGCApproach", wait_for_approach),
    NATIVE_CALL("GCInterface_WaitForFullGCComplete", wait_for_completion),
    EMPTY_CALL("System.Runtime.GCSettings::get_IsServerGC"),
    LEAF_CALL("System.Runtime.GCSettings::GetGCLatencyMode", get_latency_mode),
    LEAF_CALL("System.Runtime.GCSettings::SetGCLatencyMode", set_latency_mode),
    LEAF_CALL("System.Runtime.GCSettings::GetLOHCompactionMode", get_compaction_mode),
    LEAF_CALL("System.Runtime.GCSettings::SetLOHCompactionMode", set_compaction_mode),
    LEAF_CALL("System.Runtime.GCFrameRegistration::RegisterForGCReporting", gc_push_frame),
    LEAF_CALL("System.Runtime.GCFrameRegistration::UnregisterForGCReporting", gc_pop_frame),
    END_OF_CALLS,
};
