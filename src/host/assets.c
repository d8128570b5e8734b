#include "host/assets.h"

#include "base/check.h"
#include "base/file.h"
#include "host/json_file.h"

#include <dirent.h>
#include <string.h>
#include <unistd.h>

/* The runtime identifiers that suit this platform, the closest first. */
static const char *const platforms[] = {"linux-x64", "linux", "unix-x64", "unix", "any"};

/* A package or project, as the manifest has it. */
typedef struct {
    Assets *assets;
    const char *directory; /* The assembly's. */
    const Paths *package_roots;
    const char *package_path; /* Within a root; NULL for a project. */
    json_t *groups;           /* Its files, by kind. */
} Library;

/* `name` is the file's path in its package, and `copy` the one that the SDK gives it beside the assembly. */
static char *locate(const Library *library, const char *name, const json_t *details, const char *copy)
{
    const char *stated = json_member_text(details, "localPath");
    char *local = text_printf("%s/%s", library->directory, stated ? stated : copy);
    if (!library->package_path || !library->package_roots->count || access(local, F_OK) == 0)
        return local;
    VECTOR_EACH (root, library->package_roots) {
        char *path = text_printf("%s/%s/%s", *root, library->package_path, name);
        if (access(path, F_OK) == 0) {
            free(local);
            return path;
        }
        free(path);
    }
    return local;
}

/* Cuts the last name off a file's or a folder's path, and leaves the slash before it. */
static char *cut_to_parent(char *path)
{
    char *slash = memrchr(path, '/', strlen(path) - 1);
    if (slash)
        slash[1] = '\0';
    return path;
}

/* NuGet marks a group as empty with a file named _._ in it. */
static void add_file(const Library *library, const char *kind, const char *name, const json_t *details)
{
    if (strcmp(basename(name), "_._") == 0)
        return;
    char *path = locate(library, name, details, json_object_get(details, "rid") ? name : basename(name));
    if (strcmp(kind, "native") == 0)
        paths_add_new(&library->assets->native_folders, cut_to_parent(path));
    else
        VECTOR_PUSH(&library->assets->assemblies, path);
}

static bool has_text(const json_t *object, const char *key, const char *text)
{
    const char *value = json_member_text(object, key);
    return value && strcasecmp(value, text) == 0;
}

static bool add_platform_files(const Library *library, const char *kind, const char *platform)
{
    bool has_any = false;
    const char *name;
    json_t *details, *files = json_object_get(library->groups, "runtimeTargets");
    json_object_foreach (files, name, details) {
        if (has_text(details, "rid", platform) && has_text(details, "assetType", kind)) {
            add_file(library, kind, name, details);
            has_any = true;
        }
    }
    return has_any;
}

/* The files for the closest platform that has any stand in place of the portable ones. */
static void add_files(const Library *library, const char *kind)
{
    for (size_t i = 0; i < COUNT_OF(platforms); i++)
        if (add_platform_files(library, kind, platforms[i]))
            return;
    const char *name;
    json_t *details, *files = json_object_get(library->groups, kind);
    json_object_foreach (files, name, details)
        add_file(library, kind, name, details);
}

static void add_resources(const Library *library)
{
    const char *name;
    json_t *details, *files = json_object_get(library->groups, "resources");
    json_object_foreach (files, name, details) {
        const char *culture = json_member_text(details, "locale");
        if (!culture)
            continue;
        char *copy = text_printf("%s/%s", culture, basename(name));
        char *satellite = locate(library, name, details, copy);
        paths_add_new(&library->assets->resource_roots, cut_to_parent(cut_to_parent(satellite)));
        free(copy);
    }
}

/* A self-contained program's own copy of the framework is a "runtimepack", which the installed one replaces. */
static bool add_libraries(const json_t *manifest, Library library, Error *error)
{
    const json_t *choice = json_object_get(manifest, "runtimeTarget");
    const char *target_name = json_is_string(choice) ? json_string_value(choice) : json_member_text(choice, "name");
    json_t *target = target_name ? json_object_get(json_object_get(manifest, "targets"), target_name) : NULL;
    if (!json_is_object(target))
        return error_set(error, ERROR_BAD_IMAGE, "'%s' does not list its runtimeTarget; build the program again",
                         library.assets->manifest);
    const char *name;
    json_object_foreach (target, name, library.groups) {
        const json_t *description = json_object_get(json_object_get(manifest, "libraries"), name);
        if (has_text(description, "type", "runtimepack"))
            continue;
        library.package_path = json_member_text(description, "path");
        add_files(&library, "runtime");
        add_files(&library, "native");
        add_resources(&library);
    }
    return true;
}

void assets_list_folder(const char *folder, Paths *assemblies)
{
    DIR *listing = folder_open(folder);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const char *extension = path_extension(entry->d_name);
        if (strcasecmp(extension, ".dll") == 0 || strcasecmp(extension, ".exe") == 0)
            VECTOR_PUSH(assemblies, text_printf("%s/%s", folder, entry->d_name));
    }
    closedir(listing);
}

bool assets_read(const char *assembly, const Paths *package_roots, Assets *assets, Error *error)
{
    *assets = (Assets){.manifest = json_file_beside(assembly, ".deps.json")};
    char *directory = path_directory(assembly);
    json_t *manifest = json_file_read(assets->manifest, error);
    if (json_is_null(manifest)) {
        free(assets->manifest);
        assets->manifest = NULL;
        assets_list_folder(directory, &assets->assemblies);
        VECTOR_PUSH(&assets->native_folders, text_printf("%s/", directory));
        VECTOR_PUSH(&assets->resource_roots, text_printf("%s/", directory));
    } else if (manifest) {
        add_libraries(manifest, (Library){.assets = assets, .directory = directory, .package_roots = package_roots},
                      error);
    }
    json_decref(manifest);
    free(directory);
    return !error_is_set(error);
}

void assets_free(Assets *assets)
{
    free(assets->manifest);
    paths_free(&assets->assemblies);
    paths_free(&assets->native_folders);
    paths_free(&assets->resource_roots);
}
