/* corelib/loading/assembly.c: the native methods of System.Reflection.Assembly and RuntimeAssembly. */
#include "corelib/loading/assembly.h"

#include "corelib/internal_calls.h"
#include "corelib/loading/binder.h"
#include "corelib/reflection/rules.h"
#include "gc/gc_handle.h"
#include "types/core.h"
#include "types/resolve.h"
#include "vm/invoke.h"
#include "vm/thread.h"
#include "vm/trace.h"

#include <stdlib.h>
#include <string.h>

#define RUNTIME_ASSEMBLY "System.Reflection.RuntimeAssembly"
#define RUNTIME_MODULE "System.Reflection.RuntimeModule"

/* Objects */

static Assembly **assembly_field(const Object *runtime_assembly)
{
    return CORE_FIELD(Assembly *, runtime_assembly, RUNTIME_ASSEMBLY, "m_assembly");
}

static Assembly **module_field(const Object *runtime_module)
{
    return CORE_FIELD(Assembly *, runtime_module, RUNTIME_MODULE, "m_pData");
}

Assembly *assembly_of_object(const Object *runtime_assembly)
{
    return *assembly_field(runtime_assembly);
}

Assembly *assembly_of_module_object(const Object *runtime_module)
{
    return *module_field(runtime_module);
}

/* Of threads that race, the first one's object stands. */
static Object *publish(Object **_Atomic *cell, Object *object)
{
    GcHandle *handle = gc_handle_new(GC_HANDLE_STRONG, object);
    if (!atomic_compare_exchange_strong(cell, &(Object **){NULL}, &handle->target))
        gc_handle_free(handle);
    return **cell;
}

Object *assembly_object(Assembly *assembly, Error *error)
{
    if (assembly->assembly_object)
        return *assembly->assembly_object;
    Object *object = object_new(CORE_CACHED(core_type(RUNTIME_ASSEMBLY)), error);
    if (!object)
        return NULL;
    *assembly_field(object) = assembly;
    return publish(&assembly->assembly_object, object);
}

Object *module_object(Assembly *assembly, Error *error)
{
    if (assembly->module_object)
        return *assembly->module_object;
    Object *object =
        assembly_object(assembly, error) ? object_new(CORE_CACHED(core_type(RUNTIME_MODULE)), error) : NULL;
    if (!object)
        return NULL;
    *module_field(object) = assembly;
    *CORE_FIELD(Object *, object, RUNTIME_MODULE, "m_runtimeAssembly") =
        *assembly->assembly_object; /* It is new (G3). */
    return publish(&assembly->module_object, object);
}

Object *assembly_name_new(const AssemblyIdentity *identity, Error *error)
{
    Type *type = CORE_CACHED(core_type("System.Reflection.AssemblyName"));
    Method *constructor =
        CORE_CACHED(core_overload("System.Reflection.AssemblyName", ".ctor",
                                  type_pointer_to(core_type("System.Reflection.NativeAssemblyNameParts"))));
    uint16_t *name = text_to_utf16(identity->name, strlen(identity->name), NULL);
    uint16_t *culture = text_to_utf16(identity->culture, strlen(identity->culture), NULL);
    const uint8_t *key = identity->key.size ? identity->key.bytes : (const uint8_t *)""; /* Shown as "null". */
    AssemblyNameParts parts = {name, {0}, culture, key, (int32_t)identity->key.size, identity->flags};
    memcpy(parts.version, identity->version, sizeof parts.version);
    Handle object = handle_new(object_new(type, error));
    bool is_made = handle_get(object) && invoke(constructor, (void *[]){object.slot, &(void *){&parts}}, NULL, error);
    free(name);
    free(culture);
    return is_made ? handle_get(object) : NULL;
}

/* Fills a new vector with what `make` gives for each row of a table. */
static void return_rows(Handle result, Assembly *assembly, uint32_t table, Type *element,
                        void *make(const Image *, Token))
{
    TokenRange rows = image_rows(assembly->image, table);
    handle_set(result, vector_new(element, range_count(rows), thread_error()));
    for (Token row = rows.first; row < rows.end && !error_is_set(thread_error()); row++) {
        void *item = make(assembly->image, row);
        vector_set(handle_get(result), row - rows.first, item);
    }
}

/* Identity */

static void get_full_name(Assembly *assembly, Handle result)
{
    return_string(result, assembly_full_name(assembly));
}

static void get_simple_name(const Assembly *assembly, Handle result)
{
    return_string(result, assembly->name);
}

static void get_culture(const Assembly *assembly, Handle result)
{
    return_string(result, identity_of_image(assembly->image).culture);
}

static void get_version(const Assembly *assembly, int32_t *major, int32_t *minor, int32_t *build, int32_t *revision)
{
    AssemblyIdentity identity = identity_of_image(assembly->image);
    *major = identity.version[0];
    *minor = identity.version[1];
    *build = identity.version[2];
    *revision = identity.version[3];
}

static void get_public_key(const Assembly *assembly, Handle result)
{
    Blob key = identity_of_image(assembly->image).key;
    Array *bytes = vector_new(core.uint8, (int64_t)key.size, thread_error());
    if (bytes && key.size)
        memcpy(array_data(bytes), key.bytes, key.size);
    handle_set(result, bytes);
}

static uint32_t get_flags(const Assembly *assembly)
{
    return identity_of_image(assembly->image).flags;
}

static Token get_token(void)
{
    return token_make(TABLE_ASSEMBLY, 1);
}

static uint32_t get_hash_algorithm(const Assembly *assembly)
{
    return image_number(assembly->image, get_token(), ASSEMBLY_HASH_ALGORITHM);
}

static void get_location(const Assembly *assembly, Handle result)
{
    return_string(result, assembly->path);
}

static Bool32 get_code_base(const Assembly *assembly, Handle result)
{
    Text url = {0};
    text_format(&url, "%s%s", *assembly->path ? "file://" : "", assembly->path);
    return_text(result, &url);
    return true;
}

static void get_runtime_version(const Assembly *assembly, Handle result)
{
    Text version = {0};
    text_format(&version, "%.*s", (int)assembly->image->version.size, (const char *)assembly->image->version.bytes);
    return_text(result, &version);
}

static bool is_collectible(const Assembly *assembly)
{
    return assembly->is_collectible;
}

static bool is_dynamic(const Assembly *assembly)
{
    return assembly->image->builder;
}

static Bool32 get_raw_metadata(const Assembly *assembly, const uint8_t **bytes, int32_t *length)
{
    *bytes = assembly->image->metadata.bytes;
    *length = (int32_t)assembly->image->metadata.size;
    return *bytes != NULL;
}

static void *reference_name(const Image *image, Token row)
{
    AssemblyIdentity identity = identity_read(image, row);
    return assembly_name_new(&identity, thread_error());
}

static void get_references(Assembly *assembly, Handle result)
{
    return_rows(result, assembly, TABLE_ASSEMBLY_REF, core_type("System.Reflection.AssemblyName"), reference_name);
}

/* Modules */

static Object *get_module_if_made(const Object *runtime_assembly)
{
    Object **cell = assembly_of_object(runtime_assembly)->module_object;
    return cell ? *cell : NULL;
}

static void get_manifest_module(Handle runtime_assembly, Handle result)
{
    handle_set(result, module_object(assembly_of_object(handle_get(runtime_assembly)), thread_error()));
}

static void get_modules(Assembly *assembly, Bool32 loads_missing, Bool32 includes_resources, Handle result)
{
    (void)loads_missing, (void)includes_resources;
    Array *modules =
        module_object(assembly, thread_error()) ? vector_new(core_type(RUNTIME_MODULE), 1, thread_error()) : NULL;
    if (modules)
        vector_set(modules, 0, *assembly->module_object);
    handle_set(result, modules);
}

static void get_module(Assembly *assembly, const uint16_t *name, Handle result)
{
    char *wanted = text_from_terminated_utf16(name);
    if (!wanted || !*wanted)
        error_set_default(thread_error(), wanted ? ERROR_ARGUMENT : ERROR_ARGUMENT_NULL);
    else if (!strcasecmp(wanted, image_string(assembly->image, token_make(TABLE_MODULE, 1), MODULE_NAME)))
        handle_set(result, module_object(assembly, thread_error()));
    free(wanted);
}

/* Types */

/* A name that is not there gives null. A type that is there but cannot be loaded is an error. */
static void return_found_type(Handle result, Type *type, Error *failure)
{
    if (type)
        return_type(result, type);
    else if (failure->kind != ERROR_TYPE_LOAD)
        error_copy(thread_error(), failure);
    error_clear(failure);
}

static void get_type(Assembly *assembly, const char *name, const char *const *nested, int32_t count, Handle result)
{
    Error failure = {0};
    Type *type = assembly_find_member_type(assembly, NULL, name, false, &failure);
    for (int32_t index = 0; type && index < count; index++)
        type = assembly_find_member_type(assembly, type, nested[index], false, &failure);
    return_found_type(result, type, &failure);
}

static void get_type_ignoring_case(Assembly *assembly, const uint16_t *name, const uint16_t *const *nested,
                                   int32_t count, Handle result)
{
    Error failure = {0};
    Type *type = NULL;
    for (int32_t index = -1; index < count && !error_is_set(&failure); index++) {
        char *step = text_from_terminated_utf16(index < 0 ? name : nested[index]);
        type = assembly_find_member_type(assembly, type, step, true, &failure);
        free(step);
    }
    return_found_type(result, type, &failure);
}

static void get_exported_types(Assembly *assembly, Handle result)
{
    handle_set(result, assembly_public_types(assembly, thread_error()));
}

/* CoreLib adds the nested types itself. */
static void get_forwarded_type(Assembly *assembly, Token row, Handle result)
{
    const Image *image = assembly->image;
    if (token_table(image_token(image, row, EXPORTED_TYPE_IMPLEMENTATION)) != TABLE_ASSEMBLY_REF)
        return;
    char *name = text_printf("%s.%s", image_string(image, row, EXPORTED_TYPE_NAMESPACE),
                             image_string(image, row, EXPORTED_TYPE_NAME));
    Type *type = assembly_find_member_type(assembly, NULL, name, false, thread_error());
    free(name);
    if (type)
        return_type(result, type);
}

static void get_entry_point(Assembly *assembly, Handle result)
{
    Token token = assembly_entry_point(assembly);
    Method *method = token ? resolve_method(&(Scope){.assembly = assembly}, token, thread_error()) : NULL;
    if (method)
        handle_set(result, method_stub_new(method, thread_error()));
}

/* Resources */

/* The assembly that AppDomain.ResourceResolve offers for a resource, or NULL. */
static Assembly *ask_for_resource(Assembly *assembly, const char *name, Error *error)
{
    Object *text = assembly_object(assembly, error) ? (Object *)string_from_utf8(name, error) : NULL, *other = NULL;
    if (text)
        invoke(core_method(LOAD_CONTEXT, "OnResourceResolve", 2), (void *[]){assembly->assembly_object, &text}, &other,
               error);
    return other ? assembly_of_object(other) : NULL;
}

/* Its row in `*assembly`, which may become another. */
static Token find_resource(Assembly **assembly, const uint16_t *name)
{
    char *wanted = text_from_terminated_utf16(name);
    Token row = 0;
    if (!wanted)
        error_set(thread_error(), ERROR_ARGUMENT_NULL, "Value cannot be null.");
    else if (!*wanted)
        error_set(thread_error(), ERROR_ARGUMENT, "String cannot have zero length.");
    else if (!(row = image_find_resource((*assembly)->image, wanted)) &&
             (*assembly = ask_for_resource(*assembly, wanted, thread_error())))
        row = image_find_resource((*assembly)->image, wanted);
    free(wanted);
    return row;
}

static const uint8_t *get_resource(Assembly *assembly, const uint16_t *name, uint32_t *length)
{
    Token row = find_resource(&assembly, name);
    Blob data;
    if (!row || !image_resource_data(assembly->image, row, &data, thread_error()))
        return NULL;
    *length = (uint32_t)data.size;
    return data.bytes;
}

static int32_t get_resource_location(Assembly *assembly, const uint16_t *name, Handle other)
{
    enum { NOWHERE = -1, EMBEDDED_IN_MANIFEST_FILE = 0x5, IN_ANOTHER_ASSEMBLY = 0x2 };
    Assembly *home = assembly;
    if (!find_resource(&home, name))
        return NOWHERE;
    if (home == assembly)
        return EMBEDDED_IN_MANIFEST_FILE;
    handle_set(other, *home->assembly_object);
    return EMBEDDED_IN_MANIFEST_FILE | IN_ANOTHER_ASSEMBLY;
}

static void *resource_name(const Image *image, Token row)
{
    return string_from_utf8(image_string(image, row, RESOURCE_NAME), thread_error());
}

static void get_resource_names(Assembly *assembly, Handle result)
{
    return_rows(result, assembly, TABLE_RESOURCE, core.string, resource_name);
}

/* The process */

static void get_entry_assembly(Handle result)
{
    Assembly *assembly = assembly_next(NULL);
    while (assembly && assembly->is_framework)
        assembly = assembly_next(assembly);
    if (assembly)
        handle_set(result, assembly_object(assembly, thread_error()));
}

/* Frames of reflection's own invocation do not count as callers. */
static bool is_invoker(const Method *method)
{
    const Type *owner = method->owner;
    return owner->assembly == core.assembly &&
           (!strncmp(method->name, "Invoke", strlen("Invoke")) || strstr(owner->name, "Invoker") ||
            !strcmp(method->name, "DynamicInvokeImpl") || !strcmp(method->name, "DynamicInvoke"));
}

Assembly *assembly_of_caller(int32_t mark)
{
    Trace trace = {0};
    trace_current_thread(&trace);
    size_t index = 0;
    while (index < trace.count && !(trace.items[index].method->attributes & METHOD_ATTRIBUTE_NEEDS_CALLER))
        index++;
    for (int32_t steps = mark; steps > 0 && index + 1 < trace.count;)
        steps -= !is_invoker(trace.items[++index].method);
    Assembly *assembly = index < trace.count ? trace.items[index].method->owner->assembly : core.assembly;
    VECTOR_FREE(&trace);
    return assembly;
}

static void get_executing_assembly(const int32_t *mark, Handle result)
{
    handle_set(result, assembly_object(assembly_of_caller(*mark), thread_error()));
}

const InternalCall assembly_calls[] = {
    LEAF_CALL(RUNTIME_ASSEMBLY "::GetIsDynamic", is_dynamic),
    LEAF_CALL(RUNTIME_ASSEMBLY "::GetManifestModule", get_module_if_made),
    LEAF_CALL(RUNTIME_ASSEMBLY "::GetTokenInternal", get_token),
    RUNTIME_CALL("AssemblyHandle_GetManifestModuleSlow", get_manifest_module),
    RUNTIME_CALL("AssemblyNative_GetCodeBase", get_code_base),
    RUNTIME_CALL("AssemblyNative_GetEntryAssembly", get_entry_assembly),
    RUNTIME_CALL("AssemblyNative_GetEntryPoint", get_entry_point),
    RUNTIME_CALL("AssemblyNative_GetExecutingAssembly", get_executing_assembly),
    RUNTIME_CALL("AssemblyNative_GetExportedTypes", get_exported_types),
    LEAF_CALL("AssemblyNative_GetFlags", get_flags),
    RUNTIME_CALL("AssemblyNative_GetForwardedType", get_forwarded_type),
    RUNTIME_CALL("AssemblyNative_GetFullName", get_full_name),
    LEAF_CALL("AssemblyNative_GetHashAlgorithm", get_hash_algorithm),
    RUNTIME_CALL("AssemblyNative_GetImageRuntimeVersion", get_runtime_version),
    LEAF_CALL(RUNTIME_ASSEMBLY "::GetIsCollectible", is_collectible),
    RUNTIME_CALL("AssemblyNative_GetLocale", get_culture),
    RUNTIME_CALL("AssemblyNative_GetLocation", get_location),
    RUNTIME_CALL("AssemblyNative_GetManifestResourceInfo", get_resource_location),
    RUNTIME_CALL("AssemblyNative_GetManifestResourceNames", get_resource_names),
    RUNTIME_CALL("AssemblyNative_GetModule", get_module),
    RUNTIME_CALL("AssemblyNative_GetModules", get_modules),
    RUNTIME_CALL("AssemblyNative_GetPublicKey", get_public_key),
    RUNTIME_CALL("AssemblyNative_GetReferencedAssemblies", get_references),
    RUNTIME_CALL("AssemblyNative_GetResource", get_resource),
    RUNTIME_CALL("AssemblyNative_GetSimpleName", get_simple_name),
    RUNTIME_CALL("AssemblyNative_GetTypeCore", get_type),
    RUNTIME_CALL("AssemblyNative_GetTypeCoreIgnoreCase", get_type_ignoring_case),
    LEAF_CALL("AssemblyNative_GetVersion", get_version),
    LEAF_CALL("AssemblyNative_InternalTryGetRawMetadata", get_raw_metadata),
    END_OF_CALLS,
};
