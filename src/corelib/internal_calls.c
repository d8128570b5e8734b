#include "corelib/internal_calls.h"

#include "corelib/emit/dynamic_method.h"
#include "corelib/emit/unsafe_accessor.h"
#include "types/core.h"
#include "types/names.h"

#include <stdlib.h>
#include <string.h>

const InternalCall *const corelib_tables[] = {
#define INTERNAL_CALL_TABLE(name) name##_calls,
#include "corelib/tables.h"
#undef INTERNAL_CALL_TABLE
    NULL,
};

uintptr_t corelib_do_nothing(void)
{
    return 0;
}

/* A program binds a few dozen of the few hundred calls, once each, so a scan costs less than building an index. */
static const InternalCall *find_by_name(const char *name)
{
    for (const InternalCall *const *table = corelib_tables; *table; table++) {
        for (const InternalCall *call = *table; call->name; call++) {
            if (call->name[0] == name[0] && strcmp(call->name, name) == 0)
                return call;
        }
    }
    return NULL;
}

const InternalCall *corelib_find_call(Method *method)
{
    if (method->owner->assembly != core.assembly)
        return NULL;
    NativeImport import;
    if (method_native_import(method, &import))
        return find_by_name(import.entry);
    char *name = method_name(method);
    const InternalCall *call = find_by_name(name);
    free(name);
    return call;
}

bool corelib_write_body(Method *method, Error *error)
{
    return (method_is_dynamic(method) ? dynamic_method_write_body : unsafe_accessor_write_body)(method, error);
}
