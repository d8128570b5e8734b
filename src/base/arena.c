#include "base/arena.h"

#include <stdlib.h>

/* Chunks double, so that a small arena takes little memory and a large one allocates seldom. For AddressSanitizer each
 * block is a chunk, so that it sees an overrun. */
#ifdef __has_feature
#define IS_SANITIZED __has_feature(address_sanitizer)
#else
#define IS_SANITIZED 0
#endif
enum { FIRST_CHUNK_SIZE = 8 << 10, LARGEST_CHUNK_SIZE = IS_SANITIZED ? 0 : 64 << 10 };

typedef struct ArenaChunk {
    struct ArenaChunk *previous;
    size_t size;
    uint8_t data[];
} ArenaChunk;

void arena_grow(Arena *arena, size_t size)
{
    size_t chunk_size = arena->chunks ? arena->chunks->size * 2 : FIRST_CHUNK_SIZE;
    if (chunk_size > LARGEST_CHUNK_SIZE)
        chunk_size = LARGEST_CHUNK_SIZE;
    if (chunk_size < size)
        chunk_size = size;
    ArenaChunk *chunk = memory_resize(NULL, sizeof(ArenaChunk) + chunk_size);
    chunk->previous = arena->chunks;
    chunk->size = chunk_size;
    *arena = (Arena){.chunks = chunk, .cursor = chunk->data, .remaining = chunk_size};
}

void arena_free(Arena *arena)
{
    for (ArenaChunk *chunk = arena->chunks, *previous; chunk; chunk = previous) {
        previous = chunk->previous;
        free(chunk);
    }
    *arena = (Arena){0};
}
