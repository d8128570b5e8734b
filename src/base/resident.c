#include "base/resident.h"

#include <link.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static int release_if_named(struct dl_phdr_info *library, size_t size, void *name)
{
    (void)size;
    if (strncmp(basename(library->dlpi_name), name, strlen(name)) != 0)
        return 0;
    for (int index = 0; index < library->dlpi_phnum; index++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[index];
        uintptr_t start = library->dlpi_addr + segment->p_vaddr, excess = start % (uintptr_t)getpagesize();
        if (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W))
            madvise((void *)(start - excess), segment->p_memsz + excess, MADV_DONTNEED);
    }
    return 0;
}

void resident_release(const char *const *libraries, size_t count)
{
    for (size_t index = 0; index < count; index++)
        dl_iterate_phdr(release_if_named, (void *)libraries[index]);
}
