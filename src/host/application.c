#include "host/application.h"

#include "base/file.h"
#include "host/config.h"

#include <stdlib.h>
#include <string.h>

static json_t *properties;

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

static Assembly *load_main_assembly(const char *path, Error *error)
{
    Assembly *assembly = assembly_load_path(path, error);
    if (error->kind == ERROR_BAD_IMAGE) {
        error_clear(error);
        error_set(error, ERROR_BAD_IMAGE, "'%s' is not a .NET assembly, or is damaged; name a .dll or a .cs file",
                  path);
    }
    return assembly && check_target(assembly, error) ? assembly : NULL;
}

static bool start_loader(const char *path, Error *error)
{
    Framework framework;
    if (!dotnet_find_framework(&framework, error) || !(properties = config_read(path, &framework, error)))
        return false;
    char *directory = path_directory(path);
    bool succeeded = near_start(error) && loader_start(&(LoaderPaths){framework.directory, directory}, error);
    free(directory);
    return succeeded;
}

Assembly *application_load(const char *path, Error *error)
{
    char *resolved = file_resolve(path, error);
    Assembly *assembly = resolved && start_loader(resolved, error) ? load_main_assembly(resolved, error) : NULL;
    free(resolved);
    return assembly;
}

bool application_set_up(Error *error)
{
    return config_apply(properties, error);
}
