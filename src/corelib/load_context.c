/* corelib/load_context.c: loading assemblies for System.Runtime.Loader.AssemblyLoadContext and Assembly.Load.
 * A context other than the default is the GCHandle of its managed object. No assembly is ever unloaded. */
#include "corelib/assembly.h"
#include "corelib/internal_calls.h"
#include "corelib/reflection.h"
#include "types/core.h"
#include "vm/invoke.h"
#include "vm/thread.h"

#include <stdlib.h>
#include <string.h>

#define LOAD_CONTEXT "System.Runtime.Loader.AssemblyLoadContext"

/* 0 until a program first asks for the default context, and so until it can have handlers. */
static _Atomic uintptr_t default_context_handle;

static uintptr_t create_context(uintptr_t handle, Bool32 is_default)
{
    if (!is_default)
        return handle;
    default_context_handle = handle;
    return DEFAULT_CONTEXT;
}

/* `strong` is never freed, so the object lives on for the assemblies that name it. */
static void release_context(uintptr_t context, uintptr_t strong)
{
    (void)context, (void)strong;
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
    if (image)
        return_assembly(result, assembly_load_image(image, context, thread_error()));
}

static void load_from_path(uintptr_t context, const uint16_t *path, const uint16_t *native_path, Handle result)
{
    char *file = text_from_terminated_utf16(path ? path : native_path);
    load_image(image_open(file, thread_error()), context, result);
    free(file);
}

static void load_from_bytes(uintptr_t context, const uint8_t *bytes, int32_t size, const uint8_t *symbols,
                            int32_t symbols_size, Handle result)
{
    (void)symbols, (void)symbols_size;
    load_image(image_from_bytes((Blob){bytes, (size_t)size}, "<Unknown>", thread_error()), context, result);
}

/* Loading by name */

typedef struct {
    AssemblyIdentity identity;
    Handle requester; /* A RuntimeAssembly, or null. */
    Error *error;
} Request;

static Assembly *call_handler(const char *method, void *first_argument, Object *name, Error *error)
{
    Object *result = NULL;
    if (name)
        invoke(core_method(LOAD_CONTEXT, method, 2), (void *[]){first_argument, &name}, &result, error);
    return result ? assembly_of_object(result) : NULL;
}

static Assembly *ask_context(const Request *request, uintptr_t handle, const char *method)
{
    if (!handle || error_is_set(request->error))
        return NULL;
    return call_handler(method, &handle, assembly_name_new(&request->identity, request->error), request->error);
}

static Assembly *ask_domain(const Request *request)
{
    if (error_is_set(request->error))
        return NULL;
    char *full_name = identity_format(&request->identity);
    String *name = string_from_utf8(full_name, request->error);
    free(full_name);
    return call_handler("OnAssemblyResolve", request->requester.slot, (Object *)name, request->error);
}

/* In CoreCLR's order: the context itself, the default search, then each kind of handler. */
static Assembly *search(const Request *request, uintptr_t context, Error *not_found)
{
    Assembly *assembly = context == DEFAULT_CONTEXT ? NULL : assembly_find_loaded(&request->identity, context);
    if (!assembly)
        assembly = ask_context(request, context, "Resolve");
    if (assembly || error_is_set(request->error))
        return assembly;
    assembly = assembly_load_identity(&request->identity, not_found);
    if (not_found->kind != ERROR_FILE_NOT_FOUND)
        return assembly;
    assembly = ask_context(request, default_context_handle, "ResolveUsingResolvingEvent");
    if (!assembly)
        assembly = ask_context(request, context, "ResolveUsingResolvingEvent");
    return assembly ? assembly : ask_domain(request);
}

static uintptr_t context_of_request(const Object *context, const Object *requester)
{
    if (context)
        return *CORE_FIELD(uintptr_t, context, LOAD_CONTEXT, "_nativeAssemblyLoadContext");
    return requester ? assembly_of_object(requester)->context : DEFAULT_CONTEXT;
}

static void load_by_name(const AssemblyNameParts *parts, Handle requester, const int32_t *mark, Bool32 must_exist,
                         Handle context, Handle result)
{
    (void)mark;
    if (!parts->name) {
        error_set(thread_error(), ERROR_ARGUMENT, "String cannot have zero length.");
        return;
    }
    char *name = text_from_terminated_utf16(parts->name), *culture = text_from_terminated_utf16(parts->culture);
    Request request = {{name, culture ? culture : "", {0}, parts->flags, {parts->key, (size_t)parts->key_size}},
                       requester,
                       thread_error()};
    memcpy(request.identity.version, parts->version, sizeof parts->version);
    Error failure = {0};
    Assembly *assembly = search(&request, context_of_request(handle_get(context), handle_get(requester)), &failure);
    if (!assembly && (must_exist || failure.kind != ERROR_FILE_NOT_FOUND))
        error_copy(thread_error(), &failure);
    error_clear(&failure);
    free(name);
    free(culture);
    return_assembly(result, assembly);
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
    uint32_t count = count_assemblies();
    handle_set(result, vector_new(core_type("System.Reflection.RuntimeAssembly"), count, thread_error()));
    Assembly *assembly = NULL;
    for (uint32_t index = 0; index < count && !error_is_set(thread_error()); index++) {
        Object *object = assembly_object(assembly = assembly_next(assembly), thread_error());
        vector_set(handle_get(result), index, object);
    }
}

static bool is_tracing(void)
{
    return false;
}

/* Start-up profiles are a hint to CoreCLR's compiler, which a runtime may ignore. */
static void ignore_profile(void)
{
}

/* The messages of exceptions that a program makes itself. Those that the loader raises carry their own. */

static void get_file_load_format(int32_t code, Handle result)
{
    (void)code;
    handle_set(result, string_from_utf8("Could not load file or assembly '{0}'. {1}", thread_error()));
}

static void get_reason(uint32_t code, Handle result)
{
    static const struct {
        uint32_t code;
        const char *text;
    } reasons[] = {
        {0x80070002, "The system cannot find the file specified.\n"},
        {0x8007000B, "An attempt was made to load a program with an incorrect format.\n (0x8007000B)"},
        {0x80131621, "Could not find or load a specific file. (0x80131621)"},
    };
    Text text = {0};
    for (size_t index = 0; index < sizeof reasons / sizeof *reasons; index++)
        if (reasons[index].code == code)
            text_append(&text, reasons[index].text);
    if (!text.length)
        text_format(&text, "(0x%08X)", code);
    return_text(result, &text);
}

static void get_type_load_format(int32_t resource, Handle result)
{
    (void)resource;
    handle_set(result, string_from_utf8("Could not load type '{0}' from assembly '{1}'.", thread_error()));
}

const InternalCall load_context_calls[] = {
    LEAF_CALL(LOAD_CONTEXT "::IsTracingEnabled", is_tracing),
    LEAF_CALL("AssemblyNative_GetAssemblyCount", count_assemblies),
    LEAF_CALL("AssemblyNative_GetLoadContextForAssembly", get_context),
    RUNTIME_CALL("AssemblyNative_GetLoadedAssemblies", get_assemblies),
    LEAF_CALL("AssemblyNative_InitializeAssemblyLoadContext", create_context),
    RUNTIME_CALL("AssemblyNative_InternalLoad", load_by_name),
    RUNTIME_CALL("AssemblyNative_LoadFromPath", load_from_path),
    RUNTIME_CALL("AssemblyNative_LoadFromStream", load_from_bytes),
    LEAF_CALL("AssemblyNative_PrepareForAssemblyLoadContextRelease", release_context),
    RUNTIME_CALL("FileLoadException_GetMessageForHR", get_reason),
    RUNTIME_CALL("GetFileLoadExceptionMessage", get_file_load_format),
    RUNTIME_CALL("GetTypeLoadExceptionMessage", get_type_load_format),
    LEAF_CALL("MultiCoreJIT_InternalSetProfileRoot", ignore_profile),
    LEAF_CALL("MultiCoreJIT_InternalStartProfile", ignore_profile),
    END_OF_CALLS,
};
