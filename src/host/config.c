#include "host/config.h"

#include "base/check.h"
#include "base/file.h"
#include "base/text.h"
#include "host/dotnet.h"

#include <string.h>

/* A program for an earlier .NET runs on this one, as it does on dotnet with DOTNET_ROLL_FORWARD=Major. */
static bool add_framework(Config *config, const char *path, const json_t *reference, Error *error)
{
    const char *name = json_member_text(reference, "name"), *text = json_member_text(reference, "version");
    Version wanted;
    if (!name || !text || !version_parse(text, &wanted))
        return error_set(error, ERROR_BAD_IMAGE, "'%s' names a framework without a name and a version such as 11.0.0",
                         path);
    if (wanted.major > DOTNET_MAJOR || (wanted.major == DOTNET_MAJOR && wanted.minor > 0))
        return error_set(error, ERROR_NOT_SUPPORTED,
                         "'%s' asks for the framework .NET %s, and vitro supports only .NET %d.0 and earlier; build "
                         "the program for net%d.0",
                         path, text, DOTNET_MAJOR, DOTNET_MAJOR);
    Framework found;
    if (!dotnet_find_framework(name, &found, error))
        return false;
    if (wanted.major == DOTNET_MAJOR && wanted.patch > found.version.patch)
        error_set(error, ERROR_FILE_NOT_FOUND,
                  "'%s' asks for the framework .NET %s, and the newest one found is '%s'; install a newer one", path,
                  text, found.directory);
    paths_add_new(&config->frameworks, found.directory);
    return !error_is_set(error);
}

/* A self-contained program lists `includedFrameworks`. It runs on the installed ones like any other. */
static bool add_frameworks(Config *config, const char *path, const json_t *options, Error *error)
{
    static const char *const lists[] = {"frameworks", "includedFrameworks"};
    const json_t *single = json_object_get(options, "framework");
    if (single && !add_framework(config, path, single, error))
        return false;
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        const json_t *list = json_object_get(options, lists[i]);
        for (size_t j = 0; j < json_array_size(list); j++)
            if (!add_framework(config, path, json_array_get(list, j), error))
                return false;
    }
    return true;
}

static void add_package_roots(Config *config, const json_t *options)
{
    const json_t *list = json_object_get(options, "additionalProbingPaths");
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *folder = json_string_value(json_array_get(list, i));
        char *root = folder ? path_real(folder) : NULL;
        if (root)
            paths_add_new(&config->package_roots, root);
    }
}

static bool read_file(Config *config, const char *assembly, const char *suffix, Error *error)
{
    char *path = json_file_beside(assembly, suffix);
    json_t *document = json_file_read(path, error), *options = json_object_get(document, "runtimeOptions");
    bool succeeded = document && add_frameworks(config, path, options, error);
    config->exists |= options != NULL;
    add_package_roots(config, options);
    json_object_update(config->properties, json_object_get(options, "configProperties"));
    json_decref(document);
    free(path);
    return succeeded;
}

/* The SDK writes the .dev file for a debug build. Before .NET 6, that is what named NuGet's folder. */
bool config_read(const char *assembly, Config *config, Error *error)
{
    *config = (Config){.properties = json_object()};
    Framework base;
    if (!dotnet_find_framework(DOTNET_BASE_FRAMEWORK, &base, error))
        return false;
    VECTOR_PUSH(&config->frameworks, base.directory);
    return read_file(config, assembly, ".runtimeconfig.dev.json", error) &&
           read_file(config, assembly, ".runtimeconfig.json", error);
}
