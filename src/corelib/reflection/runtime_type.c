/* corelib/reflection/runtime_type.c: the native methods with which System.RuntimeType and its handle make instances. */
#include "corelib/internal_calls.h"
#include "corelib/reflection/rules.h"
#include "gc/immortal.h"
#include "types/core.h"
#include "vm/entry_points.h"
#include "vm/invoke.h"
#include "vm/thread.h"

#define UNSUPPORTED_TYPE "Type is not supported."

/* Activator reports some refusals as a missing constructor. */
static bool check_can_allocate(const Type *type, bool is_activator, Error *error)
{
    ErrorKind unsuitable = is_activator ? ERROR_MISSING_METHOD : ERROR_ARGUMENT;
    ErrorKind abstract = is_activator ? ERROR_MISSING_METHOD : ERROR_MEMBER_ACCESS;
    if (type_is_descriptor(type) || type_is_array(type))
        return error_set(error, unsuitable, UNSUPPORTED_TYPE);
    if (type == core.void_type || type_is_delegate(type))
        return error_set(error, ERROR_ARGUMENT, UNSUPPORTED_TYPE);
    if (type == core.string)
        return error_set(error, unsuitable, "Uninitialized Strings cannot be created.");
    if (type_is_interface(type))
        return error_set(error, abstract, "Cannot create an instance of an interface.");
    if (type->attributes & TYPE_ATTRIBUTE_ABSTRACT)
        return error_set(error, abstract, "Cannot create an abstract class.");
    if (type->is_open)
        return error_set(error, ERROR_MEMBER_ACCESS,
                         "Cannot create a type for which Type.ContainsGenericParameters is true.");
    if (type_is_byref_like(type) && !is_activator)
        return error_set(error, ERROR_NOT_SUPPORTED, "Cannot create boxed ByRef-like values.");
    return true;
}

/* An output that is left null makes CoreLib skip that step. */
static void get_activation_info(Handle type_handle, Code *allocator, Type **allocator_argument, Code *boxed_constructor,
                                Code *value_constructor, Bool32 *is_public)
{
    Type *type = type_of_type_object(handle_get(type_handle));
    if (!check_can_allocate(type, true, thread_error()))
        return;
    Method *constructor = type_find_method(type, ".ctor", 0);
    if (!constructor && !type->is_value_type) {
        error_set(thread_error(), ERROR_MISSING_METHOD, "No parameterless constructor defined.");
        return;
    }
    *allocator = type_nullable_underlying(type) ? NULL : allocator_address();
    *allocator_argument = type;
    *boxed_constructor = constructor ? method_boxed_address(constructor) : NULL;
    *value_constructor = constructor && type->is_value_type ? method_address(constructor) : NULL;
    *is_public = !constructor || (constructor->attributes & METHOD_ATTRIBUTE_ACCESS_MASK) == METHOD_ATTRIBUTE_PUBLIC;
}

static Type *type_when_boxed(Type *type)
{
    Type *underlying = type_nullable_underlying(type);
    return underlying ? underlying : type;
}

/* Runs the class constructors that must precede an instance. */
static bool class_initialize_for_instance(Type *type, Error *error)
{
    for (; type; type = type->parent) {
        if (!(type->attributes & TYPE_ATTRIBUTE_BEFORE_FIELD_INIT) && !class_initialize(type, error))
            return false;
    }
    return true;
}

static void get_uninitialized_info(uintptr_t handle, Code *allocator, Type **allocator_argument)
{
    Type *type = type_from_handle(handle);
    if (!check_can_allocate(type, false, thread_error()))
        return;
    *allocator = allocator_address();
    *allocator_argument = type_when_boxed(type);
    class_initialize_for_instance(*allocator_argument, thread_error());
}

static void get_box_info(uintptr_t handle, Code *allocator, Type **allocator_argument, uint32_t *nullable_value_offset,
                         uint32_t *size)
{
    Type *type = type_from_handle(handle);
    if (!check_can_allocate(type, false, thread_error()))
        return;
    *allocator = allocator_address();
    *allocator_argument = type_when_boxed(type);
    *nullable_value_offset = *allocator_argument == type ? 0 : type->nullable_value_offset;
    *size = (*allocator_argument)->size;
}

static void allocate_unchecked_into(Type *type, Handle result)
{
    handle_set(result, gc_new_object(type, thread_error()));
}

static void allocate(Type *type, Handle result)
{
    if (class_initialize_for_instance(type, thread_error()))
        allocate_unchecked_into(type, result);
}

/* CoreLib uses this only for its own comparer classes. */
static void create_for_other_arguments(uintptr_t model, const uintptr_t *arguments, int32_t count, Handle result)
{
    Type *type = type_instantiate_handles(type_from_handle(model)->definition, arguments, (uint32_t)count);
    handle_set(result, object_new(type, thread_error()));
    if (handle_get(result))
        invoke(type_find_method(type, ".ctor", 0), (void *[]){result.slot}, NULL, thread_error());
}

const InternalCall runtime_type_calls[] = {
    RUNTIME_CALL("RuntimeTypeHandle_GetActivationInfo", get_activation_info),
    RUNTIME_CALL("ReflectionSerialization_GetCreateUninitializedObjectInfo", get_uninitialized_info),
    RUNTIME_CALL("ReflectionInvocation_GetBoxInfo", get_box_info),
    LEAF_CALL("System.RuntimeTypeHandle::InternalAllocNoChecks_FastPath", gc_try_new_object),
    RUNTIME_CALL("RuntimeTypeHandle_InternalAllocNoChecks", allocate_unchecked_into),
    RUNTIME_CALL("RuntimeTypeHandle_InternalAlloc", allocate),
    RUNTIME_CALL("RuntimeTypeHandle_CreateInstanceForAnotherGenericParameter", create_for_other_arguments),
    END_OF_CALLS,
};
