/* gc/allocate.c: making objects, and the slow path of the allocation that compiled code does inline. */
#include "base/settings.h"
#include "gc/fixed.h"
#include "gc/mutator.h"
#include "gc/policy.h"
#include "gc/watch.h"
#include "types/core.h"

#include <string.h>

enum {
    /* A larger object that does not fit the buffer gets room of its own, so that the buffer's rest is not lost. */
    LARGEST_BUFFERED_OBJECT = GC_BUFFER_SIZE / 4,
    GRACE_BYTES = MEGABYTE,
};

typedef struct {
    Type *type;
    size_t size;
    bool is_fixed;
    bool starts_young; /* Decided under the lock. */
} Request;

static inline Object *take_from_buffer(size_t size)
{
    uintptr_t cursor = gc_buffer.cursor;
    if (!cursor || size > (size_t)(mutator.buffer.end - object_start((Object *)cursor)))
        return NULL;
    __atomic_store_n(&gc_buffer.cursor, cursor + size, __ATOMIC_RELAXED); /* Other threads total what is used. */
    if (settings.gc_stress)
        gc_buffer.limit = gc_buffer.cursor;
    return (Object *)cursor;
}

/* Under the lock. `stale` is what the caller must zero. */
static Object *take_room(Request *request, Span *stale)
{
    size_t size = request->size;
    if (!policy_allows(size, mutator.grace_bytes && !request->is_fixed ? GRACE_BYTES : 0))
        return NULL;
    mutator.grace_bytes -= mutator.grace_bytes < GC_BUFFER_SIZE ? mutator.grace_bytes : GC_BUFFER_SIZE;
    if (!request->is_fixed && size <= LARGEST_BUFFERED_OBJECT) {
        mutator_set_buffer(&mutator, (Span){0});
        mutator_set_buffer(&mutator, *stale = space_take(0, size, GC_BUFFER_SIZE));
        return take_from_buffer(size);
    }
    Span room = request->is_fixed ? fixed_take(size, request->type->flags & TYPE_CONTAINS_REFERENCES, stale)
                                  : (*stale = space_take(0, size, size));
    if (!room.start)
        return NULL;
    Object *object = object_starting_at(room.start);
    *start_word(object) |= start_bit(object);
    mutator.allocated += size;
    fixed.young_bytes[0] += request->starts_young ? size : 0;
    if (request->is_fixed) {
        space.unseen_large = object;
        space.unseen_large_bytes = size;
    }
    return object;
}

/* Gives NULL if a collection is due, and then says which, or if the heap is full. */
static Object *try_allocate(Request *request, int *due, uint64_t *seen)
{
    Span stale = {0};
    pthread_mutex_lock(&space.lock);
    *seen = collection_count();
    space.unseen_large = NULL;
    request->starts_young =
        request->is_fixed && fixed_may_start_young(request->size) && !(request->type->flags & TYPE_HAS_FINALIZER);
    if (due)
        *due = policy_due(request->size, request->is_fixed && !request->starts_young);
    Object *object = !due || *due == NOTHING_DUE ? take_room(request, &stale) : NULL;
    pthread_mutex_unlock(&space.lock);
    if (span_size(stale))
        memset(stale.start, 0, span_size(stale));
    if (object && request->starts_young)
        fixed_start_young(object);
    return object;
}

static __attribute__((noinline)) Object *allocate_slowly(Request *request, Error *error)
{
    if (gc_watcher.growing)
        gc_watcher.growing();
    int due;
    uint64_t seen;
    Object *object = try_allocate(request, &due, &seen);
    if (!object && due != NOTHING_DUE) {
        collect((unsigned)due, CAUSE_BUDGET, seen);
        object = try_allocate(request, NULL, &seen);
    }
    if (!object) {
        collect(GC_OLDEST_GENERATION, CAUSE_EXHAUSTED, ALWAYS);
        object = try_allocate(request, NULL, &seen);
    }
    if (!object) {
        mutator.grace_bytes = GRACE_BYTES;
        error_set_default(error, ERROR_OUT_OF_MEMORY);
    }
    return object;
}

static __attribute__((noinline)) void stress(void)
{
    if (++mutator.stress_count < settings.gc_stress || gc_is_in_region())
        return;
    mutator.stress_count = 0;
    pthread_mutex_lock(&space.lock);
    unsigned generation = policy_stress_generation();
    pthread_mutex_unlock(&space.lock);
    collect(generation, CAUSE_STRESS, ALWAYS);
}

/* `size` is not rounded up yet: that is the size by which CoreCLR tells a large object. */
static inline Object *allocate(Type *type, size_t size, bool is_pinned, Error *error)
{
    if (!type->vtable)
        space.host.prepare_type(type);
    if (settings.gc_stress)
        stress();
    Request request = {type, align_up(size, sizeof(void *)), is_pinned || size >= GC_LARGE_OBJECT_SIZE, false};
    Object *object = request.is_fixed ? NULL : take_from_buffer(request.size);
    if (!object && !(object = allocate_slowly(&request, error)))
        return NULL;
    object->type = type;
    return object;
}

static void *announce(void *object_or_null)
{
    if (gc_watcher.made && object_or_null)
        gc_watcher.made(object_or_null);
    return object_or_null;
}

Object *gc_new_object_for_code(Type *type, Error *error)
{
    Object *object = allocate(type, type->base_size, false, error);
    if (object && type->flags & TYPE_HAS_FINALIZER) {
        pthread_mutex_lock(&space.lock);
        finalization_register(object);
        pthread_mutex_unlock(&space.lock);
    }
    return object;
}

Object *gc_new_object(Type *type, Error *error)
{
    return announce(gc_new_object_for_code(type, error));
}

Object *gc_try_new_object(Type *type)
{
    bool is_plain = type->vtable && !(type->flags & TYPE_HAS_FINALIZER) && !settings.gc_stress && !gc_watcher.made;
    Object *object = is_plain ? take_from_buffer(type->base_size) : NULL;
    if (object)
        object->type = type;
    return object;
}

static Array *allocate_array(Type *type, uint32_t length, bool is_pinned, Error *error)
{
    Array *array =
        (Array *)allocate(type, type->base_size + (size_t)length * type_component_size(type), is_pinned, error);
    if (array)
        array->length = length;
    return array;
}

static bool fail_dimensions(Error *error)
{
    return error_set(error, ERROR_OUT_OF_MEMORY, "Array dimensions exceeded supported range.");
}

static bool check_length(int64_t length, Error *error)
{
    if (length < 0 || length > INT32_MAX)
        return error_set_default(error, ERROR_OVERFLOW);
    return length <= ARRAY_MOST_ELEMENTS || fail_dimensions(error);
}

static bool check_string_length(int64_t length, Error *error)
{
    return (length >= 0 && length <= STRING_MOST_CHARACTERS) ||
           error_set(error, ERROR_OUT_OF_MEMORY, "Insufficient memory to continue the execution of the program.");
}

Array *gc_new_vector_for_code(Type *type, int64_t length, Error *error)
{
    bool is_possible = type == core.string ? check_string_length(length, error) : check_length(length, error);
    return is_possible ? allocate_array(type, (uint32_t)length, false, error) : NULL;
}

Array *gc_new_vector(Type *vector_type, int64_t length, Error *error)
{
    return announce(gc_new_vector_for_code(vector_type, length, error));
}

Array *gc_new_pinned_vector(Type *vector_type, int64_t length, Error *error)
{
    return check_length(length, error) ? announce(allocate_array(vector_type, (uint32_t)length, true, error)) : NULL;
}

static bool count_elements(uint32_t rank, const int32_t *lengths, const int32_t *lower_bounds, uint32_t *count,
                           Error *error)
{
    bool is_too_long = false;
    *count = 1;
    for (uint32_t dimension = 0; dimension < rank; dimension++) {
        int32_t length = lengths[dimension];
        if (length < 0)
            return error_set_default(error, ERROR_OVERFLOW);
        if ((int64_t)lower_bounds[dimension] + length - 1 > INT32_MAX)
            return error_set(error, ERROR_ARGUMENT_OUT_OF_RANGE,
                             "Higher indices will exceed Int32.MaxValue because of large lower bound and/or length.");
        is_too_long |= length > ARRAY_MOST_ELEMENTS;
        if (__builtin_mul_overflow(*count, (uint32_t)length, count))
            return fail_dimensions(error);
    }
    return !is_too_long || fail_dimensions(error);
}

Array *gc_new_array(Type *array_type, const int32_t *lengths, const int32_t *lower_bounds_or_null, Error *error)
{
    uint32_t rank = array_type->rank, count;
    if (array_type->kind == ELEMENT_VECTOR)
        return gc_new_vector(array_type, lengths[0], error);
    /* The arguments may lie in an object that is about to move. */
    int32_t bounds[2 * UINT8_MAX];
    for (uint32_t dimension = 0; dimension < rank; dimension++) {
        bounds[dimension] = lengths[dimension];
        bounds[rank + dimension] = lower_bounds_or_null ? lower_bounds_or_null[dimension] : 0;
    }
    Array *array = count_elements(rank, bounds, bounds + rank, &count, error)
                       ? allocate_array(array_type, count, false, error)
                       : NULL;
    if (array)
        memcpy(array->bounds, bounds, 2 * rank * sizeof(int32_t));
    return announce(array);
}

String *gc_new_string(int64_t length, Error *error)
{
    return (String *)gc_new_vector(core.string, length, error);
}
