#include "base/memory.h"

#include "base/check.h"

#include <stdlib.h>
#include <string.h>

static void *require(void *block, size_t size)
{
    if (!block)
        fatal("out of native memory, asking for %zu bytes", size);
    return block;
}

void *memory_allocate(size_t size)
{
    return require(calloc(1, size ? size : 1), size);
}

void *memory_resize(void *block, size_t size)
{
    return require(realloc(block, size ? size : 1), size);
}

void *memory_duplicate(const void *source, size_t size)
{
    void *copy = memory_resize(NULL, size);
    return size ? memcpy(copy, source, size) : copy;
}
