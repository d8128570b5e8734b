/* System.Runtime.InteropServices.NativeLibrary. A library's handle is dlopen()'s. */
#include "vm/native_library.h"
#include "base/text.h"
#include "corelib/internal_calls.h"
#include "corelib/support.h"
#include "vm/thread.h"

#include <dlfcn.h>
#include <stdlib.h>

/* A library's constructors can take any time, so the thread is native meanwhile. */
static void *load(const uint16_t *name_units, const Assembly *importer_or_null, bool must_load)
{
    char *name = text_from_terminated_utf16(name_units);
    Error error = {0};
    thread_turn_native();
    void *handle = native_library_open(name, importer_or_null, &error);
    thread_turn_running();
    if (!handle && must_load)
        error_copy(thread_error(), &error);
    error_clear(&error);
    free(name);
    return handle;
}

static void *load_from_path(const uint16_t *path, Bool32 must_load)
{
    return load(path, NULL, must_load);
}

static void *load_by_name(const uint16_t *name, const Assembly *importer, Bool32 has_search_flags,
                          uint32_t search_flags, Bool32 must_load)
{
    (void)has_search_flags, (void)search_flags;
    return load(name, importer, must_load);
}

static void *get_symbol(void *handle, const uint16_t *name_units, Bool32 must_find)
{
    char *name = text_from_terminated_utf16(name_units);
    void *address = dlsym(handle, name);
    if (!address && must_find)
        error_set(thread_error(), ERROR_ENTRY_POINT_NOT_FOUND,
                  "Unable to find an entry point named '%s' in shared library.", name);
    free(name);
    return address;
}

const InternalCall native_library_calls[] = {
    RUNTIME_CALL("NativeLibrary_LoadFromPath", load_from_path),
    RUNTIME_CALL("NativeLibrary_LoadByName", load_by_name),
    RUNTIME_CALL("NativeLibrary_GetSymbol", get_symbol),
    NATIVE_CALL("NativeLibrary_FreeLib", dlclose),
    END_OF_CALLS,
};
