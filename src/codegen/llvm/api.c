#include "codegen/llvm/api.h"

#include "base/check.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

LlvmApi llvm;

#define LLVM_AS_IMPORT(name) {"LLVM" #name, (void **)&llvm.name},
static const struct {
    const char *name;
    void **cell;
} imports[] = {LLVM_FUNCTIONS(LLVM_AS_IMPORT)};
#undef LLVM_AS_IMPORT

bool llvm_load(void)
{
    void *library = dlopen(LLVM_LIBRARY, RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        return false;
    for (size_t index = 0; index < COUNT_OF(imports); index++) {
        *imports[index].cell = dlsym(library, imports[index].name);
        if (!*imports[index].cell)
            return false;
    }
    return true;
}

static int release_if_llvm(struct dl_phdr_info *library, size_t size, void *unused)
{
    (void)size, (void)unused;
    if (strcmp(basename(library->dlpi_name), LLVM_LIBRARY) != 0)
        return 0;
    size_t page = (size_t)getpagesize();
    for (const ElfW(Phdr) *segment = library->dlpi_phdr; segment < library->dlpi_phdr + library->dlpi_phnum;
         segment++) {
        uintptr_t start = library->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W))
            madvise((void *)(start - start % page), segment->p_memsz + start % page, MADV_DONTNEED);
    }
    return 1;
}

void llvm_release_pages(void)
{
    dl_iterate_phdr(release_if_llvm, NULL);
}

const void *llvm_library_function(const char *name)
{
    return dlsym(RTLD_DEFAULT, name);
}
