/* corelib/system/array.c: System.Array. */
#include "corelib/internal_calls.h"
#include "corelib/reflection/rules.h"
#include "vm/entry_points.h"
#include "vm/thread.h"

static bool check_element(Type *element, Error *error)
{
    if (element->kind == ELEMENT_VOID)
        return error_set(error, ERROR_NOT_SUPPORTED, "Arrays of System.Void are not supported.");
    if (element->is_open && !type_is_descriptor(element))
        return error_set(error, ERROR_NOT_SUPPORTED, "Cannot create arrays of open type.");
    if (element->is_open || element->kind == ELEMENT_BYREF)
        return error_set(error, ERROR_NOT_SUPPORTED, "Type is not supported.");
    if (!type_load(element, error))
        return false;
    return !type_is_byref_like(element) ||
           error_set(error, ERROR_NOT_SUPPORTED, "Cannot create arrays of ByRef-like values.");
}

/* One dimension that starts at zero always gives a vector, even when the type asked for is T[*]. */
static void create_instance(uintptr_t handle, int32_t rank, const int32_t *lengths, const int32_t *lower_bounds,
                            Bool32 is_array_type, Handle result)
{
    Error *error = thread_error();
    Type *element = is_array_type ? type_from_handle(handle)->element : type_from_handle(handle);
    if (!check_element(element, error) || !type_check_rank(element, rank, error))
        return;
    bool is_vector = rank == 1 && (!lower_bounds || lower_bounds[0] == 0);
    Type *type = is_vector ? type_vector_of(element) : type_array_of(element, (uint32_t)rank);
    if (type_load(type, error))
        handle_set(result, gc_new_array(type, lengths, lower_bounds, error));
}

static int32_t element_kind(const Array *array)
{
    const Type *element = array->type->element;
    if (element->storage == STORAGE_REFERENCE && !type_is_array(element))
        return ELEMENT_CLASS;
    return element->is_enum ? element->element->kind : element->kind;
}

static Code element_constructor(const Type *array_type)
{
    return method_address(type_find_method(array_type->element, ".ctor", 0));
}

const InternalCall array_calls[] = {
    RUNTIME_CALL("Array_CreateInstance", create_instance),
    LEAF_CALL("System.Array::GetCorElementTypeOfElementType", element_kind),
    RUNTIME_CALL("Array_GetElementConstructorEntrypoint", element_constructor),
    END_OF_CALLS,
};
