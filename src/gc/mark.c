/* gc/mark.c: the first half of a full collection. It clears `starts`, then sets the bit of each object that can be
 * reached and adds up Block.live_bytes. */
#include "gc/collection.h"
#include "gc/fixed.h"
#include "gc/scan.h"

#include <string.h>

/* An object is prefetched when it leaves the stack, and read only this many objects later. */
enum { QUEUE_SIZE = 16 };

typedef struct {
    uint8_t *base;
    size_t heap_size;
    uint64_t *starts;
    Objects work;
} Marking;

static ALWAYS_INLINE void visit(void *context, Object **slot)
{
    Marking *marking = context;
    Object *object = *slot;
    size_t offset = (uintptr_t)object - sizeof(ObjectHeader) - (uintptr_t)marking->base;
    if (offset >= marking->heap_size)
        return;
    uint64_t *word = &marking->starts[offset / CARD_SIZE], bit = start_bit(object);
    if (*word & bit)
        return;
    *word |= bit;
    Objects *work = &marking->work;
    if (__builtin_expect(work->count == work->capacity, 0)) {
        collection.work.items = vector_grow(NULL, work->items, &collection.work.capacity, sizeof(Object *));
        *work = (Objects){collection.work.items, work->count, collection.work.capacity};
    }
    work->items[work->count++] = object;
}

static void keep(Object **slot)
{
    Marking marking = {space.base, 2 * space.area_size, space.starts, collection.work};
    visit(&marking, slot);
    Object *queue[QUEUE_SIZE];
    for (size_t head = 0, tail = 0; marking.work.count || head != tail;) {
        for (; marking.work.count && tail - head < QUEUE_SIZE; tail++) {
            Object *next = marking.work.items[--marking.work.count];
            __builtin_prefetch(next);
            queue[tail % QUEUE_SIZE] = next;
        }
        Object *object = queue[head++ % QUEUE_SIZE];
        if (space_is_moving(object))
            space.blocks[block_index(object)].live_bytes += (uint32_t)object_size(object);
        scan_object(object->type, object, visit, &marking);
    }
}

static bool survives(Object **slot)
{
    return !space_contains(*slot) || has_start(*slot);
}

static void clear_starts(void)
{
    for (size_t index = 0; index < space.block_top; index++) {
        if (space.states[index] != BLOCK_FREE) {
            memset(block_starts(index), 0, CARDS_PER_BLOCK * sizeof(uint64_t));
            space.blocks[index].buffers.count = 0;
        }
    }
    VECTOR_EACH (object, &fixed.objects)
        *start_word(*object) = 0;
}

void mark(void)
{
    clear_starts();
    VECTOR_EACH (pin, &collection.pins)
        keep(&pin->object);
    VECTOR_EACH (root, &collection.roots)
        keep(&root->object);
    settle_weak_references(&(Tracer){survives, keep});
}
