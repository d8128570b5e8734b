#include "host/application.h"

#include "base/file.h"
#include "base/reserve.h"
#include "corelib/interop/library_search.h"
#include "host/catalog.h"
#include "host/dotnet.h"
#include "host/properties.h"
#include "metadata/attribute.h"
#include "types/core.h"
#include "vm/invoke.h"

#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

static char *main_path;
static Config config;
static Assets assets;

/* Without a configuration file, only its references tell that a program is for a later .NET. */
static bool check_target(const Assembly *assembly, Error *error)
{
    TokenRange references = image_rows(assembly->image, TABLE_ASSEMBLY_REF);
    for (Token token = references.first; token < references.end; token++) {
        uint32_t major = image_number(assembly->image, token, ASSEMBLY_REF_MAJOR);
        if (major > DOTNET_MAJOR && !strcmp(image_string(assembly->image, token, ASSEMBLY_REF_NAME), "System.Runtime"))
            return error_set(error, ERROR_NOT_SUPPORTED,
                             "'%s' is built for the framework .NET %u, and vitro supports only .NET %d.0",
                             assembly->path, major, DOTNET_MAJOR);
    }
    return true;
}

bool application_check_has_code(const Image *image, const char *path, Error *error)
{
    return !attribute_find(image, token_make(TABLE_ASSEMBLY, 1), "System.Runtime.CompilerServices",
                           "ReferenceAssemblyAttribute") ||
           error_set(error, ERROR_BAD_IMAGE,
                     "'%s' is a reference assembly, which has no code; name the one that runs, as in lib/ or bin/",
                     path);
}

static Assembly *load_main_assembly(const char *path, Error *error)
{
    Assembly *assembly = assembly_load_path(path, error);
    if (error->kind == ERROR_BAD_IMAGE) {
        error_clear(error);
        error_set(error, ERROR_BAD_IMAGE,
                  "'%s' is not a .NET assembly, or is damaged; name a .dll, a .cs file or a project", path);
    }
    return assembly && check_target(assembly, error) && application_check_has_code(assembly->image, path, error)
               ? assembly
               : NULL;
}

/* The SDK writes no configuration for a library, and leaves its packages in NuGet's folder. Nothing says whether it
 * uses ASP.NET Core, so it gets that where it is installed. */
static void configure_library(void)
{
    const char *chosen = getenv("NUGET_PACKAGES"), *home = getenv("HOME");
    if (chosen && *chosen)
        paths_add_new(&config.package_roots, text_printf("%s", chosen));
    else if (home)
        paths_add_new(&config.package_roots, text_printf("%s/.nuget/packages", home));
    Error ignored = {0};
    Framework web;
    if (dotnet_find_framework("Microsoft.AspNetCore.App", &web, &ignored))
        paths_add_new(&config.frameworks, web.directory);
    error_clear(&ignored);
}

static bool read_files(Error *error)
{
    if (!config_read(main_path, &config, error))
        return false;
    char *manifest = json_file_beside(main_path, ".deps.json");
    if (!config.exists && access(manifest, F_OK) == 0)
        configure_library();
    free(manifest);
    return assets_read(main_path, &config.package_roots, &assets, error);
}

static void fill_catalog(void)
{
    Paths listed = {0};
    VECTOR_EACH (folder, &config.frameworks)
        assets_list_folder(*folder, &listed);
    catalog_add(&listed);
    catalog_add(&assets.assemblies);
    VECTOR_EACH (root, &assets.resource_roots)
        catalog_add_resource_root(*root);
}

Assembly *application_load(const char *path, Error *error)
{
    json_use_reserve();
    main_path = reserve_start(error) ? file_resolve(path, error) : NULL;
    if (!main_path || !read_files(error) || !near_start(error))
        return NULL;
    fill_catalog();
    bool has_started = loader_start(&(LoaderPaths){config.frameworks, catalog_locate}, error);
    return has_started ? load_main_assembly(main_path, error) : NULL;
}

bool application_set_up(const Assembly *program, Error *error)
{
    VECTOR_EACH (folder, &config.frameworks)
        paths_add_new(&assets.native_folders, text_printf("%s/", *folder));
    library_search_start(&assets.native_folders);
    return properties_apply(program, &config, &assets, error);
}

bool application_run_startup_hooks(Error *error)
{
    static _Atomic bool has_begun;
    if (!json_object_get(config.properties, "STARTUP_HOOKS") || atomic_exchange(&has_begun, true))
        return true;
    const uint16_t *no_further_hooks = NULL;
    return invoke_catching(core_method("System.StartupHookProvider", "ManagedStartup", 2),
                           (void *[]){&no_further_hooks}, NULL, error);
}

bool application_has_system_icu(void)
{
    const json_t *invariant = json_object_get(config.properties, "System.Globalization.Invariant");
    return (!invariant || json_is_false(invariant)) &&
           !json_object_get(config.properties, "System.Globalization.AppLocalIcu") &&
           !getenv("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT") && !getenv("DOTNET_SYSTEM_GLOBALIZATION_APPLOCALICU");
}

const char *application_manifest(void)
{
    return assets.manifest;
}
