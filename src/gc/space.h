/* gc/space.h: the heap's address space and its side tables. Private to gc/.
 *
 * One reservation holds two areas of equal size. The moving area is cut into blocks, each free or of one generation.
 * The fixed area (gc/fixed.h) holds large and pinned objects. As holders of references they count as the oldest
 * generation, but a new large object can be collected with the young ones.
 *
 * P1  In the moving area an object lies within one block.
 * P2  `starts` has a bit at the header of each object that the last collection of its generation kept, or that has
 *     been put there since. The exception is the objects in Block.buffers, until they are indexed.
 *     Memory that no such object covers holds anything, and is never read.
 * P3  A slot that refers to a younger generation than its holder's lies on a card with bit 0 or that generation's bit.
 *     The write barrier sets bit 0 alone.
 * P4  `space.lock` guards all of gc/. Its holders never wait for a collection, and a collection holds it throughout. */
#pragma once

#include "base/vector.h"
#include "gc/heap.h"

#include <pthread.h>
#include <string.h>

enum {
    MEGABYTE = 1 << 20,
    BLOCK_SHIFT = 18,
    BLOCK_SIZE = 1 << BLOCK_SHIFT,
    CARD_SIZE = 1 << GC_CARD_SHIFT, /* 64 words, so one word of `starts` describes one card. */
    CARDS_PER_BLOCK = BLOCK_SIZE / CARD_SIZE,
    GENERATION_COUNT = GC_OLDEST_GENERATION + 1,
};

/* A block's state. In the fixed area, only the blocks under objects with references are not free. */
enum { BLOCK_GENERATION = 3, BLOCK_CONDEMNED = 4, BLOCK_FREE = 8 };

/* ObjectHeader.collector. The other bits are the tag of gc/watch.h. */
enum {
    HEADER_MISSED_PROMOTIONS = 3, /* How many generations it is behind the one that programs are told. */
    HEADER_SUPPRESSED = 4,        /* GC.SuppressFinalize */
    HEADER_PINNED = 8,            /* Only during a collection. In the fixed area: condemned, and not yet reached. */
    HEADER_SURVIVED = 16,         /* The watcher has been told so. */
};

typedef struct {
    uint8_t *start, *end;
} Span;

typedef VECTOR(Span) Spans;
typedef VECTOR(Object *) Objects;

typedef struct {
    Spans buffers;       /* Runs of new objects that have no bits in `starts` yet. */
    Object *covering;    /* Fixed area: the last object that was put across the block's first byte. */
    uint32_t extent;     /* How far into the block memory has been handed out. */
    uint32_t live_bytes; /* During a full collection. */
    uint32_t pin_weight; /* During a collection: nonzero if it holds pinned objects. */
    bool is_resident;    /* False while it has no pages, and so reads as zero. */
} Block;

typedef struct {
    Span fresh;  /* What is left of its newest block. */
    Spans holes; /* Free memory between pinned objects. */
    size_t bytes, block_count;
} Generation;

/* Where the objects that start on one card went in a compaction (gc/compact.c). */
typedef struct {
    uint8_t *destination;
    uint64_t words; /* A bit for each word of the card that went along. */
} CardMove;

typedef struct {
    uint8_t *base;
    size_t area_size;
    uint8_t *states;
    uint64_t *starts;
    Block *blocks;
    CardMove *moves;
    size_t block_top; /* No block of the moving area has been used from here up. */
    Generation generations[GENERATION_COUNT];
    Object *unseen_large; /* For gc/census.c: the latest, until more memory is taken or traced. */
    size_t unseen_large_bytes;
    GcHost host;
    pthread_mutex_t lock;
} Space;

extern Space space;

bool space_start(Error *error);

/* Between `least` and `most` bytes for a generation, not zeroed. space_return() takes back an unused end. */
Span space_take(unsigned generation, size_t least, size_t most);
void space_return(unsigned number, Span unused);
size_t space_block_count(void);

/* Empties the generations up to `oldest`. Each of their blocks must then be freed or kept. */
void space_condemn(unsigned oldest);
void space_free_block(size_t index);
void space_keep_block(size_t index, unsigned generation);                  /* Block.live_bytes says what it holds. */
void space_keep_pinned_block(size_t index, unsigned collected_generation); /* It holds the objects in `starts`. */

/* Makes every block old. Then no card is needed, and the caller clears them. */
void space_promote_all(void);

/* The generation of a condemned block with pins once the collection is over. */
unsigned space_pinned_generation(size_t index);

/* Gives free blocks back to the system, but for the lowest `spare_bytes`. */
void space_release(size_t spare_bytes);
void space_release_blocks(size_t first, size_t end);

void space_clear_cards(size_t first_block, size_t end_block);
void space_index_block(size_t index);

/* Every object of the moving area, in address order. It indexes them all first. */
typedef void ObjectVisitor(Object *object, void *context);
void space_walk(ObjectVisitor *visit, void *context);

/* The object that occupies the byte at `address`, or NULL. Its block is indexed. */
Object *space_object_at(const uint8_t *address);

/* The object that a byref leads into or just past, or NULL. `pointer` may hold any bits. */
Object *space_find(const void *pointer);

/* Under stress, fills memory that objects have left with a pattern that faults when followed. */
void space_poison(Span span);

static inline size_t span_size(Span span)
{
    return (size_t)(span.end - span.start);
}

static inline uint8_t *object_start(const Object *object)
{
    return (uint8_t *)object_header(object);
}

static inline Object *object_starting_at(const uint8_t *start)
{
    return (Object *)(start + sizeof(ObjectHeader));
}

static inline size_t space_offset(const void *address)
{
    return (uintptr_t)address - (uintptr_t)space.base;
}

static inline bool space_contains(const void *address)
{
    return space_offset(address) < 2 * space.area_size;
}

static inline bool space_is_moving(const void *address)
{
    return space_offset(address) < space.area_size;
}

static inline size_t block_index(const void *address)
{
    return space_offset(address) >> BLOCK_SHIFT;
}

static inline uint8_t *block_start(size_t index)
{
    return space.base + (index << BLOCK_SHIFT);
}

static inline uint64_t *block_starts(size_t index)
{
    return space.starts + index * CARDS_PER_BLOCK;
}

static inline uint8_t *card_of(const void *address)
{
    return &gc_cards[((uintptr_t)address >> GC_CARD_SHIFT) & GC_CARD_MASK];
}

/* The cards of one block are consecutive. */
static inline void block_clear_cards(size_t index)
{
    memset(card_of(block_start(index)), 0, CARDS_PER_BLOCK);
}

/* GENERATION_COUNT for null and for anything else outside the heap. */
static inline unsigned generation_of(const Object *object)
{
    if (space_is_moving(object))
        return space.states[block_index(object)] & BLOCK_GENERATION;
    if (!space_contains(object))
        return GENERATION_COUNT;
    return GC_OLDEST_GENERATION - (object_header(object)->collector & HEADER_MISSED_PROMOTIONS);
}

static inline unsigned generation_after(unsigned generation)
{
    return generation < GC_OLDEST_GENERATION ? generation + 1 : GC_OLDEST_GENERATION;
}

static inline uint64_t *start_word(const Object *object)
{
    return &space.starts[space_offset(object_start(object)) / CARD_SIZE];
}

static inline uint64_t start_bit(const Object *object)
{
    return (uint64_t)1 << ((uintptr_t)object_start(object) / sizeof(void *) % 64);
}

static inline bool has_start(const Object *object)
{
    return *start_word(object) & start_bit(object);
}

/* The object whose bit is the lowest in `bits`, a word of `starts` for the card at `card_start`. */
static inline Object *first_object_of(const uint8_t *card_start, uint64_t bits)
{
    return object_starting_at(card_start + sizeof(void *) * (size_t)__builtin_ctzll(bits));
}

/* Steps through the objects of an indexed block in address order. */
typedef struct {
    const uint64_t *word, *last_word;
    const uint8_t *card_start;
    uint64_t bits;
} BlockWalk;

static inline BlockWalk block_walk(size_t index)
{
    const uint64_t *first = block_starts(index);
    return (BlockWalk){first, first + (space.blocks[index].extent - 1) / CARD_SIZE, block_start(index), *first};
}

static inline Object *block_walk_next(BlockWalk *walk)
{
    while (!walk->bits) {
        if (walk->word == walk->last_word)
            return NULL;
        walk->bits = *++walk->word;
        walk->card_start += CARD_SIZE;
    }
    Object *object = first_object_of(walk->card_start, walk->bits);
    walk->bits &= walk->bits - 1;
    return object;
}
