/* gc/compact.c: the second half of a full collection. It moves the survivors of sparse blocks together, keeping their
 * order, then corrects every reference and card.
 *
 * The objects that start on one card move as a group, so a CardMove is enough to work out each one's new address.
 * Nothing is left in the old place: an emptied block takes the next block's survivors, and no room is needed to spare.
 */
#include "base/settings.h"
#include "gc/collection.h"
#include "gc/fixed.h"
#include "gc/scan.h"

#include <string.h>

enum { TOLERATED_WASTE = 8, OBJECTS_AHEAD = 16 };

/* A block that is at least this full stays where it is. */
enum { DENSE = BLOCK_SIZE / 4 * 3, DENSE_ON_REQUEST = BLOCK_SIZE / 16 * 15 };

static Span destinations[GENERATION_COUNT];
static bool *has_moved; /* For each block. */

static size_t group_size(const uint8_t *card_start, uint64_t starts, bool *has_pin)
{
    size_t size = 0;
    for (; starts; starts &= starts - 1) {
        const Object *object = first_object_of(card_start, starts);
        *has_pin |= (object_header(object)->collector & HEADER_PINNED) != 0;
        size += object_size(object);
    }
    return size;
}

static uint8_t *take(unsigned generation, size_t size)
{
    Span *destination = &destinations[generation];
    if (span_size(*destination) < size) {
        space_return(generation, *destination);
        *destination = space_take(generation, size, GC_BUFFER_SIZE);
    }
    destination->start += size;
    return destination->start - size;
}

static CardMove move_group(uint8_t *card_start, uint64_t *starts, unsigned generation)
{
    bool has_pin = false;
    size_t total = group_size(card_start, *starts, &has_pin);
    if (has_pin)
        return (CardMove){card_start, UINT64_MAX};

    CardMove move = {take(generation, total), 0};
    for (uint8_t *to = move.destination; *starts; *starts &= *starts - 1) {
        const Object *object = first_object_of(card_start, *starts);
        size_t size = object_size(object), words = size / sizeof(void *);
        move.words |= (words < 64 ? ((uint64_t)1 << words) - 1 : UINT64_MAX) << __builtin_ctzll(*starts);
        memcpy(to, object_start(object), size);
        *start_word(object_starting_at(to)) |= start_bit(object_starting_at(to));
        to += size;
    }
    return move;
}

static void move_block(size_t index)
{
    unsigned generation = generation_after(space.states[index] & BLOCK_GENERATION);
    BlockWalk scout = block_walk(index);
    for (const Object *object; (object = block_walk_next(&scout));)
        __builtin_prefetch(object);
    size_t first = index * CARDS_PER_BLOCK, end = first + align_up(space.blocks[index].extent, CARD_SIZE) / CARD_SIZE;
    for (size_t card = first; card < end; card++)
        if (space.starts[card])
            space.moves[card] = move_group(space.base + card * CARD_SIZE, &space.starts[card], generation);
    has_moved[index] = true;
    if (space.blocks[index].pin_weight)
        space_keep_pinned_block(index, GC_OLDEST_GENERATION);
    else
        space_free_block(index);
}

/* Moving anything costs a pass over every survivor, so it has to win back a fair part of the heap. */
static bool is_worth_moving(void)
{
    size_t live = fixed.bytes, waste = 0;
    for (size_t index = 0; index < space.block_top; index++) {
        size_t bytes = space.blocks[index].live_bytes;
        live += bytes;
        waste += bytes && bytes < DENSE ? BLOCK_SIZE - bytes : 0;
    }
    return collection.cause != CAUSE_BUDGET || settings.gc_stress || waste > live / TOLERATED_WASTE;
}

/* Frees the empty blocks, and promotes where they lie those that hold at least `dense` bytes. */
static void settle_blocks(size_t dense)
{
    for (size_t index = 0; index < space.block_top; index++) {
        if (!(space.states[index] & BLOCK_CONDEMNED))
            continue;
        if (space.blocks[index].live_bytes == 0)
            space_free_block(index);
        else if (space.blocks[index].live_bytes >= dense)
            space_keep_block(index, generation_after(space.states[index] & BLOCK_GENERATION));
    }
}

static void move_survivors(void)
{
    settle_blocks(settings.gc_stress ? SIZE_MAX : collection.cause == CAUSE_BUDGET ? DENSE : DENSE_ON_REQUEST);
    for (size_t index = 0; index < space.block_top; index++)
        if (space.states[index] & BLOCK_CONDEMNED)
            move_block(index);
    for (unsigned generation = 0; generation < GENERATION_COUNT; generation++) {
        space_return(generation, destinations[generation]);
        destinations[generation] = (Span){0};
    }
}

static inline Object *forward(Object *object)
{
    if (!space_is_moving(object) || !has_moved[block_index(object)])
        return object;
    const CardMove *move = &space.moves[space_offset(object_start(object)) / CARD_SIZE];
    size_t words_before = (size_t)__builtin_popcountll(move->words & (start_bit(object) - 1));
    return object_starting_at(move->destination + words_before * sizeof(void *));
}

static ALWAYS_INLINE void visit(void *holder_generation, Object **slot)
{
    if (!space_is_moving(*slot))
        return;
    Object *object = forward(*slot);
    if (object != *slot)
        *slot = object;
    unsigned generation = space.states[block_index(object)];
    if (generation < *(unsigned *)holder_generation)
        *card_of(slot) |= 1U << generation;
}

static void update_block(size_t index)
{
    unsigned generation = space.states[index];
    block_clear_cards(index);
    BlockWalk walk = block_walk(index), scout = walk;
    for (int lead = 0; lead < OBJECTS_AHEAD; lead++)
        __builtin_prefetch(block_walk_next(&scout));
    for (Object *object; (object = block_walk_next(&walk));) {
        __builtin_prefetch(block_walk_next(&scout));
        scan_object(object->type, object, visit, &generation);
    }
}

static void update_fixed_area(void)
{
    unsigned generation = GC_OLDEST_GENERATION;
    space_clear_cards(fixed_first_block(), fixed_end_block());
    VECTOR_EACH (object, &fixed.objects)
        if (has_start(*object))
            scan_object((*object)->type, *object, visit, &generation);
}

void compact(void)
{
    if (!is_worth_moving()) {
        /* Every block goes up one generation, so the cards are still right. */
        settle_blocks(0);
        return;
    }
    has_moved = memory_allocate(space.block_top + 1);
    move_survivors();
    for (size_t index = 0; index < space.block_top; index++)
        if (space.states[index] != BLOCK_FREE)
            update_block(index);
    update_fixed_area();
    VECTOR_EACH (root, &collection.roots)
        root->object = forward(root->object);
    gc_handles_forward(forward);
    finalization_forward(forward);
    free(has_moved);
}
