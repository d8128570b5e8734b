/* corelib/reflection/runtime_type_handle.c: the native methods of System.RuntimeTypeHandle that describe and construct
 * types. */
#include "corelib/internal_calls.h"
#include "corelib/loading/assembly.h"
#include "corelib/reflection/rules.h"
#include "gc/gc_handle.h"
#include "gc/immortal.h"
#include "types/cast.h"
#include "types/generics.h"
#include "types/names.h"
#include "vm/thread.h"

#include <stdlib.h>

enum { ATTRIBUTE_SERIALIZABLE = 0x2000 }; /* ECMA-335 II.23.1.15. */

static uintptr_t loaded_handle(Type *type)
{
    return type && type_load(type, thread_error()) ? type_handle(type) : 0;
}

static void get_type_object(uintptr_t handle, Handle result)
{
    return_type(result, type_from_handle(handle));
}

static Object *cell_content(Object **cell)
{
    return cell ? *cell : NULL;
}

static Object *get_assembly_if_exists(const Object *type)
{
    return cell_content(type_of_type_object(type)->assembly->assembly_object);
}

static Object *get_module_if_exists(const Object *type)
{
    return cell_content(type_of_type_object(type)->assembly->module_object);
}

static void get_assembly(Handle type, Handle result)
{
    handle_set(result, assembly_object(type_of_type_object(handle_get(type))->assembly, thread_error()));
}

static void get_module(Handle type, Handle result)
{
    handle_set(result, module_object(type_of_type_object(handle_get(type))->assembly, thread_error()));
}

static uint32_t get_attributes(const Object *object)
{
    const Type *type = type_of_type_object(object);
    if (type_is_array(type))
        return VISIBILITY_PUBLIC | TYPE_ATTRIBUTE_SEALED | ATTRIBUTE_SERIALIZABLE;
    return type_is_descriptor(type) ? VISIBILITY_PUBLIC : type->attributes;
}

static Token get_token(const Object *object)
{
    Token token = type_of_type_object(object)->token;
    return token ? token : token_make(TABLE_TYPE_DEF, 0);
}

static const char *get_utf8_name(const Type *type)
{
    return type->name;
}

static void construct_name(uintptr_t handle, uint32_t format, Handle result)
{
    Text name = {0};
    type_append_name(&name, type_from_handle(handle), format);
    return_text(result, &name);
}

static uintptr_t get_element_type(uintptr_t handle)
{
    const Type *type = type_from_handle(handle);
    return type->is_enum ? 0 : loaded_handle(type->element);
}

static int32_t get_array_rank(const Object *object)
{
    const Type *type = type_of_type_object(object);
    return type->kind == ELEMENT_VECTOR ? 1 : type->rank;
}

static uintptr_t get_declaring_type(uintptr_t handle)
{
    const Type *type = type_from_handle(handle);
    return type_is_array(type) ? 0 : loaded_handle(type_enclosing(type->definition));
}

static bool is_visible(const Type *type);

static bool are_visible(TypeList types)
{
    for (uint32_t i = 0; i < types.count; i++) {
        if (!is_visible(types.items[i]))
            return false;
    }
    return true;
}

static bool is_visible(const Type *type)
{
    if (type_is_variable(type))
        return true;
    if (type->kind == ELEMENT_FUNCTION_POINTER)
        return is_visible(type->signature->result) && are_visible(type->signature->parameters);
    if (!type->token)
        return is_visible(type->element);
    return type_is_public(type->definition) && are_visible(type->arguments);
}

static Bool32 get_is_visible(uintptr_t handle)
{
    return is_visible(type_from_handle(handle));
}

static void get_interfaces(Type *type, Handle result)
{
    TypeList interfaces;
    if (type_interfaces(type, &interfaces, thread_error()))
        return_arguments(result, interfaces, false);
}

static bool is_unmanaged_function_pointer(const Object *object)
{
    const Type *type = type_of_type_object(object);
    return type->kind == ELEMENT_FUNCTION_POINTER && type->signature->convention != SIGNATURE_MANAGED &&
           type->signature->convention != SIGNATURE_VARARG;
}

/* The result's type, then the parameters'. */
static void get_function_pointer_types(uintptr_t handle, Handle result)
{
    const Signature *signature = type_from_handle(handle)->signature;
    uint32_t count = signature->parameters.count + 1;
    Type **types = memory_allocate(count * sizeof(Type *));
    for (uint32_t i = 0; i < count; i++)
        types[i] = i == 0 ? signature->result : signature->parameters.items[i - 1];
    return_arguments(result, (TypeList){types, count}, false);
    free(types);
}

static bool contains_generic_variables(const Object *type)
{
    return type_of_type_object(type)->is_open;
}

static bool is_generic_variable(const Object *type)
{
    return type_is_variable(type_of_type_object(type));
}

static uint32_t get_variable_index(const Object *type)
{
    return type_of_type_object(type)->variable_index;
}

static uintptr_t get_variable_declaring_type(uintptr_t handle)
{
    return loaded_handle(variable_owner_type(type_from_handle(handle), thread_error()));
}

static void get_variable_declaring_method(uintptr_t handle, Handle result)
{
    const Type *variable = type_from_handle(handle);
    Method *method = variable->kind == ELEMENT_METHOD_VARIABLE ? variable_owner_method(variable, thread_error()) : NULL;
    if (method)
        handle_set(result, method_stub_new(method, thread_error()));
}

static void get_constraints(uintptr_t handle, Handle result)
{
    TypeList constraints;
    if (variable_constraints(type_from_handle(handle), &constraints, thread_error()))
        return_arguments(result, constraints, false);
}

static void get_instantiation(uintptr_t handle, Handle result, Bool32 as_runtime_types)
{
    return_arguments(result, type_from_handle(handle)->arguments, as_runtime_types);
}

static void get_generic_definition(uintptr_t handle, Handle result)
{
    return_type(result, type_from_handle(handle)->definition);
}

static void instantiate(uintptr_t handle, const uintptr_t *arguments, int32_t count, Handle result)
{
    Type *type = type_instantiate_handles(type_from_handle(handle), arguments, (uint32_t)count);
    if (type_check_constraints(type, thread_error()))
        return_type(result, type);
}

/* The contexts say what the variables in the constraints stand for. Either may be missing. */
static Bool32 satisfies_constraints(uintptr_t variable, uintptr_t type, const Method *method, uintptr_t argument)
{
    return variable_accepts(type_from_handle(variable), type_from_handle(argument),
                            type ? type_from_handle(type)->arguments : (TypeList){0},
                            method ? method->arguments : (TypeList){0});
}

/* No two instantiations share code or fields here. */
static bool compare_canonical_handles(const Object *left, const Object *right)
{
    return left == right;
}

static void make_array(uintptr_t handle, int32_t rank, Handle result)
{
    Type *element = type_from_handle(handle);
    if (type_check_rank(element, rank, thread_error()))
        return_type(result, type_array_of(element, (uint32_t)rank));
}

static void make_vector(uintptr_t handle, Handle result)
{
    return_type(result, type_vector_of(type_from_handle(handle)));
}

static void make_byref(uintptr_t handle, Handle result)
{
    return_type(result, type_byref_to(type_from_handle(handle)));
}

static void make_pointer(uintptr_t handle, Handle result)
{
    return_type(result, type_pointer_to(type_from_handle(handle)));
}

/* The result's type comes first. */
static void make_function_pointer(const uintptr_t *handles, int32_t parameter_count, Bool32 is_unmanaged, Handle result)
{
    Type **parameters = memory_allocate((1 + (size_t)parameter_count) * sizeof(Type *));
    for (int32_t index = 0; index < parameter_count; index++)
        parameters[index] = type_from_handle(handles[1 + index]);
    return_type(result,
                type_function_pointer(&(Signature){.convention = is_unmanaged ? SIGNATURE_UNMANAGED : SIGNATURE_MANAGED,
                                                   .result = type_from_handle(handles[0]),
                                                   .parameters = {parameters, (uint32_t)parameter_count}}));
    free(parameters);
}

/* For RuntimeType.m_cache. CoreLib asks for a weak handle, and would build the cache again after each collection. What
 * a line allocates would then depend on when collections happen. */
static GcHandle *new_cache_handle(void)
{
    return gc_handle_new(GC_HANDLE_STRONG, NULL);
}

static GcHandle *free_cache_handle(uintptr_t type, GcHandle *handle)
{
    (void)type;
    gc_handle_free(handle);
    return NULL;
}

const InternalCall runtime_type_handle_calls[] = {
    RUNTIME_CALL("RuntimeTypeHandle_GetRuntimeTypeFromHandleSlow", get_type_object),
    LEAF_CALL("System.RuntimeTypeHandle::GetAssemblyIfExists", get_assembly_if_exists),
    LEAF_CALL("System.RuntimeTypeHandle::GetModuleIfExists", get_module_if_exists),
    RUNTIME_CALL("RuntimeTypeHandle_GetAssemblySlow", get_assembly),
    RUNTIME_CALL("RuntimeTypeHandle_GetModuleSlow", get_module),
    LEAF_CALL("System.RuntimeTypeHandle::GetAttributes", get_attributes),
    LEAF_CALL("System.RuntimeTypeHandle::GetToken", get_token),
    LEAF_CALL("System.RuntimeTypeHandle::GetUtf8NameInternal", get_utf8_name),
    RUNTIME_CALL("RuntimeTypeHandle_ConstructName", construct_name),
    RUNTIME_CALL("System.RuntimeTypeHandle::GetElementTypeHandle", get_element_type),
    LEAF_CALL("System.RuntimeTypeHandle::GetArrayRank", get_array_rank),
    RUNTIME_CALL("RuntimeTypeHandle_GetDeclaringTypeHandle", get_declaring_type),
    RUNTIME_CALL("RuntimeTypeHandle_IsVisible", get_is_visible),
    RUNTIME_CALL("RuntimeTypeHandle_GetInterfaces", get_interfaces),
    LEAF_CALL("System.RuntimeTypeHandle::IsUnmanagedFunctionPointer", is_unmanaged_function_pointer),
    RUNTIME_CALL("RuntimeTypeHandle_GetArgumentTypesFromFunctionPointer", get_function_pointer_types),
    LEAF_CALL("System.RuntimeTypeHandle::ContainsGenericVariables", contains_generic_variables),
    LEAF_CALL("System.RuntimeTypeHandle::IsGenericVariable", is_generic_variable),
    LEAF_CALL("System.RuntimeTypeHandle::GetGenericVariableIndex", get_variable_index),
    RUNTIME_CALL("RuntimeTypeHandle_GetDeclaringTypeHandleForGenericVariable", get_variable_declaring_type),
    RUNTIME_CALL("RuntimeTypeHandle_GetDeclaringMethodForGenericParameter", get_variable_declaring_method),
    RUNTIME_CALL("RuntimeTypeHandle_GetConstraints", get_constraints),
    RUNTIME_CALL("RuntimeTypeHandle_GetInstantiation", get_instantiation),
    RUNTIME_CALL("RuntimeTypeHandle_GetGenericTypeDefinition", get_generic_definition),
    RUNTIME_CALL("RuntimeTypeHandle_Instantiate", instantiate),
    RUNTIME_CALL("RuntimeTypeHandle_SatisfiesConstraints", satisfies_constraints),
    LEAF_CALL("System.RuntimeTypeHandle::CompareCanonicalHandles", compare_canonical_handles),
    RUNTIME_CALL("RuntimeTypeHandle_MakeArray", make_array),
    RUNTIME_CALL("RuntimeTypeHandle_MakeSZArray", make_vector),
    RUNTIME_CALL("RuntimeTypeHandle_MakeByRef", make_byref),
    RUNTIME_CALL("RuntimeTypeHandle_MakePointer", make_pointer),
    RUNTIME_CALL("RuntimeTypeHandle_MakeFunctionPointer", make_function_pointer),
    RUNTIME_CALL("QCall_GetGCHandleForTypeHandle", new_cache_handle),
    RUNTIME_CALL("QCall_FreeGCHandleForTypeHandle", free_cache_handle),
    /* Nothing is ever unloaded, so no type needs keeping alive. */
    EMPTY_CALL("RuntimeTypeHandle_RegisterCollectibleTypeDependency"),
    END_OF_CALLS,
};
