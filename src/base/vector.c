#include "base/vector.h"

#include <string.h>

void *vector_grow(Arena *arena_or_null, void *items, size_t *capacity, size_t item_size)
{
    size_t old_size = *capacity * item_size;
    *capacity = *capacity ? *capacity * 2 : 8;
    if (!arena_or_null)
        return memory_resize(items, *capacity * item_size);
    void *moved = arena_allocate(arena_or_null, *capacity * item_size);
    return old_size ? memcpy(moved, items, old_size) : moved;
}
