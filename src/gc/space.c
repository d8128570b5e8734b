#include "gc/space.h"

#include "base/check.h"
#include "base/container.h"
#include "base/memory.h"
#include "base/pages.h"
#include "base/settings.h"
#include "gc/control.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

enum {
    HUGE_PAGE_SIZE = 2 * MEGABYTE,
    SMALLEST_AREA = 32 * MEGABYTE,
    SMALLEST_HOLE = 256,
    /* A larger request goes straight to a fresh block, so that it does not discard the holes that it passes over. */
    LARGEST_HOLE_REQUEST = 8 << 10,
    /* Pins that weigh this much are promoted with their block, which bounds the pins that a young collection meets. */
    PROMOTED_PIN_WEIGHT = BLOCK_SIZE / 4,
    /* Under stress, freed blocks are reused in rotation, so that a stale pointer goes on finding poison. */
    STRESS_ROTATION = 32,
    POISON = 0xDB,
};

/* The lock is mostly held for less time than it takes to sleep, so a thread spins for it first. */
Space space = {.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP};
uint8_t *gc_cards;

static size_t search_from; /* Outside stress, no lower block is free. */

static void *carve(uint8_t **cursor, size_t size)
{
    void *part = *cursor;
    *cursor += align_up(size, HUGE_PAGE_SIZE);
    return part;
}

static bool reserve(size_t area_size)
{
    size_t heap_size = 2 * area_size, cards = heap_size / CARD_SIZE, blocks = heap_size / BLOCK_SIZE;
    size_t tables = cards * sizeof(uint64_t) + cards / 2 * sizeof(CardMove) + blocks * (sizeof(Block) + 1);
    size_t size = heap_size + tables + 5 * HUGE_PAGE_SIZE;
    void *memory = pages_map(size, 0);
    if (!memory)
        return false;
    madvise(memory, size, MADV_DONTDUMP);

    uint8_t *cursor = (uint8_t *)align_up((uintptr_t)memory, HUGE_PAGE_SIZE);
    space.area_size = area_size;
    space.base = carve(&cursor, heap_size);
    space.starts = carve(&cursor, cards * sizeof(uint64_t));
    space.moves = carve(&cursor, cards / 2 * sizeof(CardMove));
    space.blocks = carve(&cursor, blocks * sizeof(Block));
    space.states = carve(&cursor, blocks);

    /* Each area begins with small pages, so that a small program stays small. */
    for (size_t area = 0; area < 2; area++)
        madvise(space.base + area * area_size + HUGE_PAGE_SIZE, area_size - HUGE_PAGE_SIZE, MADV_HUGEPAGE);
    return true;
}

bool space_start(Error *error)
{
    /* In a heap no larger than the card table covers, no two addresses share a card. Under `ulimit -v`, most must be
     * left for threads, code and LLVM. */
    size_t card_count = (size_t)GC_CARD_MASK + 1;
    for (size_t area_size = card_count * CARD_SIZE / 2; area_size >= SMALLEST_AREA; area_size /= 2) {
        if (area_size <= address_space_limit() / 5 && reserve(area_size)) {
            gc_cards = near_allocate_aligned(card_count, CARDS_PER_BLOCK);
            return true;
        }
    }
    return error_set(error, ERROR_OUT_OF_MEMORY, "cannot reserve memory for the heap: %s", strerror(errno));
}

size_t space_block_count(void)
{
    size_t count = 0;
    for (unsigned generation = 0; generation < GENERATION_COUNT; generation++)
        count += space.generations[generation].block_count;
    return count;
}

/* The lowest free block, so that the nursery reuses warm memory and the top of the heap can be given back. */
static size_t find_free_block(void)
{
    if (settings.gc_stress && search_from >= space_block_count() + STRESS_ROTATION)
        search_from = 0;
    const uint8_t *found = memchr(space.states + search_from, BLOCK_FREE, space.block_top - search_from);
    if (found)
        return (size_t)(found - space.states);
    if (space.block_top == space.area_size / BLOCK_SIZE)
        fatal("a collection ran out of the heap's %zu MB of address space", space.area_size / MEGABYTE);
    return space.block_top++;
}

static Span take_block(unsigned generation)
{
    size_t index = find_free_block();
    search_from = index + 1;
    space.states[index] = (uint8_t)generation;
    space.blocks[index].is_resident = true;
    space.generations[generation].block_count++;
    if (generation > 0)
        block_clear_cards(index);
    return (Span){block_start(index), block_start(index + 1)};
}

static void add_hole(Generation *generation, Span hole)
{
    if (span_size(hole) >= SMALLEST_HOLE)
        VECTOR_PUSH(&generation->holes, hole);
}

static Span *find_room(unsigned number, size_t size)
{
    Generation *generation = &space.generations[number];
    for (Spans *holes = &generation->holes; size <= LARGEST_HOLE_REQUEST && holes->count; holes->count--)
        if (span_size(holes->items[holes->count - 1]) >= size)
            return &holes->items[holes->count - 1];
    if (span_size(generation->fresh) < size) {
        add_hole(generation, generation->fresh);
        generation->fresh = take_block(number);
    }
    return &generation->fresh;
}

Span space_take(unsigned generation, size_t least, size_t most)
{
    Span *room = find_room(generation, least);
    size_t size = most > least ? most : least;
    Span taken = {room->start, size < span_size(*room) ? room->start + size : room->end};
    room->start = taken.end;
    space.generations[generation].bytes += span_size(taken);

    size_t index = block_index(taken.start);
    if (taken.end > block_start(index) + space.blocks[index].extent)
        space.blocks[index].extent = (uint32_t)(taken.end - block_start(index));
    return taken;
}

static bool rejoin(Span *room, Span unused)
{
    if (room->start != unused.end || block_index(room->end - 1) != block_index(unused.start))
        return false;
    room->start = unused.start;
    return true;
}

void space_return(unsigned number, Span unused)
{
    Generation *generation = &space.generations[number];
    Spans *holes = &generation->holes;
    generation->bytes -= span_size(unused);
    if (span_size(unused) && !rejoin(&generation->fresh, unused) &&
        !(holes->count && rejoin(&holes->items[holes->count - 1], unused)))
        add_hole(generation, unused);
}

static void empty(Generation *generation)
{
    generation->fresh = (Span){0};
    generation->holes.count = generation->bytes = generation->block_count = 0;
}

void space_condemn(unsigned oldest)
{
    for (size_t index = 0; index < space.block_top; index++)
        if (space.states[index] <= oldest)
            space.states[index] |= BLOCK_CONDEMNED;
    for (unsigned generation = 0; generation <= oldest; generation++)
        empty(&space.generations[generation]);
}

void space_promote_all(void)
{
    Generation *old = &space.generations[GC_OLDEST_GENERATION];
    for (Generation *young = space.generations; young < old; young++) {
        old->bytes += young->bytes;
        old->block_count += young->block_count;
        VECTOR_EACH (hole, &young->holes)
            add_hole(old, *hole);
        empty(young);
    }
    for (size_t index = 0; index < space.block_top; index++)
        if (space.states[index] != BLOCK_FREE)
            space.states[index] = GC_OLDEST_GENERATION;
}

void space_poison(Span span)
{
    if (settings.gc_stress && span.start < span.end)
        memset(span.start, POISON, span_size(span));
}

void space_free_block(size_t index)
{
    Block *block = &space.blocks[index];
    space_poison((Span){block_start(index), block_start(index) + block->extent});
    memset(block_starts(index), 0, align_up(block->extent, CARD_SIZE) / CARD_SIZE * sizeof(uint64_t));
    block->buffers.count = block->extent = block->live_bytes = 0;
    space.states[index] = BLOCK_FREE;
    if (index < search_from && !settings.gc_stress)
        search_from = index;
}

void space_keep_block(size_t index, unsigned generation)
{
    Block *block = &space.blocks[index];
    space.states[index] = (uint8_t)generation;
    space.generations[generation].block_count++;
    space.generations[generation].bytes += block->live_bytes;
    block->buffers.count = block->live_bytes = block->pin_weight = 0;
}

unsigned space_pinned_generation(size_t index)
{
    unsigned generation = space.states[index] & BLOCK_GENERATION;
    return space.blocks[index].pin_weight >= PROMOTED_PIN_WEIGHT ? generation_after(generation) : generation;
}

int gc_generation(const Object *object)
{
    if (!space_contains(object))
        return INT32_MAX;
    unsigned generation = generation_of(object) + (object_header(object)->collector & HEADER_MISSED_PROMOTIONS);
    return generation < GC_OLDEST_GENERATION ? (int)generation : GC_OLDEST_GENERATION;
}

static void vacate(unsigned generation, size_t index, Span hole)
{
    uint8_t *extent = block_start(index) + space.blocks[index].extent;
    space_poison((Span){hole.start, hole.end < extent ? hole.end : extent});
    add_hole(&space.generations[generation], hole);
}

void space_keep_pinned_block(size_t index, unsigned collected_generation)
{
    unsigned generation = space_pinned_generation(index);
    bool stays_behind = generation == (space.states[index] & BLOCK_GENERATION);
    Block *block = &space.blocks[index];
    uint8_t *free_from = block_start(index);
    block->live_bytes = 0;
    BlockWalk walk = block_walk(index);
    for (Object *object; (object = block_walk_next(&walk));) {
        unsigned age = (unsigned)gc_generation(object);
        if (stays_behind && age <= collected_generation && age < GC_OLDEST_GENERATION)
            object_header(object)->collector++;
        vacate(generation, index, (Span){free_from, object_start(object)});
        free_from = object_start(object) + object_size(object);
        block->live_bytes += (uint32_t)object_size(object);
    }
    vacate(generation, index, (Span){free_from, block_start(index + 1)});
    space_keep_block(index, generation);
}

void space_release_blocks(size_t first, size_t end)
{
    while (first < end) {
        size_t next = first;
        for (; next < end && space.blocks[next].is_resident; next++)
            space.blocks[next].is_resident = false;
        if (next > first)
            madvise(block_start(first), (next - first) * BLOCK_SIZE, MADV_DONTNEED);
        first = next + 1;
    }
}

void space_release(size_t spare_bytes)
{
    size_t index = 0;
    for (size_t spared = 0; index < space.block_top && spared < spare_bytes; index++)
        spared += space.states[index] == BLOCK_FREE ? BLOCK_SIZE : 0;
    while (index < space.block_top) {
        size_t end = index;
        while (end < space.block_top && space.states[end] == BLOCK_FREE)
            end++;
        space_release_blocks(index, end);
        index = end + 1;
    }
}

void space_clear_cards(size_t first_block, size_t end_block)
{
    for (size_t index = first_block; index < end_block; index++)
        if (space.states[index] != BLOCK_FREE)
            block_clear_cards(index);
}

static void index_buffer(Span buffer)
{
    while (buffer.start < buffer.end) {
        const Object *object = object_starting_at(buffer.start);
        CHECK(near_is_data(object->type), "a new object has no type: something wrote past its neighbour's end");
        *start_word(object) |= start_bit(object);
        buffer.start += object_size(object);
    }
}

void space_index_block(size_t index)
{
    Spans *buffers = &space.blocks[index].buffers;
    VECTOR_EACH (buffer, buffers)
        index_buffer(*buffer);
    buffers->count = 0;
}

void space_walk(ObjectVisitor *visit, void *context)
{
    for (size_t index = 0; index < space.block_top; index++)
        space_index_block(index);
    for (size_t index = 0; index < space.block_top; index++) {
        if (space.states[index] == BLOCK_FREE)
            continue;
        BlockWalk walk = block_walk(index);
        for (Object *object; (object = block_walk_next(&walk));)
            visit(object, context);
    }
}

/* Indexing costs a walk, so only the one buffer that a root points into gets it. */
static void index_buffer_at(const uint8_t *address)
{
    Spans *buffers = &space.blocks[block_index(address)].buffers;
    VECTOR_EACH (buffer, buffers) {
        if (address >= buffer->start && address < buffer->end) {
            index_buffer(*buffer);
            *buffer = buffers->items[--buffers->count];
            return;
        }
    }
}

static Object *last_start_up_to(const uint8_t *address)
{
    size_t offset = space_offset(address), card = offset / CARD_SIZE;
    uint64_t bits = space.starts[card] & (UINT64_MAX >> (63 - offset / sizeof(void *) % 64));
    while (!bits && card % CARDS_PER_BLOCK)
        bits = space.starts[--card];
    if (bits)
        return object_starting_at(space.base + card * CARD_SIZE +
                                  sizeof(void *) * (63 - (size_t)__builtin_clzll(bits)));
    Object *covering = space.blocks[block_index(address)].covering;
    return covering && has_start(covering) ? covering : NULL;
}

Object *space_object_at(const uint8_t *address)
{
    Object *object = last_start_up_to(address);
    return object && address < object_start(object) + object_size(object) ? object : NULL;
}

Object *space_find(const void *pointer)
{
    /* No byref points at a header, so an address there is the end of the object before. */
    const uint8_t *address = (const uint8_t *)((uintptr_t)pointer - sizeof(ObjectHeader));
    if (!space_contains(address))
        return NULL;
    index_buffer_at(address);
    return space_object_at(address);
}
