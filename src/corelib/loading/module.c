/* corelib/loading/module.c: the native methods of System.ModuleHandle and System.Reflection.RuntimeModule. */
#include "base/vector.h"
#include "corelib/internal_calls.h"
#include "corelib/loading/assembly.h"
#include "corelib/reflection/rules.h"
#include "types/core.h"
#include "types/resolve.h"
#include "vm/exception.h"
#include "vm/thread.h"

/* Tokens */

static TypeList types_of_handles(const uintptr_t *handles, int32_t count, Arena *arena)
{
    Type **types = count ? ARENA_ARRAY(arena, Type *, count) : NULL;
    for (int32_t index = 0; index < count; index++)
        types[index] = type_from_handle(handles[index]);
    return (TypeList){types, (uint32_t)count};
}

static void *resolve(TokenMeaning meaning, Assembly *assembly, Token token, const uintptr_t *type_arguments,
                     int32_t type_count, const uintptr_t *method_arguments, int32_t method_count)
{
    Arena arena = {0};
    Scope scope = {assembly, types_of_handles(type_arguments, type_count, &arena),
                   types_of_handles(method_arguments, method_count, &arena), NULL};
    void *result = meaning == TOKEN_NAMES_TYPE     ? (void *)resolve_type(&scope, token, thread_error())
                   : meaning == TOKEN_NAMES_METHOD ? (void *)resolve_method(&scope, token, thread_error())
                                                   : (void *)resolve_field(&scope, token, thread_error());
    arena_free(&arena);
    return result;
}

static void resolve_type_token(Assembly *assembly, Token token, const uintptr_t *type_arguments, int32_t type_count,
                               const uintptr_t *method_arguments, int32_t method_count, Handle result)
{
    Type *type = resolve(TOKEN_NAMES_TYPE, assembly, token, type_arguments, type_count, method_arguments, method_count);
    if (type)
        return_type(result, type);
}

static Method *resolve_method_token(Assembly *assembly, Token token, const uintptr_t *type_arguments,
                                    int32_t type_count, const uintptr_t *method_arguments, int32_t method_count)
{
    return resolve(TOKEN_NAMES_METHOD, assembly, token, type_arguments, type_count, method_arguments, method_count);
}

static void resolve_field_token(Assembly *assembly, Token token, const uintptr_t *type_arguments, int32_t type_count,
                                const uintptr_t *method_arguments, int32_t method_count, Handle result)
{
    Field *field =
        resolve(TOKEN_NAMES_FIELD, assembly, token, type_arguments, type_count, method_arguments, method_count);
    if (field)
        handle_set(result, field_stub_new(field, thread_error()));
}

/* Types */

typedef struct {
    VECTOR(Type *) types; /* NULL for each that failed. */
    VECTOR(Error) failures;
} Loaded;

static Loaded load_types(Assembly *assembly, bool only_public)
{
    Loaded loaded = {0};
    TokenRange rows = image_rows(assembly->image, TABLE_TYPE_DEF);
    for (Token row = rows.first + 1; row < rows.end; row++) {
        Error failure = {0};
        Type *type = type_definition(assembly, row, &failure);
        if (type && only_public && !type_is_public(type))
            continue;
        VECTOR_PUSH(&loaded.types, type && type_load(type, &failure) ? type : NULL);
        if (error_is_set(&failure))
            VECTOR_PUSH(&loaded.failures, failure);
    }
    return loaded;
}

static void loaded_free(Loaded *loaded)
{
    VECTOR_EACH (failure, &loaded->failures)
        error_clear(failure);
    VECTOR_FREE(&loaded->failures);
    VECTOR_FREE(&loaded->types);
}

Array *assembly_public_types(Assembly *assembly, Error *error)
{
    Loaded loaded = load_types(assembly, true);
    if (loaded.failures.count)
        error_copy(error, loaded.failures.items);
    Array *types =
        error_is_set(error) ? NULL : type_array_new((TypeList){loaded.types.items, loaded.types.count}, error);
    loaded_free(&loaded);
    return types;
}

static void get_types(Assembly *assembly, Handle types, Handle exceptions)
{
    Error *error = thread_error();
    Loaded loaded = load_types(assembly, false);
    handle_set(types, runtime_type_array_new((TypeList){loaded.types.items, loaded.types.count}, error));
    if (loaded.failures.count && handle_get(types))
        handle_set(exceptions, vector_new(core.exception, (int64_t)loaded.failures.count, error));
    for (size_t index = 0; handle_get(exceptions) && index < loaded.failures.count; index++) {
        Object *exception = exception_from_error(&loaded.failures.items[index]);
        vector_set(handle_get(exceptions), index, exception);
    }
    loaded_free(&loaded);
}

/* Null while it has no members, since CoreLib keeps any other answer. */
static void get_global_type(Assembly *assembly, Handle result)
{
    Type *type = assembly_global_type(assembly, thread_error());
    if (type && (type_method_count(type) || type_fields(type).count))
        return_type(result, type);
}

/* The file */

static Token get_token(void)
{
    return token_make(TABLE_MODULE, 1);
}

static void get_scope_name(const Assembly *assembly, Handle result)
{
    return_string(result, image_string(assembly->image, get_token(), MODULE_NAME));
}

static void get_path(const Assembly *assembly, Handle result)
{
    const char *placeholder = assembly->image->builder ? "<In Memory Module>" : "<Unknown>";
    return_string(result, *assembly->path ? assembly->path : placeholder);
}

static int32_t get_schema_version(const Assembly *assembly)
{
    return assembly->image->schema_major << 16 | assembly->image->schema_minor;
}

/* A ReadyToRun image answers as the portable one that it was made from. */
static void get_executable_kind(const Assembly *assembly, int32_t *kind, int32_t *machine)
{
    enum { FLAG_IL_ONLY = 0x1, FLAG_32_BIT = 0x2, FLAG_PREFERS_32_BIT = 0x20000, MACHINE_I386 = 0x14C };
    enum { KIND_IL_ONLY = 0x1, KIND_32_BIT = 0x2, KIND_64_BIT = 0x4, KIND_PREFERS_32_BIT = 0x10 };
    const Image *image = assembly->image;
    *machine = image->is_ready_to_run ? MACHINE_I386 : image->machine;
    *kind = image->is_ready_to_run || image->runtime_flags & FLAG_IL_ONLY ? KIND_IL_ONLY : 0;
    if (image->runtime_flags & FLAG_32_BIT)
        *kind |= image->runtime_flags & FLAG_PREFERS_32_BIT ? KIND_PREFERS_32_BIT : KIND_32_BIT;
    if (image->is_64_bit && !image->is_ready_to_run)
        *kind |= KIND_64_BIT;
}

const InternalCall module_calls[] = {
    LEAF_CALL("ModuleHandle_GetMDStreamVersion", get_schema_version),
    RUNTIME_CALL("ModuleHandle_GetModuleType", get_global_type),
    LEAF_CALL("ModuleHandle_GetPEKind", get_executable_kind),
    LEAF_CALL("ModuleHandle_GetToken", get_token),
    RUNTIME_CALL("ModuleHandle_ResolveField", resolve_field_token),
    RUNTIME_CALL("ModuleHandle_ResolveMethod", resolve_method_token),
    RUNTIME_CALL("ModuleHandle_ResolveType", resolve_type_token),
    RUNTIME_CALL("RuntimeModule_GetFullyQualifiedName", get_path),
    RUNTIME_CALL("RuntimeModule_GetScopeName", get_scope_name),
    RUNTIME_CALL("RuntimeModule_GetTypes", get_types),
    END_OF_CALLS,
};
