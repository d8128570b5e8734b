/* base/arena.h: memory that is freed all at once. A zeroed Arena is empty. Not thread-safe. */
#pragma once

#include "base/memory.h"

#include <stdint.h>
#include <string.h>

typedef struct {
    struct ArenaChunk *chunks;
    uint8_t *cursor;
    size_t remaining;
} Arena;

void arena_grow(Arena *arena, size_t size);
void arena_free(Arena *arena);

/* Zeroed and 8-aligned. */
static inline void *arena_allocate(Arena *arena, size_t size)
{
    size = align_up(size, 8);
    if (size >= arena->remaining)
        arena_grow(arena, size);
    void *block = arena->cursor;
    arena->cursor += size;
    arena->remaining -= size;
    return memset(block, 0, size);
}

#define ARENA_NEW(arena, T) ((T *)arena_allocate(arena, sizeof(T)))
#define ARENA_ARRAY(arena, T, count) ((T *)arena_allocate(arena, sizeof(T) * (size_t)(count)))
