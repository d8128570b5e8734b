/* corelib/system/runtime_helpers.c: the native methods of RuntimeHelpers that concern types and methods. */
#include "corelib/internal_calls.h"
#include "corelib/reflection/rules.h"
#include "vm/invoke.h"
#include "vm/thread.h"

#include <string.h>

static void run_class_constructor(uintptr_t handle)
{
    Type *type = type_from_handle(handle);
    if (!type_is_descriptor(type) && !type->is_open)
        class_initialize(type, thread_error());
}

static void run_module_constructor(Assembly *assembly)
{
    module_initialize(assembly, thread_error());
}

/* Negative for a type without a size. */
static int32_t size_of(uintptr_t handle)
{
    const Type *type = type_from_handle(handle);
    return type->is_open || type->kind == ELEMENT_VOID ? -1 : (int32_t)type->size;
}

/* Both are boxes of one type. */
static bool content_equals(const Object *left, const Object *right)
{
    return memcmp(object_data(left), object_data(right), left->type->size) == 0;
}

/* It lives as long as the type: for ever. */
static void *allocate_for_type(uintptr_t handle, uint32_t size)
{
    (void)handle;
    return memory_allocate(size);
}

static void *allocate_aligned_for_type(uintptr_t handle, uint32_t size, uint32_t alignment)
{
    (void)handle;
    return (void *)align_up((uintptr_t)memory_allocate((size_t)size + alignment), alignment);
}

/* Preparing is a hint to compile early, which a first call does in microseconds. Only the refusals can be seen. */
static void prepare_method(const Method *method, const uintptr_t *arguments, int32_t argument_count)
{
    (void)arguments;
    uint32_t variable_count = method->owner->arguments.count + method->arguments.count;
    if (method->attributes & METHOD_ATTRIBUTE_ABSTRACT)
        error_set(thread_error(), ERROR_ARGUMENT, "Abstract methods cannot be prepared.");
    else if (argument_count > 0 ? (uint32_t)argument_count != variable_count : method_is_open(method))
        error_set(thread_error(), ERROR_ARGUMENT, "The given generic instantiation was invalid.");
}

const InternalCall runtime_helpers_calls[] = {
    RUNTIME_CALL("ReflectionInvocation_RunClassConstructor", run_class_constructor),
    RUNTIME_CALL("ReflectionInvocation_RunModuleConstructor", run_module_constructor),
    LEAF_CALL("ReflectionInvocation_SizeOf", size_of),
    LEAF_CALL("System.Runtime.CompilerServices.RuntimeHelpers::ContentEquals", content_equals),
    RUNTIME_CALL("RuntimeTypeHandle_AllocateTypeAssociatedMemory", allocate_for_type),
    RUNTIME_CALL("RuntimeTypeHandle_AllocateTypeAssociatedMemoryAligned", allocate_aligned_for_type),
    RUNTIME_CALL("ReflectionInvocation_PrepareMethod", prepare_method),
    EMPTY_CALL("ReflectionInvocation_PrepareDelegate"),
    END_OF_CALLS,
};
