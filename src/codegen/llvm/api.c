#include "codegen/llvm/api.h"

#include "base/check.h"

#include <dlfcn.h>

LlvmApi llvm;
static void *library;

#define LLVM_AS_IMPORT(name) {"LLVM" #name, (void **)&llvm.name},
static const struct {
    const char *name;
    void **cell;
} imports[] = {LLVM_FUNCTIONS(LLVM_AS_IMPORT)};
#undef LLVM_AS_IMPORT

bool llvm_load(void)
{
    library = dlopen(LLVM_LIBRARY, RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        return false;
    for (size_t index = 0; index < COUNT_OF(imports); index++) {
        *imports[index].cell = dlsym(library, imports[index].name);
        if (!*imports[index].cell)
            return false;
    }
    return true;
}

const void *llvm_library_function(const char *name)
{
    return dlsym(library, name); /* Searches what LLVM itself links. */
}
