/* base/memory.h: native memory. None of these returns NULL: base/reserve.h says what happens when it runs out. */
#pragma once

#include <stddef.h>

void *memory_allocate(size_t size) __attribute__((returns_nonnull));                           /* Zeroed. */
void *memory_allocate_aligned(size_t size, size_t alignment) __attribute__((returns_nonnull)); /* Zeroed. */
void *memory_resize(void *block, size_t size) __attribute__((returns_nonnull));
void *memory_duplicate(const void *source, size_t size) __attribute__((returns_nonnull));

/* Zeroed pages that appear as they are used. munmap() frees them. */
void *memory_map(size_t size) __attribute__((returns_nonnull));

/* `alignment` is a power of two. */
static inline size_t align_up(size_t value, size_t alignment)
{
    return (value + alignment - 1) & ~(alignment - 1);
}
