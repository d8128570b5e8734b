#include "host/event_sources.h"

#include "base/check.h"
#include "host/catalog.h"
#include "types/core.h"
#include "vm/invoke.h"

#include <string.h>

static const char switch_name[] = "System.Diagnostics.Tracing.EventSource.IsSupported";

static bool may_bring_listener(const AssemblyIdentity *reference, const char *base_framework)
{
    static const char *const telling[] = {"System.Diagnostics.Tracing", "System.Runtime.Loader",
                                          "System.Private.CoreLib", "netstandard", "mscorlib"};
    for (size_t index = 0; index < COUNT_OF(telling); index++)
        if (!strcmp(reference->name, telling[index]))
            return true;
    char *path = catalog_locate(reference);
    bool is_base = path && !strncmp(path, base_framework, strlen(base_framework));
    free(path);
    return !is_base;
}

void event_sources_configure(const Assembly *program, Config *config)
{
    if (json_object_get(config->properties, switch_name) || json_object_get(config->properties, "STARTUP_HOOKS"))
        return;
    TokenRange rows = image_rows(program->image, TABLE_ASSEMBLY_REF);
    for (Token row = rows.first; row < rows.end; row++) {
        AssemblyIdentity reference = identity_read(program->image, row);
        if (may_bring_listener(&reference, config->frameworks.items[0]))
            return;
    }
    json_object_set_new(config->properties, switch_name, json_false());
}

bool event_sources_start(const Config *config, Error *error)
{
    return json_is_false(json_object_get(config->properties, switch_name)) ||
           invoke(core_method("System.Diagnostics.Tracing.EventSource", "InitializeDefaultEventSources", 0), NULL, NULL,
                  error);
}
