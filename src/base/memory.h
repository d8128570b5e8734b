/* base/memory.h: native memory. None of these returns NULL: base/reserve.h says what happens when it runs out. */
#pragma once

#include <stddef.h>

void *memory_allocate(size_t size) __attribute__((returns_nonnull));                           /* Zeroed. */
void *memory_allocate_aligned(size_t size, size_t alignment) __attribute__((returns_nonnull)); /* Zeroed. */
void *memory_resize(void *block, size_t size) __attribute__((returns_nonnull));
void *memory_duplicate(const void *source, size_t size) __attribute__((returns_nonnull));

/* Zeroed pages that appear as they are used. munmap() frees them. */
void *memory_map(size_t size) __attribute__((returns_nonnull));

/* For memory of which little is used. Where huge pages are the default, as on Debian, touching a byte takes 2 MB. */
void memory_use_small_pages(const void *start, size_t size);

/* The same for a static array. */
#define SPARSE_ARRAY(array)                                                    \
    __attribute__((constructor)) static void use_small_pages_for_##array(void) \
    {                                                                          \
        memory_use_small_pages((const void *)(array), sizeof(array));          \
    }

/* `alignment` is a power of two. */
static inline size_t align_up(size_t value, size_t alignment)
{
    return (value + alignment - 1) & ~(alignment - 1);
}
