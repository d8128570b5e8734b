#include "gc/fixed.h"

#include <string.h>

enum { HOLE_CLASS_COUNT = 64, HOLES_TRIED = 8, MOST_OBJECTS_WITH_YOUNG = 2048, LARGEST_YOUNG = 16 * MEGABYTE };

FixedArea fixed;

/* Free memory below `fixed.used`, by the highest set bit of its size. */
static Spans holes[HOLE_CLASS_COUNT];
static size_t highest_end_block; /* Spared blocks may lie past the last object. */

static unsigned class_of(size_t size)
{
    return 63 - (unsigned)__builtin_clzll(size);
}

static void add_hole(Span hole)
{
    if (span_size(hole))
        VECTOR_PUSH(&holes[class_of(span_size(hole))], hole);
}

/* Only in the request's own class can a hole be too small. */
static uint8_t *take_hole(size_t size)
{
    for (Spans *list = &holes[class_of(size)]; list < holes + HOLE_CLASS_COUNT; list++) {
        for (size_t tried = 1; tried <= list->count && tried <= HOLES_TRIED; tried++) {
            Span *entry = &list->items[list->count - tried], hole = *entry;
            if (span_size(hole) >= size) {
                *entry = list->items[--list->count];
                add_hole((Span){hole.start + size, hole.end});
                return hole.start;
            }
        }
    }
    return NULL;
}

static uint8_t *extend(size_t size)
{
    if (size > space.area_size - fixed.used)
        return NULL;
    size_t first_new = fixed_end_block();
    fixed.used += size;
    memset(space.states + first_new, BLOCK_FREE, fixed_end_block() - first_new);
    return space.base + space.area_size + fixed.used - size;
}

static void record(Span span, bool has_references)
{
    fixed.bytes += span_size(span);
    fixed.small_bytes += span_size(span) < GC_LARGE_OBJECT_SIZE ? span_size(span) : 0;
    if (has_references)
        memset(space.states + block_index(span.start), GC_OLDEST_GENERATION,
               block_index(span.end - 1) - block_index(span.start) + 1);
}

/* Returns the part of `span` from the first to the last block that has been in use. */
static Span occupy_blocks(Span span)
{
    Span stale = {span.end, span.end};
    for (size_t index = block_index(span.start); index <= block_index(span.end - 1); index++) {
        Block *block = &space.blocks[index];
        bool is_first = index == block_index(span.start);
        if (block->is_resident) {
            if (stale.start == span.end)
                stale.start = is_first ? span.start : block_start(index);
            stale.end = block_start(index + 1) < span.end ? block_start(index + 1) : span.end;
        }
        if (!is_first)
            block->covering = object_starting_at(span.start);
        block->is_resident = true;
    }
    return stale;
}

Span fixed_take(size_t size, bool has_references, Span *stale)
{
    uint8_t *start = take_hole(size);
    if (!start && !(start = extend(size)))
        return (Span){0};
    Span span = {start, start + size};
    Object *object = object_starting_at(start);
    *start_word(object) |= start_bit(object);
    VECTOR_PUSH(&fixed.objects, object);
    record(span, has_references);
    *stale = occupy_blocks(span);
    return span;
}

static int compare_addresses(const void *left, const void *right)
{
    uintptr_t first = *(const uintptr_t *)left, second = *(const uintptr_t *)right;
    return (first > second) - (first < second);
}

static void sort_objects(void)
{
    if (fixed.objects.count)
        qsort(fixed.objects.items, fixed.objects.count, sizeof(Object *), compare_addresses);
}

void fixed_walk(ObjectVisitor *visit, void *context)
{
    sort_objects();
    VECTOR_EACH (entry, &fixed.objects)
        visit(*entry, context);
}

static void drop_dead_objects(void)
{
    size_t kept = 0;
    VECTOR_EACH (entry, &fixed.objects) {
        if (has_start(*entry))
            fixed.objects.items[kept++] = *entry;
        else
            space_poison((Span){object_start(*entry), (uint8_t *)(*entry) + sizeof(Array)});
    }
    fixed.objects.count = kept;
    sort_objects();
}

static void release(Span hole, size_t *spare_bytes)
{
    size_t spared = span_size(hole) < *spare_bytes ? span_size(hole) : *spare_bytes;
    *spare_bytes -= spared;
    space_release_blocks(block_index(hole.start + spared + BLOCK_SIZE - 1), block_index(hole.end));
}

void fixed_release(size_t spare_bytes)
{
    uint8_t *free_from = block_start(fixed_first_block());
    VECTOR_EACH (entry, &fixed.objects) {
        release((Span){free_from, object_start(*entry)}, &spare_bytes);
        free_from = object_start(*entry) + object_size(*entry);
    }
    release((Span){free_from, block_start(highest_end_block)}, &spare_bytes);
}

void fixed_sweep(void)
{
    if (highest_end_block < fixed_end_block())
        highest_end_block = fixed_end_block();
    drop_dead_objects();
    for (unsigned list = 0; list < HOLE_CLASS_COUNT; list++)
        holes[list].count = 0;
    memset(space.states + fixed_first_block(), BLOCK_FREE, fixed_end_block() - fixed_first_block());
    fixed.bytes = fixed.small_bytes = fixed.young_bytes[0] = fixed.young_bytes[1] = 0;

    uint8_t *free_from = block_start(fixed_first_block());
    VECTOR_EACH (entry, &fixed.objects) {
        Span span = {object_start(*entry), object_start(*entry) + object_size(*entry)};
        add_hole((Span){free_from, span.start});
        record(span, (*entry)->type->flags & TYPE_CONTAINS_REFERENCES);
        if (generation_of(*entry) < GC_OLDEST_GENERATION)
            fixed.young_bytes[generation_of(*entry)] += span_size(span);
        free_from = span.end;
    }
    fixed.used = space_offset(free_from) - space.area_size;
}

bool fixed_may_start_young(size_t size)
{
    return size >= GC_LARGE_OBJECT_SIZE && size <= LARGEST_YOUNG && fixed.objects.count < MOST_OBJECTS_WITH_YOUNG;
}

void fixed_start_young(Object *object)
{
    object_header(object)->collector = GC_OLDEST_GENERATION;
}

static bool has_young(void)
{
    return fixed.young_bytes[0] || fixed.young_bytes[1];
}

void fixed_promote_all(void)
{
    if (!has_young())
        return;
    VECTOR_EACH (entry, &fixed.objects)
        object_header(*entry)->collector &= ~(uint32_t)HEADER_MISSED_PROMOTIONS;
    fixed.young_bytes[0] = fixed.young_bytes[1] = 0;
}

void fixed_condemn(unsigned oldest)
{
    if (!has_young())
        return;
    VECTOR_EACH (entry, &fixed.objects)
        if (generation_of(*entry) <= oldest)
            object_header(*entry)->collector |= HEADER_PINNED;
}

void fixed_free_unreached(void)
{
    if (!has_young())
        return;
    VECTOR_EACH (entry, &fixed.objects)
        if (fixed_is_unreached(*entry))
            *start_word(*entry) &= ~start_bit(*entry);
    fixed_sweep();
}
