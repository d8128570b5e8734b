#include "vm/native_library.h"

#include "base/check.h"
#include "base/table.h"
#include "base/text.h"
#include "types/assembly.h"
#include "types/core.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* What one assembly's imports mean by a name. Libraries that P/Invokes use are never closed. */
typedef struct {
    const Assembly *importer;
    const char *name;
    void *handle;
} Library;

static pthread_mutex_t libraries_lock = PTHREAD_MUTEX_INITIALIZER;
static Table libraries;

/* Probing. `failures` gathers the loader's complaints, a line each. */

static void *open_file(const char *path, Text *failures)
{
    if (!*path)
        return NULL;
    /* libc.so is a linker script, and programs write "libc". */
    void *handle = dlopen(strcmp(path, "libc") == 0 ? "libc.so.6" : path, RTLD_LAZY);
    if (!handle)
        text_format(failures, "%s\n", dlerror());
    return handle;
}

static void *open_beside(const Assembly *assembly, const char *file, Text *failures)
{
    const char *slash = assembly->path ? strrchr(assembly->path, '/') : NULL;
    if (!slash)
        return NULL;
    char *path = text_printf("%.*s/%s", (int)(slash - assembly->path), assembly->path, file);
    void *handle = open_file(path, failures);
    free(path);
    return handle;
}

static void *search_directories(const char *file, const Assembly *importer, Text *failures)
{
    void *handle = importer->is_framework ? NULL : open_beside(importer, file, failures);
    if (!handle)
        handle = open_beside(core.assembly, file, failures);
    return handle ? handle : open_file(file, failures);
}

static bool has_library_suffix(const char *name)
{
    const char *suffix = strstr(name, ".so");
    return suffix && (suffix[3] == '\0' || suffix[3] == '.');
}

static void *probe(const char *name, const Assembly *importer, Text *failures)
{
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
            handle = search_directories(file, importer, failures);
            free(file);
        }
    }
    return handle;
}

void *native_library_open(const char *name, const Assembly *importer_or_null, Error *error)
{
    Text failures = {0};
    void *handle = importer_or_null ? probe(name, importer_or_null, &failures) : open_file(name, &failures);
    if (!handle)
        error_set(error, ERROR_DLL_NOT_FOUND,
                  "Unable to load shared library '%s' or one of its dependencies. In order to help diagnose loading "
                  "problems, consider using a tool like strace. If you're using glibc, consider setting the LD_DEBUG "
                  "environment variable: \n%s",
                  name, failures.bytes ? failures.bytes : "");
    free(failures.bytes);
    return handle;
}

/* The cache */

static bool library_matches(const void *item, const void *key)
{
    const Library *library = item, *wanted = key;
    return library->importer == wanted->importer && strcmp(library->name, wanted->name) == 0;
}

/* Gives the handle that is known for the key, after storing the key's own if there is none and it has one. */
static void *remember(const Library *key)
{
    uint32_t hash = hash_mix(hash_text(key->name), (uintptr_t)key->importer);
    pthread_mutex_lock(&libraries_lock);
    const Library *known = table_find(&libraries, hash, library_matches, key);
    if (!known && key->handle)
        table_insert(&libraries, hash, memory_duplicate(key, sizeof *key));
    pthread_mutex_unlock(&libraries_lock);
    return known ? known->handle : key->handle;
}

/* A library's constructors can do anything, so it is opened outside the lock. */
static void *find_library(const char *name, const Assembly *importer, Error *error)
{
    Library key = {.importer = importer, .name = name};
    void *known = remember(&key);
    if (known)
        return known;
    key.handle = native_library_open(name, importer, error);
    return key.handle ? remember(&key) : NULL;
}

void *native_resolve(Method *pinvoke, Error *error)
{
    NativeImport import;
    if (!method_native_import(pinvoke, &import)) {
        image_malformed(pinvoke->owner->assembly->image, "a P/Invoke names no library", error);
        return NULL;
    }
    int saved = errno;
    void *library = find_library(import.library, pinvoke->owner->assembly, error);
    void *function = library ? dlsym(library, import.entry) : NULL;
    if (library && !function)
        error_set(error, ERROR_ENTRY_POINT_NOT_FOUND,
                  "Unable to find an entry point named '%s' in shared library '%s'.", import.entry, import.library);
    errno = saved;
    return function;
}
