/* types/assembly.h: loaded assemblies. Each has one module, and stays loaded for ever. */
#pragma once

#include "base/paths.h"
#include "types/identity.h"
#include "types/method.h"

enum { DEFAULT_CONTEXT = 0 };

struct Assembly {
    Image *image;
    const char *name; /* The simple name. */
    const char *path; /* Absolute; "" for one that was loaded from memory. */
    bool is_framework;
    bool is_collectible; /* What reflection says of it. It is not collected. */
    uintptr_t context;   /* Its load context. Names are unique within one. */

    /* Run-time state, which belongs to corelib/. */
    Object **_Atomic assembly_object, **_Atomic module_object;

    struct AssemblyDetails *details; /* Private to types/. */
};

typedef struct {
    Paths frameworks; /* Their folders, absolute and permanent. The first has CoreLib. */
    /* The file for a name in the default context, or NULL. The caller frees it. Called on any thread. */
    char *(*locate)(const AssemblyIdentity *wanted);
} LoaderPaths;

/* The program's say in loading. These run managed code, with no lock of the loader held and with every object that C
 * code on the thread points at pinned, so that callers of the loader need not allow for a collection. */
typedef struct {
    bool (*can_ask)(void); /* Whether this thread may call the others now. */
    Assembly *(*find_assembly)(Assembly *requester, const AssemblyIdentity *wanted, Error *error);
    void (*announce)(Assembly *loaded);
    /* A type of a dynamic assembly is needed before it has been created. */
    bool (*request_type)(Assembly *assembly, const char *name, Error *error);
} LoaderHost;

/* NULL while no program runs. */
extern const LoaderHost *loader_host;

/* How often this thread has needed the program's say, and could not ask for it. */
uint32_t loader_refusal_count(void);

/* Set once the program lists, watches or supplies its assemblies, and so could tell if one were loaded early. */
extern atomic_bool assembly_order_matters;

/* On this thread, a reference to an assembly that has not been loaded needs the program's say. */
extern _Thread_local bool assembly_loading_is_barred;

/* Loads CoreLib and fills `core`. Needs near_start(). */
bool loader_start(const LoaderPaths *paths, Error *error);

/* ERROR_FILE_NOT_FOUND and ERROR_BAD_IMAGE carry the file or assembly in Error.subject. */
Assembly *assembly_load_path(const char *path, Error *error);
Assembly *assembly_load_name(const char *simple_name, Error *error);
Assembly *assembly_load_identity(const AssemblyIdentity *wanted, Error *error);

void *assembly_not_found(const AssemblyIdentity *wanted, Error *error); /* Sets the error, and gives NULL. */

/* Takes over the image. */
Assembly *assembly_load_image(Image *image, uintptr_t context, Error *error);
Assembly *assembly_find_loaded(const AssemblyIdentity *wanted, uintptr_t context); /* Of any version, or NULL. */

/* One step of a name: the type nested in `enclosing`, or if that is NULL the outermost one. Not necessarily loaded. */
Type *assembly_find_member_type(Assembly *assembly, Type *enclosing, const char *name, bool ignores_case, Error *error);

/* `name` is a full name, with '+' before a nested type. Follows forwarders. The type is loaded. */
Type *assembly_find_type(Assembly *assembly, const char *name, Error *error);
Type *assembly_global_type(Assembly *assembly, Error *error); /* <Module> */
Token assembly_entry_point(const Assembly *assembly);         /* 0 in a library. */

/* The assemblies in the order of loading: start with NULL, and pass each result back until it is NULL. */
Assembly *assembly_next(const Assembly *previous);

/* The assembly that an AssemblyRef row names. */
Assembly *assembly_reference(Assembly *assembly, Token reference, Error *error);

/* "Name, Version=1.0.0.0, Culture=neutral, PublicKeyToken=null". Stays good for ever. */
const char *assembly_full_name(Assembly *assembly);
