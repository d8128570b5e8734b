/* gc/evacuate.c: a young collection. Survivors are copied into the next generation, depth first.
 *
 * Once an object is reached its type word holds its new address, its new generation and FORWARDED. A pinned object is
 * forwarded to itself before anything is copied, so the copy loop has no test for pins. */
#include "gc/collection.h"
#include "gc/fixed.h"
#include "gc/scan.h"

#include <string.h>

enum { FORWARDED = 1, GENERATION_SHIFT = 1, TAG_MASK = 7, LONGEST_INLINE_COPY = 256 };
enum { RUNS_AHEAD = 4, CACHE_LINE = 64 };

/* Every loop works on a copy of this in its own frame, which the compiler keeps in registers. */
typedef struct {
    uint8_t *base;
    size_t area_size;
    const uint8_t *states;
    uint64_t *starts;
    Object **top, **end; /* Of the stack of copies that have still to be scanned. */
    unsigned holder;     /* The generation of the object being scanned. */
} Evacuation;

static Span destinations[GENERATION_COUNT];
static uint8_t *first_copies[GENERATION_COUNT]; /* Where each destination began. */

static ALWAYS_INLINE Evacuation begin(void)
{
    Objects *work = &collection.work;
    return (Evacuation){
        space.base, space.area_size, space.states, space.starts, work->items, work->items + work->capacity, 0};
}

static uintptr_t forwarding_word(const Object *destination, unsigned generation)
{
    return (uintptr_t)destination | generation << GENERATION_SHIFT | FORWARDED;
}

static void close_destination(unsigned generation)
{
    if (generation == 1)
        survivors_note_copies((Span){first_copies[generation], destinations[generation].start});
    space_return(generation, destinations[generation]);
    destinations[generation] = (Span){0};
    first_copies[generation] = NULL;
}

static __attribute__((noinline)) void refill(unsigned generation, size_t size)
{
    close_destination(generation);
    destinations[generation] = space_take(generation, size, GC_BUFFER_SIZE);
    first_copies[generation] = destinations[generation].start;
}

static ALWAYS_INLINE void push(Evacuation *evacuation, Object *object)
{
    if (__builtin_expect(evacuation->top == evacuation->end, 0)) {
        Objects *work = &collection.work;
        size_t count = work->capacity;
        work->items = vector_grow(NULL, work->items, &work->capacity, sizeof(Object *));
        evacuation->top = work->items + count;
        evacuation->end = work->items + work->capacity;
    }
    *evacuation->top++ = object;
}

/* `size` is at least 24. The last piece may overlap the one before. */
static ALWAYS_INLINE void copy_bytes(uint8_t *to, const uint8_t *from, size_t size)
{
    if (size > LONGEST_INLINE_COPY) {
        memcpy(to, from, size);
        return;
    }
    memcpy(to, from, 16);
    memcpy(to + size - 16, from + size - 16, 16);
    for (size_t done = 16; done < size - 16; done += 16) {
        memcpy(to + done, from + done, 16);
        __asm__(""); /* Or the compiler turns the loop into a call. */
    }
}

static ALWAYS_INLINE Object *copy(Evacuation *evacuation, Object *object, unsigned generation)
{
    uint32_t flags = object->type->flags;
    size_t size = object_size(object);
    Span *destination = &destinations[generation];
    if (__builtin_expect(span_size(*destination) < size, 0))
        refill(generation, size);
    uint8_t *start = destination->start;
    destination->start = start + size;
    copy_bytes(start, object_start(object), size);

    Object *moved = object_starting_at(start);
    *(uintptr_t *)object = forwarding_word(moved, generation);
    evacuation->starts[(size_t)(start - evacuation->base) / CARD_SIZE] |= start_bit(moved);
    if (flags & TYPE_CONTAINS_REFERENCES)
        push(evacuation, moved);
    return moved;
}

static ALWAYS_INLINE unsigned visit_fixed(Evacuation *evacuation, Object *object)
{
    if (fixed_is_unreached(object)) {
        fixed_reach(object);
        survivors_note_copies((Span){object_start(object), object_start(object) + object_size(object)});
        if (object->type->flags & TYPE_CONTAINS_REFERENCES)
            push(evacuation, object);
    }
    return generation_of(object);
}

static ALWAYS_INLINE void visit(void *context, Object **slot)
{
    Evacuation *evacuation = context;
    Object *object = *slot;
    size_t offset = (uintptr_t)object - (uintptr_t)evacuation->base;
    if (offset >= 2 * evacuation->area_size)
        return;
    unsigned generation = evacuation->states[offset >> BLOCK_SHIFT];
    if (__builtin_expect(offset >= evacuation->area_size, 0)) {
        generation = visit_fixed(evacuation, object);
    } else if (generation & BLOCK_CONDEMNED) {
        uintptr_t word = *(uintptr_t *)object;
        if (word & FORWARDED) {
            generation = (word & TAG_MASK) >> GENERATION_SHIFT;
            *slot = (Object *)(word & ~(uintptr_t)TAG_MASK);
        } else {
            generation = generation - BLOCK_CONDEMNED + 1;
            *slot = copy(evacuation, object, generation);
        }
    }
    if (generation < evacuation->holder)
        *card_of(slot) |= 1U << generation;
}

static __attribute__((noinline)) void drain(Object **top)
{
    Evacuation evacuation = begin();
    evacuation.top = top;
    while (evacuation.top != collection.work.items) {
        Object *object = *--evacuation.top;
        evacuation.holder = evacuation.states[(size_t)((uint8_t *)object - evacuation.base) >> BLOCK_SHIFT];
        scan_object(object->type, object, visit, &evacuation);
    }
}

static void keep(Object **slot)
{
    Evacuation evacuation = begin();
    visit(&evacuation, slot);
    drain(evacuation.top);
}

static bool survives(Object **slot)
{
    if (!space_is_moving(*slot))
        return !space_contains(*slot) || !fixed_is_unreached(*slot);
    if (!(space.states[block_index(*slot)] & BLOCK_CONDEMNED))
        return true;
    uintptr_t word = *(uintptr_t *)*slot;
    if (word & FORWARDED)
        *slot = (Object *)(word & ~(uintptr_t)TAG_MASK);
    return word & FORWARDED;
}

/* Scans what lies on a run of cards, beginning with the object that reaches into it. */
static void scan_cards(Span run)
{
    Evacuation evacuation = begin();
    evacuation.holder = space.states[block_index(run.start)];
    const uint64_t *word = &space.starts[space_offset(run.start) / CARD_SIZE];
    Object *object = *word & 1 ? NULL : space_object_at(run.start);
    const uint8_t *card_start = run.start;
    for (uint64_t bits = *word;; bits &= bits - 1) {
        if (object && (space_is_moving(object) || !fixed_is_unreached(object)))
            scan_part(object, run, visit, &evacuation);
        while (!bits && (card_start += CARD_SIZE) < run.end)
            bits = *++word;
        if (!bits)
            break;
        object = first_object_of(card_start, bits);
    }
    drain(evacuation.top);
}

/* The first card from `card` on that has any of the bits in `wanted`, or CARDS_PER_BLOCK. */
static size_t next_card(const uint8_t *cards, size_t card, uint8_t wanted)
{
    uint64_t mask = wanted * (UINT64_MAX / UINT8_MAX), lanes = UINT64_MAX << (card % 8 * 8);
    for (size_t word = card / 8; word < CARDS_PER_BLOCK / 8; word++, lanes = UINT64_MAX) {
        uint64_t found = ((const uint64_t *)cards)[word] & mask & lanes;
        if (found)
            return word * 8 + (size_t)__builtin_ctzll(found) / 8;
    }
    return CARDS_PER_BLOCK;
}

/* Most old blocks are clean, and this loop has no exit, so it is vectorised. */
static bool has_card(const uint8_t *cards, uint8_t wanted)
{
    uint64_t any = 0;
    for (size_t word = 0; word < CARDS_PER_BLOCK / 8; word++)
        any |= ((const uint64_t *)cards)[word];
    return any & wanted * (UINT64_MAX / UINT8_MAX);
}

/* Dirty cards are scattered, so each run of them is prefetched well before it is scanned. */
typedef struct {
    Span runs[RUNS_AHEAD];
    size_t count;
} RunQueue;

static void queue_run(RunQueue *queue, Span run)
{
    Span *entry = &queue->runs[queue->count++ % RUNS_AHEAD];
    if (run.start) {
        __builtin_prefetch(&space.starts[space_offset(run.start) / CARD_SIZE]);
        for (ptrdiff_t line = -CACHE_LINE; line < CARD_SIZE; line += CACHE_LINE)
            __builtin_prefetch(run.start + line);
    }
    if (entry->start)
        scan_cards(*entry);
    *entry = run;
}

static void scan_blocks(size_t first, size_t end)
{
    RunQueue queue = {0};
    uint8_t wanted = (uint8_t)((2U << collection.generation) - 1);
    for (size_t index = first; index < end; index++) {
        uint8_t *start = block_start(index), *cards = card_of(start);
        if (space.states[index] > GC_OLDEST_GENERATION || !has_card(cards, wanted))
            continue;
        space_index_block(index);
        for (size_t card = 0; (card = next_card(cards, card, wanted)) < CARDS_PER_BLOCK;) {
            uint8_t *run_start = start + card * CARD_SIZE;
            while (card < CARDS_PER_BLOCK && cards[card] & wanted)
                cards[card++] = 0;
            queue_run(&queue, (Span){run_start, start + card * CARD_SIZE});
        }
    }
    for (int left = 0; left < RUNS_AHEAD; left++)
        queue_run(&queue, (Span){0});
}

static void forward_pins(void)
{
    for (size_t index = 0; collection.pins.count && index < space.block_top; index++) {
        if (space.blocks[index].pin_weight) {
            memset(block_starts(index), 0, CARDS_PER_BLOCK * sizeof(uint64_t));
            block_clear_cards(index);
        }
    }
    VECTOR_EACH (pin, &collection.pins)
        *(uintptr_t *)pin->object = forwarding_word(pin->object, space_pinned_generation(block_index(pin->object)));
}

static void scan_pin(const Pin *pin)
{
    Evacuation evacuation = begin();
    evacuation.holder = space_pinned_generation(block_index(pin->object));
    scan_object(pin->type, pin->object, visit, &evacuation);
    drain(evacuation.top);
}

static void finish(void)
{
    for (unsigned generation = 0; generation < GENERATION_COUNT; generation++)
        close_destination(generation);
    VECTOR_EACH (pin, &collection.pins) {
        pin->object->type = pin->type;
        *start_word(pin->object) |= start_bit(pin->object);
    }
    for (size_t index = 0; index < space.block_top; index++) {
        if (space.blocks[index].pin_weight)
            space_keep_pinned_block(index, collection.generation);
        else if (space.states[index] & BLOCK_CONDEMNED)
            space_free_block(index);
    }
}

void evacuate(void)
{
    fixed_condemn(collection.generation);
    forward_pins();
    /* Cards come first, so that few of the copies land on dirty cards and are scanned twice. */
    scan_blocks(0, space.block_top);
    scan_blocks(fixed_first_block(), fixed_end_block());
    VECTOR_EACH (pin, &collection.pins)
        scan_pin(pin);
    VECTOR_EACH (root, &collection.roots)
        keep(&root->object);
    settle_weak_references(&(Tracer){survives, keep});
    finish();
    fixed_free_unreached();
}
