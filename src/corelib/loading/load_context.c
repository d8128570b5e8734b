/* corelib/loading/load_context.c: loading assemblies for System.Runtime.Loader.AssemblyLoadContext and Assembly.Load.
 * A context other than the default is the GCHandle of its managed object. No assembly is ever unloaded. */
#include "base/check.h"
#include "base/text.h"
#include "corelib/internal_calls.h"
#include "corelib/loading/assembly.h"
#include "corelib/loading/binder.h"
#include "corelib/support.h"
#include "gc/gc_handle.h"
#include "types/dynamic.h"
#include "types/source.h"
#include "vm/thread.h"

#include <stdlib.h>
#include <string.h>

static uintptr_t create_context(uintptr_t handle, Bool32 is_default)
{
    if (!is_default)
        return handle;
    binder_know_default_context(handle);
    return DEFAULT_CONTEXT;
}

static uintptr_t get_context(const Assembly *assembly)
{
    return assembly->context;
}

static void return_assembly(Handle result, Assembly *assembly)
{
    if (assembly)
        handle_set(result, assembly_object(assembly, thread_error()));
}

static void load_image(Image *image, uintptr_t context, Handle result)
{
    assembly_order_matters = true;
    Assembly *assembly = image ? assembly_load_image(image, context, thread_error()) : NULL;
    if (assembly && context != DEFAULT_CONTEXT)
        assembly->is_collectible = *CORE_FIELD(bool, ((GcHandle *)context)->target, LOAD_CONTEXT, "_isCollectible");
    return_assembly(result, assembly);
}

static void load_from_path(uintptr_t context, const uint16_t *path, Handle result)
{
    char *file = text_from_terminated_utf16(path);
    load_image(image_open(file, thread_error()), context, result);
    free(file);
}

static void load_from_bytes(uintptr_t context, const uint8_t *bytes, int32_t size, const uint8_t *symbols,
                            int32_t symbols_size, Handle result)
{
    load_image(image_from_bytes((Blob){bytes, (size_t)size}, "<Unknown>", thread_error()), context, result);
    if (handle_get(result) && symbols_size > 0)
        assembly_give_pdb(assembly_of_object(handle_get(result)), (Blob){symbols, (size_t)symbols_size});
}

static uintptr_t context_of_request(const Object *context, const Object *requester)
{
    if (context)
        return *CORE_FIELD(uintptr_t, context, LOAD_CONTEXT, "_nativeAssemblyLoadContext");
    return requester ? assembly_of_object(requester)->context : DEFAULT_CONTEXT;
}

/* The caller gives it to free_texts(). */
static AssemblyIdentity identity_of_parts(const AssemblyNameParts *parts)
{
    char *culture = parts->culture ? text_from_terminated_utf16(parts->culture) : text_printf("%s", "");
    AssemblyIdentity identity = {
        text_from_terminated_utf16(parts->name), culture, {0}, parts->flags, {parts->key, (size_t)parts->key_size}};
    memcpy(identity.version, parts->version, sizeof parts->version);
    return identity;
}

static void free_texts(const AssemblyIdentity *identity)
{
    free((char *)identity->name);
    free((char *)identity->culture);
}

static void load_by_name(const AssemblyNameParts *parts, Handle requester, const int32_t *mark, Bool32 must_exist,
                         Handle context, Handle result)
{
    if (mark && !handle_get(requester))
        requester = handle_new(assembly_object(assembly_of_caller(*mark), thread_error()));
    if (!parts->name) {
        error_set(thread_error(), ERROR_ARGUMENT, "String cannot have zero length.");
        return;
    }
    AssemblyIdentity identity = identity_of_parts(parts);
    uintptr_t chosen = context_of_request(handle_get(context), handle_get(requester));
    Assembly *assembly = binder_search(&identity, requester, chosen, must_exist, thread_error());
    free_texts(&identity);
    return_assembly(result, assembly);
}

static void create_dynamic(Handle context, const AssemblyNameParts *parts, uint32_t hash_algorithm, uint32_t access,
                           Handle result)
{
    enum { HASH_SHA1 = 0x8004, ACCESS_COLLECT = 0x8 };
    AssemblyIdentity identity = identity_of_parts(parts);
    for (size_t index = 0; index < COUNT_OF(identity.version); index++)
        identity.version[index] = parts->version[index] == UINT16_MAX ? 0 : parts->version[index];
    if (!identity.name || !*identity.name) {
        error_set(thread_error(), ERROR_ARGUMENT, "AssemblyName.Name cannot be null or an empty string.");
    } else {
        const Object *object = handle_get(context);
        bool is_collectible =
            access & ACCESS_COLLECT || (object && *CORE_FIELD(bool, object, LOAD_CONTEXT, "_isCollectible"));
        return_assembly(result, dynamic_assembly_new(&identity, hash_algorithm ? hash_algorithm : HASH_SHA1,
                                                     context_of_request(object, NULL), is_collectible));
    }
    free_texts(&identity);
}

static uint32_t count_assemblies(void)
{
    uint32_t count = 0;
    for (const Assembly *assembly = assembly_next(NULL); assembly; assembly = assembly_next(assembly))
        count++;
    return count;
}

static void get_assemblies(Handle result)
{
    assembly_order_matters = true;
    uint32_t count = count_assemblies();
    handle_set(result, vector_new(core_type("System.Reflection.RuntimeAssembly"), count, thread_error()));
    Assembly *assembly = NULL;
    for (uint32_t index = 0; index < count && !error_is_set(thread_error()); index++) {
        Object *object = assembly_object(assembly = assembly_next(assembly), thread_error());
        vector_set(handle_get(result), index, object);
    }
}

const InternalCall load_context_calls[] = {
    EMPTY_CALL(LOAD_CONTEXT "::IsTracingEnabled"),
    RUNTIME_CALL("AppDomain_CreateDynamicAssembly", create_dynamic),
    LEAF_CALL("AssemblyNative_GetAssemblyCount", count_assemblies),
    LEAF_CALL("AssemblyNative_GetLoadContextForAssembly", get_context),
    RUNTIME_CALL("AssemblyNative_GetLoadedAssemblies", get_assemblies),
    LEAF_CALL("AssemblyNative_InitializeAssemblyLoadContext", create_context),
    RUNTIME_CALL("AssemblyNative_InternalLoad", load_by_name),
    RUNTIME_CALL("AssemblyNative_LoadFromPath", load_from_path),
    RUNTIME_CALL("AssemblyNative_LoadFromStream", load_from_bytes),
    /* Its strong handle is never freed, so a context lives on for the assemblies that name it. */
    EMPTY_CALL("AssemblyNative_PrepareForAssemblyLoadContextRelease"),
    /* Start-up profiles are a hint to CoreCLR's compiler, which a runtime may ignore. */
    EMPTY_CALL("MultiCoreJIT_InternalSetProfileRoot"),
    EMPTY_CALL("MultiCoreJIT_InternalStartProfile"),
    END_OF_CALLS,
};
