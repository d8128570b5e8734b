#include "host/component.h"

#include "base/file.h"
#include "corelib/internal_calls.h"
#include "host/assets.h"
#include "host/properties.h"
#include "types/core.h"

#include <string.h>

/* The statuses of dotnet's host, which appear in the exception's message. */
enum { STATUS_RESOLVED = 0, STATUS_BAD_MANIFEST = (int)0x8000808B, STATUS_BAD_PATH = (int)0x80008092 };

typedef void ErrorWriter(const char *message);
typedef void ResultWriter(const char *assemblies, const char *native_folders, const char *resource_roots);

static __thread ErrorWriter *error_writer;

static ErrorWriter *set_error_writer(ErrorWriter *writer)
{
    ErrorWriter *previous = error_writer;
    error_writer = writer;
    return previous;
}

static void deliver(const Assets *assets, ResultWriter *write_result)
{
    char *assemblies = paths_join(&assets->assemblies, ":"), *native = paths_join(&assets->native_folders, ":"),
         *resources = paths_join(&assets->resource_roots, ":");
    write_result(assemblies, native, resources);
    free(assemblies);
    free(native);
    free(resources);
}

static int32_t resolve_dependencies(const char *component, ResultWriter *write_result)
{
    Error error = {0};
    Assets assets = {0};
    char *path = file_resolve(component, &error);
    int32_t status = !path                                             ? STATUS_BAD_PATH
                     : assets_read(path, &(Paths){0}, &assets, &error) ? STATUS_RESOLVED
                                                                       : STATUS_BAD_MANIFEST;
    if (status == STATUS_RESOLVED)
        deliver(&assets, write_result);
    else if (error_writer)
        error_writer(error.message);
    assets_free(&assets);
    free(path);
    error_clear(&error);
    return status;
}

static const InternalCall calls[] = {
    LEAF_CALL("corehost_set_error_writer", set_error_writer),
    NATIVE_CALL("corehost_resolve_component_dependencies", resolve_dependencies),
    RUNTIME_CALL("AppContext_TryGetHostPropertyValue", properties_find),
    END_OF_CALLS,
};

const InternalCall *component_find_call(const Method *method)
{
    NativeImport import;
    if (method->owner->assembly != core.assembly || !method_native_import(method, &import))
        return NULL;
    const InternalCall *call = calls;
    while (call->name && strcmp(call->name, import.entry) != 0)
        call++;
    return call->name ? call : NULL;
}
