#include "base/pages.h"

#include <sys/mman.h>

void *pages_map(size_t size, int flags)
{
    void *block = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1, 0);
    if (block == MAP_FAILED)
        return NULL;
    madvise(block, size, MADV_NOHUGEPAGE);
    return block;
}
