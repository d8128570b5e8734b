#include "base/resident.h"

#include <link.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    const char *name;
    bool is_whole;
} Request;

/* Linkers put the tables in the segment that starts the file. */
static int release_if_named(struct dl_phdr_info *library, size_t size, void *context)
{
    (void)size;
    const Request *request = context;
    if (strncmp(basename(library->dlpi_name), request->name, strlen(request->name)) != 0)
        return 0;
    for (int index = 0; index < library->dlpi_phnum; index++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[index];
        uintptr_t start = library->dlpi_addr + segment->p_vaddr, excess = start % (uintptr_t)getpagesize();
        if (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W) && (request->is_whole || !segment->p_offset))
            madvise((void *)(start - excess), segment->p_memsz + excess, MADV_DONTNEED);
    }
    return 0;
}

void resident_release_tables(const char *library)
{
    dl_iterate_phdr(release_if_named, &(Request){library, false});
}

void resident_release_all(const char *library)
{
    dl_iterate_phdr(release_if_named, &(Request){library, true});
}
