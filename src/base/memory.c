#include "base/memory.h"

#include "base/pages.h"
#include "base/reserve.h"

#include <stdlib.h>
#include <string.h>

static const char purpose[] = "the runtime's own data";

void *memory_allocate(size_t size)
{
    void *block;
    while (!(block = calloc(1, size ? size : 1)))
        reserve_draw(purpose);
    return block;
}

void *memory_allocate_aligned(size_t size, size_t alignment)
{
    void *block;
    while (!(block = aligned_alloc(alignment, size)))
        reserve_draw(purpose);
    return memset(block, 0, size);
}

void *memory_resize(void *block, size_t size)
{
    void *moved;
    while (!(moved = realloc(block, size ? size : 1)))
        reserve_draw(purpose);
    return moved;
}

void *memory_duplicate(const void *source, size_t size)
{
    void *copy = memory_resize(NULL, size);
    return size ? memcpy(copy, source, size) : copy;
}

void *memory_map(size_t size)
{
    void *block;
    while (!(block = pages_map(size, 0)))
        reserve_draw(purpose);
    return block;
}
