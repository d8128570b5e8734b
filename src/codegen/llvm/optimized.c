/* The optimising back end from end to end: find the function's object in the code cache or have it made, and link it.
 */
#include "codegen/backend.h"

#include "base/check.h"
#include "base/settings.h"
#include "codegen/llvm/api.h"
#include "codegen/llvm/object.h"
#include "codegen/store.h"
#include "ir/print.h"
#include "types/names.h"

#include <malloc.h>
#include <string.h>

static const char *reason_to_decline(const IrFunction *function)
{
    bool has_pads = false, allocates_stack = false;
    IR_EACH_BLOCK (block, function) {
        if (block->in_filter)
            return "it has an exception filter";
        has_pads |= block->region != IR_NO_REGION;
        IR_EACH_INSTRUCTION (instruction, block)
            allocates_stack |= instruction->op == IR_STACK_ALLOCATE;
    }
    return has_pads && allocates_stack ? "it has both stackalloc and exception handlers" : NULL;
}

/* A dump shows LLVM's IR, which the cache does not hold. */
static bool find_object(const PortableFunction *portable, Text *packed)
{
    return !ir_method_matches(settings.dump_ir, portable->function->method) &&
           store_read(&portable->description, packed);
}

/* Catches a translation that reads something which the description leaves out. */
static void verify_found(PortableFunction *portable, const Text *found)
{
    Text made = {0};
    const char *reason;
    if (llvm_make_object(portable, &made, &reason) &&
        (made.length != found->length || memcmp(made.bytes, found->bytes, made.length) != 0))
        fatal("the cached code of %s is not what LLVM makes of it", method_name(portable->function->method));
    free(made.bytes);
}

static CompiledCode *link_packed(const PortableFunction *portable, const Text *packed, const char **reason)
{
    Linkage linkage = {0};
    const void *object = portable_unpack(portable, packed, &linkage);
    return llvm_link(portable->function, &linkage, object, reason);
}

static CompiledCode *find_or_make(IrFunction *function, bool may_make, const char **reason)
{
    PortableFunction portable;
    portable_describe(&portable, function);
    Text packed = {0};
    bool is_found = find_object(&portable, &packed);
    if (is_found && settings.verify_ir)
        verify_found(&portable, &packed);
    bool is_made = !is_found && may_make && llvm_make_object(&portable, &packed, reason);
    if (is_made)
        store_write(&portable.description, &packed);
    CompiledCode *code = is_found || is_made ? link_packed(&portable, &packed, reason) : NULL;
    if (code)
        code->is_from_cache = is_found;
    free(packed.bytes);
    portable_free(&portable);
    return code;
}

CompiledCode *optimized_compile(IrFunction *function, const char **reason)
{
    *reason = reason_to_decline(function);
    return *reason ? NULL : find_or_make(function, true, reason);
}

CompiledCode *optimized_find(IrFunction *function)
{
    const char *reason;
    return find_or_make(function, false, &reason);
}

void optimized_release_memory(void)
{
    llvm_release_pages();
    malloc_trim(0);
}
