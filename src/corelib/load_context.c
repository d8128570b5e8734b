/* corelib/load_context.c: loading assemblies for System.Runtime.Loader.AssemblyLoadContext and Assembly.Load.
 * A context other than the default is the GCHandle of its managed object. No assembly is ever unloaded. */
#include "base/table.h"
#include "corelib/assembly.h"
#include "corelib/internal_calls.h"
#include "corelib/reflection.h"
#include "gc/gc_handle.h"
#include "types/core.h"
#include "types/dynamic.h"
#include "types/source.h"
#include "vm/exception.h"
#include "vm/invoke.h"
#include "vm/thread.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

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
    assembly_order_matters = true;
    Assembly *assembly = image ? assembly_load_image(image, context, thread_error()) : NULL;
    if (assembly && context != DEFAULT_CONTEXT)
        assembly->is_collectible = *CORE_FIELD(bool, ((GcHandle *)context)->target, LOAD_CONTEXT, "_isCollectible");
    return_assembly(result, assembly);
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

    load_image(image_from_bytes((Blob){bytes, (size_t)size}, "<Unknown>", thread_error()), context, result);
    if (handle_get(result) && symbols_size > 0)
        assembly_give_pdb(assembly_of_object(handle_get(result)), (Blob){symbols, (size_t)symbols_size});
}

/* CoreCLR's words for an HRESULT. */
static void append_reason(Text *text, uint32_t code)
{
    static const struct {
        uint32_t code;
        const char *text;
    } reasons[] = {
        {0x80070002, "The system cannot find the file specified.\n"},
        {0x8007000B, "An attempt was made to load a program with an incorrect format.\n (0x8007000B)"},
        {0x80131500, "General Exception (0x80131500)"},
        {0x80131509, "An operation is not legal in the current state. (0x80131509)"},
        {0x80131621, "Could not find or load a specific file. (0x80131621)"},
    };
    for (size_t index = 0; index < sizeof reasons / sizeof *reasons; index++) {
        if (reasons[index].code == code) {
            text_append(text, reasons[index].text);
            return;
        }
    }
    text_format(text, "(0x%08X)", code);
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

static bool is_satellite(const AssemblyIdentity *identity)
{
    return *identity->culture != 0;
}

static Assembly *ask_handlers(const Request *request, uintptr_t handle)
{
    Assembly *assembly =
        is_satellite(&request->identity) ? ask_context(request, handle, "ResolveSatelliteAssembly") : NULL;
    return assembly ? assembly : ask_context(request, handle, "ResolveUsingResolvingEvent");
}

/* Asking for the default context makes it known here. */
static uintptr_t default_context_for(const Request *request)
{
    if (!default_context_handle && is_satellite(&request->identity))
        invoke(core_method(LOAD_CONTEXT, "get_Default", 0), NULL, NULL, request->error);
    return default_context_handle;
}

static Assembly *search_default(const Request *request, Error *not_found)
{
    Assembly *assembly = assembly_load_identity(&request->identity, not_found);
    return not_found->kind == ERROR_FILE_NOT_FOUND ? ask_handlers(request, default_context_for(request)) : assembly;
}

/* In CoreCLR's order: the context itself, the default one, the context's handlers. A satellite stays in its context. */
static Assembly *search_context(const Request *request, uintptr_t context, Error *not_found)
{
    if (context == DEFAULT_CONTEXT || !strcasecmp(request->identity.name, core.assembly->name))
        return search_default(request, not_found);
    Assembly *assembly = assembly_find_loaded(&request->identity, context);
    if (!assembly)
        assembly = ask_context(request, context, "Resolve");
    if (!assembly && !error_is_set(request->error) && !is_satellite(&request->identity))
        assembly = search_default(request, not_found);
    return assembly ? assembly : ask_handlers(request, context);
}

/* A name that a context has once bound stays bound, and its handlers are not asked again. */
typedef struct {
    uintptr_t context;
    char *name;
    Assembly *assembly;
} Answer;

static pthread_mutex_t answers_lock = PTHREAD_MUTEX_INITIALIZER; /* A leaf lock. */
static Table answers;

static bool is_same_question(const void *item, const void *key)
{
    const Answer *answer = item, *wanted = key;
    return answer->context == wanted->context && !strcmp(answer->name, wanted->name);
}

/* The earlier answer if there is one. Else this one, which is kept unless it is NULL. */
static Assembly *settle(Answer answer)
{
    uint32_t hash = hash_mix(hash_text(answer.name), answer.context);
    pthread_mutex_lock(&answers_lock);
    const Answer *earlier = table_find(&answers, hash, is_same_question, &answer);
    if (!earlier && answer.assembly) {
        answer.name = text_printf("%s", answer.name);
        table_insert(&answers, hash, memory_duplicate(&answer, sizeof answer));
    }
    pthread_mutex_unlock(&answers_lock);
    return earlier ? earlier->assembly : answer.assembly;
}

/* What a handler throws becomes the cause of a FileLoadException, unless it is about a file already. */
static void wrap_handler_failure(const char *name, Error *error)
{
    Handle cause = handle_new(exception_from_error(error));
    Type *type = ((Object *)handle_get(cause))->type;
    if (type == core_type("System.IO.FileNotFoundException") || type == core_type("System.IO.FileLoadException") ||
        type == core_type("System.BadImageFormatException")) {
        current_thread.exception = handle_get(cause);
        error_set_default(error, ERROR_THROWN);
        return;
    }
    Text reason = {0};
    append_reason(&reason, *CORE_FIELD(uint32_t, handle_get(cause), "System.Exception", "_HResult"));
    char *text = text_printf("Could not load file or assembly '%s'. %s", name, reason.bytes);
    Handle message = handle_new(string_from_utf8(text, error)), file = handle_new(string_from_utf8(name, error));
    free(text);
    free(reason.bytes);
    throw_new("System.IO.FileLoadException", (TypeList){(Type *[]){core.string, core.string, core.exception}, 3},
              (void *[]){message.slot, file.slot, cause.slot}, error);
}

/* Gives NULL with no error only if the assembly is not found and need not exist. */
static Assembly *search(Request request, uintptr_t context, bool must_exist, Error *error)
{
    Assembly *loaded = assembly_find_loaded(&request.identity, context);
    AssemblyIdentity found = loaded ? identity_of_image(loaded->image) : request.identity;
    if (loaded && identity_satisfies(&found, &request.identity))
        return loaded;
    Error thrown = {0}, not_found = {0};
    request.error = &thrown;
    Answer answer = {context, identity_format(&request.identity), NULL};
    answer.assembly = settle(answer);
    if (!answer.assembly)
        answer.assembly = search_context(&request, context, &not_found);
    bool is_absent = !error_is_set(&not_found) || not_found.kind == ERROR_FILE_NOT_FOUND;
    if (!answer.assembly && is_absent)
        answer.assembly = ask_domain(&request);
    Assembly *assembly = settle(answer);
    if (error_is_set(&thrown)) {
        wrap_handler_failure(answer.name, &thrown);
        error_copy(error, &thrown);
        assembly = NULL;
    } else if (!assembly && !is_absent) {
        error_copy(error, &not_found);
    } else if (!assembly && must_exist) {
        assembly_not_found(&request.identity, error);
    }
    error_clear(&thrown);
    error_clear(&not_found);
    free(answer.name);
    return assembly;
}

/* The loader's questions */

typedef struct {
    Assembly *requester, *found;
    const AssemblyIdentity *wanted;
    Error *error;
} Reference;

static void search_for_reference(void *context)
{
    Reference *reference = context;
    Request request = {*reference->wanted, handle_new(assembly_object(reference->requester, reference->error)), NULL};
    if (handle_get(request.requester))
        reference->found = search(request, reference->requester->context, true, reference->error);
}

static Assembly *find_referenced(Assembly *requester, const AssemblyIdentity *wanted, Error *error)
{
    Reference reference = {requester, NULL, wanted, error};
    invoke_pinning_callers(search_for_reference, &reference);
    return reference.found;
}

/* As on CoreCLR, what a handler throws is lost. */
static void raise_assembly_load(void *assembly)
{
    Error ignored = {0};
    Object *object = assembly_object(assembly, &ignored);
    if (object)
        invoke(core_method(LOAD_CONTEXT, "OnAssemblyLoad", 1), (void *[]){&object}, NULL, &ignored);
    error_clear(&ignored);
}

static void announce(Assembly *assembly)
{
    const Field *event = CORE_CACHED(core_field(LOAD_CONTEXT, "AssemblyLoad"));
    const uint8_t *statics = event->owner->statics;
    if (statics && *(Object *const *)(statics + event->offset)) {
        assembly_order_matters = true;
        invoke_pinning_callers(raise_assembly_load, assembly);
    }
}

typedef struct {
    Assembly *assembly;
    const char *name;
    Error *error;
} TypeRequest;

static void raise_type_resolve(void *context)
{
    const TypeRequest *request = context;
    if (assembly_object(request->assembly, request->error))
        call_handler("OnTypeResolve", request->assembly->assembly_object,
                     (Object *)string_from_utf8(request->name, request->error), request->error);
}

static bool request_type(Assembly *assembly, const char *name, Error *error)
{
    invoke_pinning_callers(raise_type_resolve, &(TypeRequest){assembly, name, error});
    return !error_is_set(error);
}

const LoaderHost corelib_loader = {invoke_is_possible, find_referenced, announce, request_type};

static uintptr_t context_of_request(const Object *context, const Object *requester)
{
    if (context)
        return *CORE_FIELD(uintptr_t, context, LOAD_CONTEXT, "_nativeAssemblyLoadContext");
    return requester ? assembly_of_object(requester)->context : DEFAULT_CONTEXT;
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
    char *name = text_from_terminated_utf16(parts->name), *culture = text_from_terminated_utf16(parts->culture);
    Request request = {{name, culture ? culture : "", {0}, parts->flags, {parts->key, (size_t)parts->key_size}},
                       requester,
                       thread_error()};
    memcpy(request.identity.version, parts->version, sizeof parts->version);
    Assembly *assembly =
        search(request, context_of_request(handle_get(context), handle_get(requester)), must_exist, thread_error());
    free(name);
    free(culture);
    return_assembly(result, assembly);
}

static void create_dynamic(Handle context, const AssemblyNameParts *parts, uint32_t hash_algorithm, uint32_t access,
                           Handle result)
{
    enum { HASH_SHA1 = 0x8004, ACCESS_COLLECT = 0x8 };
    char *name = text_from_terminated_utf16(parts->name), *culture = text_from_terminated_utf16(parts->culture);
    AssemblyIdentity identity = {
        name, culture ? culture : "", {0}, parts->flags, {parts->key, (size_t)parts->key_size}};
    for (size_t index = 0; index < COUNT_OF(identity.version); index++)
        identity.version[index] = parts->version[index] == UINT16_MAX ? 0 : parts->version[index];
    if (!name || !*name) {
        error_set(thread_error(), ERROR_ARGUMENT, "AssemblyName.Name cannot be null or an empty string.");
    } else {
        const Object *object = handle_get(context);
        bool is_collectible =
            access & ACCESS_COLLECT || (object && *CORE_FIELD(bool, object, LOAD_CONTEXT, "_isCollectible"));
        return_assembly(result, dynamic_assembly_new(&identity, hash_algorithm ? hash_algorithm : HASH_SHA1,
                                                     context_of_request(object, NULL), is_collectible));
    }
    free(name);
    free(culture);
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
    Text text = {0};
    append_reason(&text, code);
    return_text(result, &text);
}

static void get_type_load_format(int32_t resource, Handle result)
{
    (void)resource;
    handle_set(result, string_from_utf8("Could not load type '{0}' from assembly '{1}'.", thread_error()));
}

const InternalCall load_context_calls[] = {
    LEAF_CALL(LOAD_CONTEXT "::IsTracingEnabled", is_tracing),
    RUNTIME_CALL("AppDomain_CreateDynamicAssembly", create_dynamic),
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
