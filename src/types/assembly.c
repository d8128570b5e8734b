/* types/assembly.c: finding and loading assemblies. */
#include "types/assembly.h"

#include "base/check.h"
#include "base/file.h"
#include "base/text.h"
#include "types/core.h"
#include "types/loader.h"

#include <stdlib.h>
#include <string.h>

_Thread_local bool assembly_loading_is_barred;

static LoaderPaths search;
static Assembly *_Atomic first_assembly, *last_assembly;

Assembly *assembly_next(const Assembly *previous)
{
    return previous ? previous->details->next : first_assembly;
}

static bool is_in_framework(const char *path)
{
    VECTOR_EACH (directory, &search.frameworks) {
        size_t length = strlen(*directory);
        if (!strncmp(path, *directory, length) && path[length] == '/')
            return true;
    }
    return false;
}

Assembly *assembly_add(Image *image, uintptr_t context)
{
    Assembly *assembly = near_allocate(sizeof(Assembly));
    assembly->image = image;
    assembly->name = identity_of_image(image).name;
    assembly->path = image->is_mapped ? image->path : "";
    assembly->is_framework = is_in_framework(assembly->path);
    assembly->details = near_allocate(sizeof(AssemblyDetails));
    assembly->context = context;
    *(last_assembly ? &last_assembly->details->next : &first_assembly) = assembly;
    last_assembly = assembly;
    loader_note_loaded(assembly);
    return assembly;
}

Assembly *assembly_find_loaded(const AssemblyIdentity *wanted, uintptr_t context)
{
    for (Assembly *assembly = first_assembly; assembly; assembly = assembly_next(assembly))
        if (assembly->context == context && !assembly->image->builder && !strcasecmp(assembly->name, wanted->name) &&
            !strcasecmp(identity_of_image(assembly->image).culture, wanted->culture))
            return assembly;
    return NULL;
}

static bool is_same_build(const Image *left, const Image *right)
{
    Token module = token_make(TABLE_MODULE, 1);
    Blob one = image_guid(left, module, MODULE_VERSION_ID), other = image_guid(right, module, MODULE_VERSION_ID);
    return one.size && one.size == other.size && !memcmp(one.bytes, other.bytes, one.size);
}

static void *fail_to_load(const AssemblyIdentity *identity, ErrorKind kind, const char *reason, Error *error)
{
    if (error_is_set(error))
        return NULL;
    char *name = identity_format(identity);
    error_set(error, kind, "Could not load file or assembly '%s'. %s", name, reason);
    error->subject = name;
    return NULL;
}

void *assembly_not_found(const AssemblyIdentity *wanted, Error *error)
{
    return fail_to_load(wanted, ERROR_FILE_NOT_FOUND, "The system cannot find the file specified.\n", error);
}

static Assembly *adopt(Image *image, uintptr_t context, Error *error)
{
    AssemblyIdentity identity = identity_of_image(image);
    if (!*identity.name || !image_row_count(image, TABLE_TYPE_DEF)) {
        image_malformed(image, "it has no assembly manifest", error);
        return NULL;
    }
    Assembly *loaded = assembly_find_loaded(&identity, context);
    if (!loaded)
        return assembly_add(image, context);
    if (is_same_build(loaded->image, image))
        return loaded;
    return fail_to_load(&identity, ERROR_FILE_LOAD, "Assembly with same name is already loaded", error);
}

Assembly *assembly_load_image(Image *image, uintptr_t context, Error *error)
{
    loader_lock();
    Assembly *assembly = adopt(image, context, error);
    loader_unlock();
    if (!assembly || assembly->image != image)
        image_close(image);
    loader_announce();
    return assembly;
}

/* A path that leads nowhere stays as it is, for the message that it will appear in. */
static char *absolute_path(const char *path)
{
    char *absolute = path_real(path);
    return absolute ? absolute : text_printf("%s", path);
}

Assembly *assembly_load_path(const char *path, Error *error)
{
    char *absolute = absolute_path(path);
    Image *image = image_open(absolute, error);
    free(absolute);
    return image ? assembly_load_image(image, DEFAULT_CONTEXT, error) : NULL;
}

/* NULL, with no error, if there is no such file or it holds some other assembly. */
static Assembly *probe(const AssemblyIdentity *wanted, Error *error)
{
    char *path = search.locate(wanted);
    if (!path)
        return NULL;
    Error problem = {0};
    Image *image = image_open(path, &problem);
    free(path);
    if (!image) {
        if (problem.kind != ERROR_FILE_NOT_FOUND)
            error_copy(error, &problem);
        error_clear(&problem);
        return NULL;
    }
    AssemblyIdentity found = identity_of_image(image);
    if (identity_satisfies(&found, wanted))
        return assembly_load_image(image, DEFAULT_CONTEXT, error);
    image_close(image);
    return NULL;
}

Assembly *assembly_load_identity(const AssemblyIdentity *wanted, Error *error)
{
    loader_lock();
    Assembly *assembly = assembly_find_loaded(wanted, DEFAULT_CONTEXT);
    if (!assembly)
        assembly = probe(wanted, error);
    loader_unlock();
    loader_announce();
    if (assembly) {
        AssemblyIdentity found = identity_of_image(assembly->image);
        if (identity_satisfies(&found, wanted))
            return assembly;
    }
    return assembly_not_found(wanted, error);
}

Assembly *assembly_load_name(const char *simple_name, Error *error)
{
    return assembly_load_identity(&(AssemblyIdentity){.name = simple_name,
                                                      .culture = "",
                                                      .version = {UINT16_MAX, UINT16_MAX, UINT16_MAX, UINT16_MAX}},
                                  error);
}

static void *ask_for_reference(Assembly *assembly, Token reference, Error *error)
{
    AssemblyIdentity wanted = identity_read(assembly->image, reference);
    return loader_remember(assembly, reference, loader_host->find_assembly(assembly, &wanted, error));
}

/* What is found without the program's handlers. A context of its own has the first say on all but CoreLib. */
static Assembly *find_unaided(const AssemblyIdentity *wanted, uintptr_t context, Error *error)
{
    bool may_load = !assembly_loading_is_barred || assembly_find_loaded(wanted, DEFAULT_CONTEXT);
    if (may_load && (context == DEFAULT_CONTEXT || !strcasecmp(wanted->name, core.assembly->name)))
        return assembly_load_identity(wanted, error);
    Assembly *neighbour = assembly_find_loaded(wanted, context);
    return neighbour ? neighbour : assembly_not_found(wanted, error);
}

Assembly *assembly_reference(Assembly *assembly, Token reference, Error *error)
{
    if (token_table(reference) != TABLE_ASSEMBLY_REF || !image_has(assembly->image, reference))
        return loader_bad_token(assembly, reference, error);
    Assembly *found = loader_recall(assembly, reference);
    if (found)
        return found;
    AssemblyIdentity wanted = identity_read(assembly->image, reference);
    Error failure = {0};
    found = loader_remember(assembly, reference, find_unaided(&wanted, assembly->context, &failure));
    if (failure.kind == ERROR_FILE_NOT_FOUND)
        found = loader_ask(ask_for_reference, assembly, reference, error);
    if (!found)
        error_copy(error, &failure);
    error_clear(&failure);
    return found;
}

const char *assembly_full_name(Assembly *assembly)
{
    loader_lock();
    if (!assembly->details->full_name) {
        AssemblyIdentity identity = identity_of_image(assembly->image);
        assembly->details->full_name = identity_format(&identity);
    }
    loader_unlock();
    return assembly->details->full_name;
}

Token assembly_entry_point(const Assembly *assembly)
{
    return token_table(assembly->image->entry_point) == TABLE_METHOD_DEF ? assembly->image->entry_point : 0;
}

bool loader_start(const LoaderPaths *paths, Error *error)
{
    search = *paths;
    char *path = text_printf("%s/System.Private.CoreLib.dll", search.frameworks.items[0]);
    Image *image = image_open(path, error);
    free(path);
    Assembly *assembly = image ? assembly_load_image(image, DEFAULT_CONTEXT, error) : NULL;
    return assembly && core_start(assembly, error);
}
