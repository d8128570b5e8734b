#include "vm/foreign.h"

#include "types/core.h"
#include "types/names.h"
#include "vm/invoke.h"
#include "vm/machine.h"
#include "vm/method_state.h"

#include <string.h>

/* CoreLib reaches its runtime and its host as if they were libraries. */
static bool is_pinvoke(const Method *method)
{
    NativeImport import;
    return method_native_import(method, &import) &&
           !(method->owner->assembly == core.assembly &&
             (!strcmp(import.library, "QCall") || !strcmp(import.library, "libhostpolicy")));
}

/* The class constructor comes first, since that is where programs set their resolvers. */
bool foreign_link(Method *method, Error *error)
{
    if (!(method->attributes & METHOD_ATTRIBUTE_PINVOKE) || !is_pinvoke(method) || state_of(method)->native_function)
        return true;
    if (!(method->owner->attributes & TYPE_ATTRIBUTE_BEFORE_FIELD_INIT) && !class_initialize(method->owner, error))
        return false;
    void *function = vm_host->find_native_function(method, error);
    if (function)
        state_of(method)->native_function = function;
    return function;
}

static bool find_function(Method *method, InternalCall *found, Error *error)
{
    if (is_pinvoke(method)) {
        bool is_brief = method_has_attribute(method, "System.Runtime.InteropServices", "SuppressGCTransitionAttribute");
        *found =
            (InternalCall){.function = state_of(method)->native_function, .mode = is_brief ? CALL_LEAF : CALL_NATIVE};
        CHECK(found->function, "a P/Invoke is compiled before it is linked");
        return true;
    }
    const InternalCall *call = vm_host->find_internal_call(method);
    if (call) {
        *found = *call;
        return true;
    }
    char *name = method_name(method);
    error_set(error, ERROR_NOT_SUPPORTED, "vitro does not implement the internal call %s.", name);
    free(name);
    return false;
}

bool foreign_bind(Method *method, const IrOperand *arguments, uint32_t count, ForeignCall *call, Error *error)
{
    MethodState *state = state_of(method);
    if (!state->foreign_stub) {
        InternalCall found;
        if (!find_function(method, &found, error))
            return false;
        state->is_leaf = found.mode == CALL_LEAF;
        state->foreign_stub = machine_foreign_stub(found.function, found.mode, machine_stack_words(arguments, count));
    }
    *call = (ForeignCall){state->foreign_stub, state->is_leaf};
    return true;
}

Code foreign_bind_native_target(const IrOperand *arguments, uint32_t count)
{
    return machine_foreign_stub(NULL, CALL_NATIVE, machine_stack_words(arguments, count));
}
