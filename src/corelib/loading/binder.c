#include "corelib/loading/binder.h"

#include "base/table.h"
#include "base/text.h"
#include "corelib/loading/assembly.h"
#include "corelib/loading/load_errors.h"
#include "corelib/support.h"
#include "vm/invoke.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* 0 until a program first asks for the default context, and so until it can have handlers. */
static _Atomic uintptr_t default_context_handle;

void binder_know_default_context(uintptr_t handle)
{
    default_context_handle = handle;
}

/* Loading by name */

typedef struct {
    AssemblyIdentity identity;
    Handle requester; /* A RuntimeAssembly, or null. */
    Error *error;
} Request;

static Assembly *ask_context(const Request *request, uintptr_t handle, const char *method)
{
    if (!handle || error_is_set(request->error))
        return NULL;
    Handle name = handle_new(assembly_name_new(&request->identity, request->error)), result = handle_new(NULL);
    if (handle_get(name))
        invoke_catching(core_method(LOAD_CONTEXT, method, 4), (void *[]){&handle, &name.slot, &result.slot}, NULL,
                        request->error);
    return handle_get(result) ? assembly_of_object(handle_get(result)) : NULL;
}

static Assembly *call_handler(const char *method, void *first_argument, Object *name, Error *error)
{
    Object *result = NULL;
    if (name)
        invoke(core_method(LOAD_CONTEXT, method, 2), (void *[]){first_argument, &name}, &result, error);
    return result ? assembly_of_object(result) : NULL;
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
    return assembly ? assembly : ask_context(request, handle, "ResolveUsingEvent");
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

Assembly *binder_search(const AssemblyIdentity *wanted, Handle requester, uintptr_t context, bool must_exist,
                        Error *error)
{
    Assembly *loaded = assembly_find_loaded(wanted, context);
    AssemblyIdentity found = loaded ? identity_of_image(loaded->image) : *wanted;
    if (loaded && identity_satisfies(&found, wanted))
        return loaded;
    Error thrown = {0}, not_found = {0};
    Request request = {*wanted, requester, &thrown};
    Answer answer = {context, identity_format(wanted), NULL};
    answer.assembly = settle(answer);
    if (!answer.assembly)
        answer.assembly = search_context(&request, context, &not_found);
    bool is_absent = !error_is_set(&not_found) || not_found.kind == ERROR_FILE_NOT_FOUND;
    if (!answer.assembly && is_absent)
        answer.assembly = ask_domain(&request);
    Assembly *assembly = settle(answer);
    if (error_is_set(&thrown)) {
        load_error_wrap(answer.name, &thrown);
        error_copy(error, &thrown);
        assembly = NULL;
    } else if (!assembly && !is_absent) {
        error_copy(error, &not_found);
    } else if (!assembly && must_exist) {
        assembly_not_found(wanted, error);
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
    Handle requester = handle_new(assembly_object(reference->requester, reference->error));
    if (handle_get(requester))
        reference->found =
            binder_search(reference->wanted, requester, reference->requester->context, true, reference->error);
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

const LoaderHost binder_host = {invoke_is_possible, find_referenced, announce, request_type};
