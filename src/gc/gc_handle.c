/* A handle is on the list of the youngest generation that it refers to, and perhaps on older lists too. */
#include "gc/gc_handle.h"

#include "base/check.h"
#include "gc/collection.h"

typedef VECTOR(GcHandle *) Handles;

static Arena arena;
static Handles unused, lists[GENERATION_COUNT];
static Handles gathered, waiting; /* During a collection. `waiting` are dependent handles with unreached targets. */

static unsigned youngest_generation(const GcHandle *handle)
{
    unsigned target = generation_of(handle->target), dependent = generation_of(handle->dependent);
    return target < dependent ? target : dependent;
}

static bool is_listed(const GcHandle *handle, unsigned generation)
{
    return generation == GENERATION_COUNT || handle->lists & ((2U << generation) - 1);
}

static void file(GcHandle *handle, unsigned generation)
{
    if (!is_listed(handle, generation)) {
        handle->lists |= 1U << generation;
        VECTOR_PUSH(&lists[generation], handle);
    }
}

static void note_store(GcHandle *handle, const Object *object)
{
    unsigned generation = generation_of(object);
    if (is_listed(handle, generation))
        return;
    pthread_mutex_lock(&space.lock);
    file(handle, generation);
    pthread_mutex_unlock(&space.lock);
}

GcHandle *gc_handle_new(GcHandleKind kind, Object *target)
{
    pthread_mutex_lock(&space.lock);
    GcHandle *handle = unused.count ? unused.items[--unused.count] : ARENA_NEW(&arena, GcHandle);
    handle->kind = kind;
    handle->target = target;
    file(handle, generation_of(target));
    pthread_mutex_unlock(&space.lock);
    return handle;
}

void gc_handles_discard(GcHandle *handle)
{
    handle->target = handle->dependent = NULL;
    handle->use_count = NULL;
    VECTOR_PUSH(&unused, handle);
}

void gc_handle_free(GcHandle *handle)
{
    pthread_mutex_lock(&space.lock);
    gc_handles_discard(handle);
    pthread_mutex_unlock(&space.lock);
}

void gc_handle_set(GcHandle *handle, Object *target)
{
    __atomic_store_n(&handle->target, target, __ATOMIC_RELEASE);
    note_store(handle, target);
}

void gc_handle_set_dependent(GcHandle *handle, Object *dependent)
{
    __atomic_store_n(&handle->dependent, dependent, __ATOMIC_RELEASE);
    note_store(handle, dependent);
}

Object *gc_handle_compare_exchange(GcHandle *handle, Object *target, Object *expected)
{
    if (__atomic_compare_exchange_n(&handle->target, &expected, target, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
        note_store(handle, target);
    return expected;
}

static void gather(GcHandle *handle)
{
    handle->is_gathered = true;
    VECTOR_PUSH(&gathered, handle);
    if (handle->use_count) /* It is read once, since C may change it during the collection. */
        handle->kind = *handle->use_count ? GC_HANDLE_STRONG : GC_HANDLE_WEAK_LONG;
    if (handle->kind == GC_HANDLE_STRONG)
        roots_add(&handle->target);
    else if (handle->kind == GC_HANDLE_PINNED)
        collection.visitor.visit(&collection.visitor, (void **)&handle->target, ROOT_PINNED);
    else if (handle->kind == GC_HANDLE_DEPENDENT && !handle->target)
        handle->dependent = NULL;
    else if (handle->kind == GC_HANDLE_DEPENDENT)
        VECTOR_PUSH(&waiting, handle);
}

void gc_handles_gather(void)
{
    gathered.count = waiting.count = 0;
    for (unsigned generation = 0; generation <= collection.generation; generation++) {
        VECTOR_EACH (entry, &lists[generation]) {
            (*entry)->lists &= ~(1U << generation);
            if (!(*entry)->is_gathered)
                gather(*entry);
        }
        lists[generation].count = 0;
    }
}

void gc_handles_report_all(void)
{
    for (unsigned generation = 0; generation < GENERATION_COUNT; generation++) {
        VECTOR_EACH (entry, &lists[generation]) {
            if ((*entry)->kind == GC_HANDLE_DEPENDENT)
                roots_add(&(*entry)->dependent);
            else if ((*entry)->kind >= GC_HANDLE_STRONG)
                roots_add(&(*entry)->target);
        }
    }
}

static void reverse(Handles *handles)
{
    for (size_t low = 0, high = handles->count; low + 1 < high; low++, high--) {
        GcHandle *first = handles->items[low];
        handles->items[low] = handles->items[high - 1];
        handles->items[high - 1] = first;
    }
}

/* A dependent may lead to another handle's target. Passes alternate in direction, so a chain that was built from
 * either end takes no more than three. */
void gc_handles_keep_dependents(const Tracer *tracer)
{
    for (size_t count_before = SIZE_MAX; waiting.count < count_before; reverse(&waiting)) {
        count_before = waiting.count;
        size_t kept = 0;
        VECTOR_EACH (entry, &waiting) {
            if (tracer->survives(&(*entry)->target))
                tracer->keep(&(*entry)->dependent);
            else
                waiting.items[kept++] = *entry;
        }
        waiting.count = kept;
    }
}

static bool is_root(const GcHandle *handle)
{
    return handle->kind == GC_HANDLE_STRONG || handle->kind == GC_HANDLE_PINNED;
}

void gc_handles_clear(const Tracer *tracer, bool after_finalization)
{
    VECTOR_EACH (entry, &gathered) {
        GcHandle *handle = *entry;
        if (!is_root(handle) && (handle->kind != GC_HANDLE_WEAK) == after_finalization &&
            !tracer->survives(&handle->target))
            handle->target = handle->dependent = NULL;
    }
}

void gc_handles_forward(Object *(*forward)(Object *object))
{
    VECTOR_EACH (entry, &gathered) {
        if (!is_root(*entry)) {
            (*entry)->target = forward((*entry)->target);
            (*entry)->dependent = forward((*entry)->dependent);
        }
    }
}

void gc_handles_refile(void)
{
    VECTOR_EACH (entry, &gathered) {
        (*entry)->is_gathered = false;
        file(*entry, youngest_generation(*entry));
    }
}

void gc_handles_each(void (*visit)(GcHandle *handle))
{
    for (Handles *list = lists; list < lists + GENERATION_COUNT; list++)
        VECTOR_EACH (entry, list)
            visit(*entry);
}

static void verify(GcHandle *handle)
{
    verify_root((void **)&handle->target, ROOT_REFERENCE);
    verify_root((void **)&handle->dependent, ROOT_REFERENCE);
    CHECK(is_listed(handle, youngest_generation(handle)), "a GC handle was set behind the collector's back");
}

void gc_handles_verify(void)
{
    gc_handles_each(verify);
}
