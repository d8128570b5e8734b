#include "host/dotnet.h"

#include "base/check.h"
#include "base/file.h"
#include "base/text.h"

#include <ctype.h>
#include <dirent.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* MAJOR.MINOR.PATCH[-PREVIEW] */
bool version_parse(const char *text, Version *version)
{
    unsigned long *parts[] = {&version->major, &version->minor, &version->patch};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (i > 0 && *text++ != '.')
            return false;
        if (!isdigit((unsigned char)*text))
            return false;
        char *end;
        *parts[i] = strtoul(text, &end, 10);
        text = end;
    }
    version->is_preview = *text == '-';
    return !*text || version->is_preview;
}

int version_compare(Version left, Version right)
{
    if (left.major != right.major)
        return left.major < right.major ? -1 : 1;
    if (left.minor != right.minor)
        return left.minor < right.minor ? -1 : 1;
    if (left.patch != right.patch)
        return left.patch < right.patch ? -1 : 1;
    return right.is_preview - left.is_preview;
}

/* Uninstalling a version can leave its folder behind, so a folder counts only with its contents. */
static bool holds(const char *parent, const char *folder, const char *file)
{
    char *path = text_printf("%s/%s/%s", parent, folder, file);
    bool exists = access(path, F_OK) == 0;
    free(path);
    return exists;
}

/* The newest ROOT/PART/11.0.x that holds `file`, or NULL. */
static char *newest_version(const char *root, const char *part, const char *file, Version *newest)
{
    char *parent = text_printf("%s/%s", root, part), *found = NULL;
    DIR *directory = folder_open(parent);
    for (const struct dirent *entry; directory && (entry = readdir(directory));) {
        Version version;
        if (!version_parse(entry->d_name, &version) || version.major != DOTNET_MAJOR || version.minor != 0)
            continue;
        if ((found && version_compare(version, *newest) <= 0) || !holds(parent, entry->d_name, file))
            continue;
        free(found);
        found = text_printf("%s/%s", parent, entry->d_name);
        *newest = version;
    }
    if (directory)
        closedir(directory);
    free(parent);
    return found;
}

/* Looks in one installation, and fills `result` if that has what is needed. */
typedef bool Probe(const char *root, void *result);

static bool probe_framework(const char *root, void *result)
{
    Framework *framework = result;
    bool is_base = strcmp(framework->name, DOTNET_BASE_FRAMEWORK) == 0;
    char *part = text_printf("shared/%s", framework->name), *manifest = text_printf("%s.deps.json", framework->name);
    framework->directory =
        newest_version(root, part, is_base ? "System.Private.CoreLib.dll" : manifest, &framework->version);
    free(manifest);
    free(part);
    return framework->directory;
}

static bool probe_sdk(const char *root, void *result)
{
    Version version;
    char *sdk = newest_version(root, "sdk", "Roslyn/bincore/csc.dll", &version);
    char *pack = newest_version(root, "packs/Microsoft.NETCore.App.Ref", "ref/net11.0", &version);
    bool is_complete = sdk && pack;
    if (is_complete)
        *(Sdk *)result = (Sdk){text_printf("%s/dotnet", root), text_printf("%s/Roslyn/bincore", sdk), pack};
    else
        free(pack);
    free(sdk);
    return is_complete;
}

/* Frees `path`. */
static bool try_folder(char *path, Probe *probe, void *result)
{
    char *root = path_real(path);
    bool found = root && probe(root, result);
    free(root);
    free(path);
    return found;
}

/* Tries `folder`, relative to where the executable really is. */
static bool try_beside(const char *executable, const char *folder, Probe *probe, void *result)
{
    char *path = path_real(executable);
    bool found = path && try_folder(text_printf("%.*s%s", (int)(basename(path) - path), path, folder), probe, result);
    free(path);
    return found;
}

static bool try_search_path(Probe *probe, void *result)
{
    for (const char *rest = getenv("PATH"); rest && *rest;) {
        size_t length = strcspn(rest, ":");
        char *executable = text_printf("%.*s/dotnet", (int)length, rest);
        bool found = access(executable, X_OK) == 0 && try_beside(executable, ".", probe, result);
        free(executable);
        if (found)
            return true;
        rest += length + (rest[length] == ':');
    }
    return false;
}

static bool try_usual_places(Probe *probe, void *result)
{
    static const char *const folders[] = {"/usr/share/dotnet", "/usr/lib/dotnet", "/usr/lib64/dotnet"};
    if (try_search_path(probe, result))
        return true;
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        if (probe(folders[i], result))
            return true;
    const char *home = getenv("HOME");
    return home && try_folder(text_printf("%s/.dotnet", home), probe, result);
}

/* In the build folder, or where `make install` put it for the program and for the library. */
static bool try_fetched(Probe *probe, void *result)
{
    static const char installed[] = "../lib/vitro/dotnet";
    Dl_info library;
    return try_beside("/proc/self/exe", "dotnet", probe, result) ||
           try_beside("/proc/self/exe", installed, probe, result) ||
           (dladdr(installed, &library) && *library.dli_fname == '/' &&
            try_beside(library.dli_fname, installed, probe, result));
}

/* DOTNET_ROOT stands in place of the usual places, as it does for .NET's own executables. Last comes the SDK that make
 * fetches when they have none. */
static bool find(const char *what, Probe *probe, void *result, Error *error)
{
    const char *chosen = getenv("DOTNET_ROOT");
    bool is_chosen = chosen && *chosen;
    if (is_chosen ? try_folder(text_printf("%s", chosen), probe, result) : try_usual_places(probe, result))
        return true;
    if (try_fetched(probe, result))
        return true;
    if (is_chosen)
        return error_set(error, ERROR_FILE_NOT_FOUND,
                         "DOTNET_ROOT ('%s') has no .NET %d %s, and no other release will do; point it at a folder "
                         "that has, or unset it",
                         chosen, DOTNET_MAJOR, what);
    return error_set(error, ERROR_FILE_NOT_FOUND,
                     "no .NET %d %s is installed, and no other release will do; install it, or set DOTNET_ROOT to the "
                     "folder of a .NET that has it",
                     DOTNET_MAJOR, what);
}

bool dotnet_find_framework(const char *name, Framework *framework, Error *error)
{
    *framework = (Framework){.name = name};
    char *what = text_printf("framework %s", name);
    bool found = find(what, probe_framework, framework, error);
    free(what);
    return found;
}

bool dotnet_find_sdk(Sdk *sdk, Error *error)
{
    return find("SDK to compile C# with", probe_sdk, sdk, error);
}
