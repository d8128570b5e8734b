#include "gc/finalization.h"

#include "gc/collection.h"
#include "gc/gc_handle.h"
#include "types/core.h"

#include <string.h>

enum { ORDINARY, CRITICAL, QUEUE_COUNT };

/* The low bits of WeakReference._taggedHandle. The first says whether it tracks resurrection. */
enum { TRACKING_TAG = 1, HANDLE_TAGS = 3 };

static Objects registered[GENERATION_COUNT], queues[QUEUE_COUNT];
static Objects survivors, dead; /* The registered objects that the current collection has judged. */

void finalization_register(Object *object)
{
    VECTOR_PUSH(&registered[generation_of(object)], object);
}

size_t finalization_pending_count(void)
{
    return queues[ORDINARY].count + queues[CRITICAL].count;
}

void gc_suppress_finalizer(Object *object)
{
    __atomic_fetch_or(&object_header(object)->collector, HEADER_SUPPRESSED, __ATOMIC_RELAXED);
}

static bool take_suppression(Object *object)
{
    uint32_t *bits = &object_header(object)->collector;
    return *bits & HEADER_SUPPRESSED &&
           __atomic_fetch_and(bits, ~HEADER_SUPPRESSED, __ATOMIC_RELAXED) & HEADER_SUPPRESSED;
}

void gc_register_finalizer(Object *object)
{
    if (take_suppression(object) || !space_contains(object))
        return;
    pthread_mutex_lock(&space.lock);
    finalization_register(object);
    pthread_mutex_unlock(&space.lock);
}

Object *gc_next_finalizable(void)
{
    Object *object = NULL;
    for (Objects *queue = queues; queue < queues + QUEUE_COUNT; queue++)
        while (!object && queue->count)
            if (take_suppression(object = queue->items[--queue->count]))
                object = NULL;
    return object;
}

bool gc_has_finalizable(void)
{
    return finalization_pending_count() > 0;
}

void finalization_report(void)
{
    for (Objects *queue = queues; queue < queues + QUEUE_COUNT; queue++)
        VECTOR_EACH (entry, queue)
            roots_add(entry);
}

static bool is_core_type(const Type *type, const char *name)
{
    return type->assembly == core.assembly && strcmp(type->name, name) == 0;
}

static bool is_critical(const Type *type)
{
    while (type->depth > 1)
        type = type->parent;
    return is_core_type(type, "CriticalFinalizerObject");
}

/* WeakReference<T>'s finalizer is empty: CoreLib leaves its one field, the handle, to the collector. Doing the same
 * for WeakReference spares it a trip through the queue. */
static bool finalize_weak_reference(Object *object)
{
    if (!is_core_type(object->type, "WeakReference`1") && !is_core_type(object->type, "WeakReference"))
        return false;
    uintptr_t *tagged = (uintptr_t *)object_data(object);
    if (*tagged & ~(uintptr_t)HANDLE_TAGS)
        gc_handles_discard((GcHandle *)(*tagged & ~(uintptr_t)HANDLE_TAGS));
    *tagged &= TRACKING_TAG;
    return true;
}

void finalization_queue_dead(const Tracer *tracer)
{
    for (unsigned generation = 0; generation <= collection.generation; generation++) {
        VECTOR_EACH (entry, &registered[generation]) {
            if (tracer->survives(entry))
                VECTOR_PUSH(&survivors, *entry);
            else if (!take_suppression(*entry) && !finalize_weak_reference(*entry))
                VECTOR_PUSH(&dead, *entry);
        }
        registered[generation].count = 0;
    }
    /* Only now, because one dead object may lead to another, and both are due. */
    VECTOR_EACH (entry, &dead)
        tracer->keep(entry);
}

void finalization_forward(Object *(*forward)(Object *object))
{
    VECTOR_EACH (entry, &survivors)
        *entry = forward(*entry);
    VECTOR_EACH (entry, &dead)
        *entry = forward(*entry);
}

void finalization_refile(void)
{
    VECTOR_EACH (entry, &survivors)
        finalization_register(*entry);
    VECTOR_EACH (entry, &dead) {
        Objects *queue = &queues[is_critical((*entry)->type) ? CRITICAL : ORDINARY];
        VECTOR_PUSH(queue, *entry);
    }
    survivors.count = dead.count = 0;
}
