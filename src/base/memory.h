/* base/memory.h: the C heap. None of these returns NULL: running out of native memory is fatal. */
#pragma once

#include <stddef.h>

void *memory_allocate(size_t size) __attribute__((returns_nonnull)); /* Zeroed. */
void *memory_resize(void *block, size_t size) __attribute__((returns_nonnull));
void *memory_duplicate(const void *source, size_t size) __attribute__((returns_nonnull));

/* `alignment` is a power of two. */
static inline size_t align_up(size_t value, size_t alignment)
{
    return (value + alignment - 1) & ~(alignment - 1);
}
