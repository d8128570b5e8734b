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

static __thread LlvmFailure *on_exhaustion;
static void (*earlier_new_handler)(void), (*throw_bad_alloc)(void);

static void handle_failed_malloc(void)
{
    if (on_exhaustion)
        on_exhaustion("out of memory");
    throw_bad_alloc();
}

/* It serves all C++ in the process, so for other threads it does what would have been done without it. */
static void handle_failed_new(void)
{
    if (on_exhaustion)
        on_exhaustion("out of memory");
    (earlier_new_handler ? earlier_new_handler : throw_bad_alloc)();
}

/* LLVM has no C function for either handler. */
static bool install_allocation_handlers(void *library)
{
    void (*install_bad_alloc_handler)(void (*)(void), void *) =
        dlsym(library, "_ZN4llvm31install_bad_alloc_error_handlerEPFvPvPKcbES0_");
    void *(*set_new_handler)(void (*)(void)) = dlsym(library, "_ZSt15set_new_handlerPFvvE");
    throw_bad_alloc = dlsym(library, "_ZSt17__throw_bad_allocv");
    if (!install_bad_alloc_handler || !set_new_handler || !throw_bad_alloc)
        return false;
    earlier_new_handler = set_new_handler(handle_failed_new);
    install_bad_alloc_handler(handle_failed_malloc, NULL);
    return true;
}

void llvm_catch_exhaustion(LlvmFailure *handler_or_null)
{
    on_exhaustion = handler_or_null;
}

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
    return install_allocation_handlers(library);
}

void llvm_release_pages(void)
{
    static const char *const libraries[] = {LLVM_LIBRARY, "libz3.", "libxml2.", "libedit.", "libzstd."};
    resident_release(libraries, COUNT_OF(libraries));
}

const void *llvm_library_function(const char *name)
{
    return dlsym(RTLD_DEFAULT, name);
}
