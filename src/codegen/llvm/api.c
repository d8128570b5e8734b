#include "codegen/llvm/api.h"

#include "base/check.h"
#include "base/resident.h"

#include <dlfcn.h>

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

void llvm_release_pages(void)
{
    static const char *const libraries[] = {LLVM_LIBRARY, "libz3.", "libxml2.", "libedit.", "libzstd."};
    for (size_t index = 0; index < COUNT_OF(libraries); index++)
        resident_release_all(libraries[index]);
}

const void *llvm_library_function(const char *name)
{
    return dlsym(RTLD_DEFAULT, name);
}
