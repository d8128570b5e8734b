#include "base/memory.h"

#include "base/reserve.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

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
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    void *block;
    while ((block = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, -1, 0)) == MAP_FAILED)
        reserve_draw(purpose);
    memory_use_small_pages(block, size);
    return block;
}

void memory_use_small_pages(const void *start, size_t size)
{
    size_t offset = (uintptr_t)start % (size_t)getpagesize();
    madvise((char *)start - offset, offset + size, MADV_NOHUGEPAGE);
}
