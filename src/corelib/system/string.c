/* corelib/system/string.c: System.String. Its constructors and FastAllocateString are expanded by the importer. */
#include "corelib/internal_calls.h"
#include "gc/handle.h"
#include "gc/immortal.h"

static void intern(Handle string)
{
    handle_set(string, immortal_intern(handle_get(string)));
}

static void find_interned(Handle string)
{
    handle_set(string, immortal_find_interned(handle_get(string)));
}

const InternalCall string_calls[] = {
    RUNTIME_CALL("String_Intern", intern),
    RUNTIME_CALL("String_IsInterned", find_interned),
    END_OF_CALLS,
};
