#include "host/properties.h"

#include "base/check.h"
#include "base/file.h"
#include "gc/control.h"
#include "host/catalog.h"
#include "host/event_sources.h"
#include "types/core.h"
#include "vm/invoke.h"

#include <inttypes.h>
#include <string.h>

/* Frees `text`, which need not be UTF-8. */
static void set_text(json_t *properties, const char *name, char *text)
{
    json_object_set_new(properties, name, json_string_nocheck(text));
    free(text);
}

/* A framework lies in shared/NAME/VERSION. */
static char *manifest_of_framework(const char *folder)
{
    char *parent = path_directory(folder), *path = text_printf("%s/%s.deps.json", folder, basename(parent));
    free(parent);
    return path;
}

/* The program's comes first even where it has none, and the base framework's last. */
static char *list_manifests(const char *assembly, const Paths *frameworks)
{
    char *list = json_file_beside(assembly, ".deps.json");
    for (size_t i = frameworks->count; i-- > 0;) {
        char *manifest = manifest_of_framework(frameworks->items[i]), *shorter = list;
        list = text_printf("%s;%s", shorter, manifest);
        free(shorter);
        free(manifest);
    }
    return list;
}

static void add_startup_hooks(json_t *properties)
{
    const char *added = getenv("DOTNET_STARTUP_HOOKS"), *own = json_member_text(properties, "STARTUP_HOOKS");
    if (added && *added)
        set_text(properties, "STARTUP_HOOKS", text_printf("%s%s%s", added, own ? ":" : "", own ? own : ""));
}

static void add_host_properties(const char *assembly, Config *config, const Assets *assets)
{
    json_t *properties = config->properties;
    json_object_set_new(properties, "RUNTIME_IDENTIFIER", json_string("linux-x64"));
    set_text(properties, "APP_CONTEXT_BASE_DIRECTORY",
             text_printf("%.*s", (int)(basename(assembly) - assembly), assembly));
    set_text(properties, "APP_CONTEXT_DEPS_FILES", list_manifests(assembly, &config->frameworks));
    set_text(properties, "FX_DEPS_FILE", manifest_of_framework(config->frameworks.items[0]));
    set_text(properties, "NATIVE_DLL_SEARCH_DIRECTORIES", paths_join(&assets->native_folders, ":"));
    set_text(properties, "PLATFORM_RESOURCE_ROOTS", paths_join(&assets->resource_roots, ":"));
    set_text(properties, "PROBING_DIRECTORIES", paths_join(&config->package_roots, ":"));
    add_startup_hooks(properties);
}

/* The environment's numbers are hexadecimal, and go before the configuration's. 0 is not set. */
static uint64_t heap_setting(const json_t *properties, const char *name)
{
    char *variable = text_printf("DOTNET_GC%s", name), *key = text_printf("System.GC.%s", name);
    const char *chosen = getenv(variable);
    const json_t *value = json_object_get(properties, key);
    free(variable);
    free(key);
    if (chosen)
        return strtoull(chosen, NULL, 16);
    return json_is_string(value) ? strtoull(json_string_value(value), NULL, 0) : (uint64_t)json_integer_value(value);
}

static bool limit_heap(const json_t *properties, Error *error)
{
    uint64_t bytes = heap_setting(properties, "HeapHardLimit");
    uint64_t percent = heap_setting(properties, "HeapHardLimitPercent");
    if (!bytes && percent && percent < 100)
        bytes = gc_physical_memory() * percent / 100;
    return !bytes || gc_set_memory_limit(bytes) ||
           error_set(error, ERROR_ARGUMENT, "GCHeapHardLimit is %" PRIu64 " bytes, too few to start with; raise it",
                     bytes);
}

/* Every property is a string to CoreLib: any other value is written as it is in JSON. */
static uint16_t *value_to_utf16(const json_t *value)
{
    if (json_is_string(value))
        return text_to_utf16(json_string_value(value), json_string_length(value), NULL);
    char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT | JSON_REAL_PRECISION(15));
    uint16_t *units = text_to_utf16(text, strlen(text), NULL);
    free(text);
    return units;
}

static const json_t *applied;

/* CoreLib drops the long lists of paths at start-up, and asks for one when a program does. */
Bool32 properties_find(const uint16_t *name_units, Handle result)
{
    char *name = text_from_terminated_utf16(name_units);
    char *assemblies = strcmp(name, "TRUSTED_PLATFORM_ASSEMBLIES") == 0 ? catalog_list() : NULL;
    const char *text = assemblies ? assemblies : json_member_text(applied, name);
    if (text && *text)
        return_string(result, text);
    free(assemblies);
    free(name);
    return handle_get(result) != NULL;
}

bool properties_apply(const Assembly *program, Config *config, const Assets *assets, Error *error)
{
    add_host_properties(program->path, config, assets);
    event_sources_configure(program, config);
    json_t *properties = config->properties;
    applied = properties;
    size_t size = json_object_size(properties);
    uint16_t **names = memory_allocate(2 * size * sizeof(uint16_t *)), **values = names + size;
    int32_t count = 0;
    for (void *item = json_object_iter(properties); item; item = json_object_iter_next(properties, item), count++) {
        names[count] = text_to_utf16(json_object_iter_key(item), json_object_iter_key_len(item), NULL);
        values[count] = value_to_utf16(json_object_iter_value(item));
    }
    bool succeeded =
        invoke_catching(core_method("System.AppContext", "Setup", 4), (void *[]){&names, &values, &count}, NULL, error);
    for (size_t i = 0; i < 2 * size; i++)
        free(names[i]);
    free(names);
    return succeeded && limit_heap(properties, error) && event_sources_start(config, error);
}
