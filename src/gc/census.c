/* gc/census.c: a trace that changes nothing. It has its own mark bits, since `starts` must stay whole. */
#include "gc/census.h"
#include "base/check.h"
#include "gc/collection.h"
#include "gc/mutator.h"
#include "gc/scan.h"
#include "gc/watch.h"

#include <sys/mman.h>

/* The search is breadth first, for short paths, until so much waits that it must go deep to bound its memory. */
enum { WIDEST_QUEUE = 1 << 15, ELEMENTS_AT_ONCE = 512, OBJECTS_AHEAD = 16 };

typedef struct {
    Object *object;
    uint32_t label;       /* Of its holder; in the rest of an array, its own. */
    uint32_t offset : 31; /* In the rest of an array, the index to go on from. */
    uint32_t is_rest : 1;
} Waiting;

typedef struct {
    void *const *slot;
    Object *object;
} FoundRoot;

static const CensusTaker *taker;
static uint64_t *marks;
static VECTOR(FoundRoot) found_roots;
static struct {
    Waiting *items;
    size_t head, tail, capacity; /* Indices wrap, and the capacity is a power of two. */
} queue;

static Waiting *queue_at(size_t index)
{
    return &queue.items[index & (queue.capacity - 1)];
}

static __attribute__((noinline)) void grow_queue(void)
{
    size_t capacity = queue.capacity ? 2 * queue.capacity : ELEMENTS_AT_ONCE;
    Waiting *items = memory_allocate(capacity * sizeof(Waiting));
    for (size_t index = queue.head; index != queue.tail; index++)
        items[index & (capacity - 1)] = *queue_at(index);
    free(queue.items);
    queue.items = items;
    queue.capacity = capacity;
}

static ALWAYS_INLINE void enqueue(Waiting waiting)
{
    if (queue.tail - queue.head == queue.capacity)
        grow_queue();
    *queue_at(queue.tail++) = waiting;
}

static uint64_t *mark_word(const Object *object)
{
    return &marks[space_offset(object_start(object)) / CARD_SIZE];
}

static inline bool is_waiting_to_be_found(const Object *object)
{
    return space_contains(object) && !(*mark_word(object) & start_bit(object));
}

static ALWAYS_INLINE void find(Object *object, uint32_t holder, uint32_t offset)
{
    if (space_contains(object))
        enqueue((Waiting){object, holder, offset, false});
}

static ALWAYS_INLINE void visit_field(void *context, Object **slot)
{
    const Waiting *holder = context;
    find(*slot, holder->label, (uint32_t)((uint8_t *)slot - object_data(holder->object)));
}

static ALWAYS_INLINE void visit_element(void *context, Object **slot)
{
    find(*slot, ((const Waiting *)context)->label, CENSUS_ELEMENT);
}

static void scan_some_elements(Waiting array, size_t first)
{
    const Type *type = array.object->type;
    size_t end = ((const Array *)array.object)->length;
    if (end - first > ELEMENTS_AT_ONCE) {
        end = first + ELEMENTS_AT_ONCE;
        enqueue((Waiting){array.object, array.label, (uint32_t)end, true});
    }
    uint8_t *elements = array_data((const Array *)array.object);
    size_t size = type_component_size(type);
    scan_elements(type, elements + first * size, elements + end * size, visit_element, &array);
}

static ALWAYS_INLINE void examine(Waiting next)
{
    Object *object = next.object;
    if (!next.is_rest) {
        if (*mark_word(object) & start_bit(object))
            return;
        *mark_word(object) |= start_bit(object);
        next.label = taker->reach(object, next.label, next.offset);
        if (gc_watcher.survived && space_is_moving(object) && generation_of(object) == GC_OLDEST_GENERATION)
            survivors_report_one(object);
    }
    if (!(object->type->flags & TYPE_HAS_COMPONENTS))
        scan_fields(object->type, object, visit_field, &next);
    else if (object->type->flags & TYPE_CONTAINS_REFERENCES)
        scan_some_elements(next, next.is_rest ? next.offset : 0);
}

/* An object and its mark are prefetched when it leaves the queue, and read only some objects later. */
static void drain(void)
{
    Waiting coming[OBJECTS_AHEAD];
    for (size_t first = 0, end = 0; first != end || queue.head != queue.tail;) {
        for (; end - first < OBJECTS_AHEAD && queue.head != queue.tail; end++) {
            Waiting next = *queue_at(queue.tail - queue.head > WIDEST_QUEUE ? --queue.tail : queue.head++);
            __builtin_prefetch(object_start(next.object));
            __builtin_prefetch(mark_word(next.object));
            coming[end % OBJECTS_AHEAD] = next;
        }
        examine(coming[first++ % OBJECTS_AHEAD]);
    }
}

static void note_root(RootVisitor *visitor, void **slot, RootKind kind)
{
    (void)visitor;
    Object *object = kind == ROOT_REFERENCE ? *slot : space_find(*slot);
    if (is_waiting_to_be_found(object))
        VECTOR_PUSH(&found_roots, (FoundRoot){slot, object});
}

/* Frames are reported innermost first. The outermost variable says most about why an object lives, so each gets all
 * that it leads to before the next is looked at. */
static void follow_roots(CensusRoot kind)
{
    while (found_roots.count) {
        FoundRoot root = found_roots.items[--found_roots.count];
        if (is_waiting_to_be_found(root.object))
            find(root.object, taker->root(kind, root.slot), 0);
        if (kind == CENSUS_STACK)
            drain();
    }
    drain();
}

static void note_strong_handle(GcHandle *handle)
{
    if (handle->kind == GC_HANDLE_STRONG || handle->kind == GC_HANDLE_PINNED)
        roots_add(&handle->target);
}

static void note_dependent(GcHandle *handle)
{
    if (handle->kind == GC_HANDLE_DEPENDENT && handle->target && !is_waiting_to_be_found(handle->target))
        roots_add(&handle->dependent);
}

static void follow_all_roots(void)
{
    statics_report();
    follow_roots(CENSUS_STATIC);
    space.host.scan_roots(&collection.visitor);
    follow_roots(CENSUS_STACK);
    mutators_report();
    follow_roots(CENSUS_THREAD);
    gc_handles_each(note_strong_handle);
    follow_roots(CENSUS_HANDLE);
    finalization_report();
    follow_roots(CENSUS_FINALIZATION);
    VECTOR_PUSH(&found_roots, (FoundRoot){NULL, space.unseen_large});
    space.unseen_large = NULL;
    follow_roots(CENSUS_NEW);
    for (gc_handles_each(note_dependent); found_roots.count; gc_handles_each(note_dependent))
        follow_roots(CENSUS_DEPENDENT);
}

void gc_take_census(const CensusTaker *census_taker)
{
    size_t size = 2 * space.area_size / CARD_SIZE * sizeof(uint64_t);
    marks = memory_map(size);
    taker = census_taker;
    pthread_mutex_lock(&space.lock);
    mutators_retire_buffers();
    collection.visitor.visit = note_root;
    follow_all_roots();
    pthread_mutex_unlock(&space.lock);
    munmap(marks, size);
}

size_t gc_unseen_large_bytes(void)
{
    pthread_mutex_lock(&space.lock);
    size_t bytes = space.unseen_large ? space.unseen_large_bytes : 0;
    pthread_mutex_unlock(&space.lock);
    return bytes;
}
