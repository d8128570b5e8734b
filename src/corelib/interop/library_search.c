#include "corelib/interop/library_search.h"

#include "base/check.h"
#include "base/text.h"
#include "types/assembly.h"

#include <dlfcn.h>
#include <string.h>

static const Paths *native_folders;

void library_search_start(const Paths *folders)
{
    native_folders = folders;
}

/* `failures` gathers the loader's complaints, a line each and without repeats. */
static void *open_file(const char *path, Text *failures)
{
    if (!*path)
        return NULL;
    /* libc.so is a linker script, and programs write "libc". */
    void *handle = dlopen(strcmp(path, "libc") == 0 ? "libc.so.6" : path, RTLD_LAZY);
    const char *failure = handle ? NULL : dlerror();
    if (failure && !(failures->bytes && strstr(failures->bytes, failure)))
        text_format(failures, "%s\n", failure);
    return handle;
}

/* `neighbour` is a file in the folder, or the folder with its slash. */
static void *open_beside(const char *neighbour, const char *file, Text *failures)
{
    char *path = text_printf("%.*s%s", (int)(basename(neighbour) - neighbour), neighbour, file);
    void *handle = open_file(path, failures);
    free(path);
    return handle;
}

/* A self-contained program brings the libraries of its own framework, which must not replace the running one's. */
static void *search_folders(const char *file, const LibraryRequest *request, Text *failures)
{
    const Assembly *importer = request->importer;
    void *handle = importer->is_framework ? open_beside(importer->path, file, failures) : NULL;
    for (size_t i = 0; !handle && i < native_folders->count; i++)
        handle = open_beside(native_folders->items[i], file, failures);
    if (!handle && *importer->path && (!request->has_flags || request->flags & SEARCH_ASSEMBLY_DIRECTORY))
        handle = open_beside(importer->path, file, failures);
    bool is_confined = request->has_flags && request->flags == SEARCH_ASSEMBLY_DIRECTORY;
    return handle || is_confined ? handle : open_file(file, failures);
}

static bool has_library_suffix(const char *name)
{
    const char *suffix = strstr(name, ".so");
    return suffix && (suffix[3] == '\0' || suffix[3] == '.');
}

static void *probe(const LibraryRequest *request, Text *failures)
{
    const char *name = request->name;
    if (name[0] == '/')
        return open_file(name, failures);
    bool is_suffixed = has_library_suffix(name);
    const char *const suffixes[] = {is_suffixed ? "" : ".so", is_suffixed ? ".so" : ""};
    const char *const prefixes[] = {"", "lib"};
    size_t prefix_count = strchr(name, '/') ? 1 : COUNT_OF(prefixes);
    void *handle = NULL;
    for (size_t suffix = 0; !handle && suffix < COUNT_OF(suffixes); suffix++) {
        for (size_t prefix = 0; !handle && prefix < prefix_count; prefix++) {
            char *file = text_printf("%s%s%s", prefixes[prefix], name, suffixes[suffix]);
            handle = search_folders(file, request, failures);
            free(file);
        }
    }
    return handle;
}

void *library_search(const LibraryRequest *request, Error *error)
{
    Text failures = {0};
    void *handle = probe(request, &failures);
    if (!handle)
        error_set(error, ERROR_DLL_NOT_FOUND,
                  "Unable to load shared library '%s' or one of its dependencies. In order to help diagnose loading "
                  "problems, consider using a tool like strace. If you're using glibc, consider setting the LD_DEBUG "
                  "environment variable: \n%s",
                  request->name, failures.bytes ? failures.bytes : "");
    free(failures.bytes);
    return handle;
}
