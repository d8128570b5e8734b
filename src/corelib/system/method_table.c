/* corelib/system/method_table.c: the native methods of MethodTable, TypeHandle and CastHelpers. */
#include "corelib/internal_calls.h"
#include "corelib/support.h"
#include "types/cast.h"
#include "vm/dynamic_interfaces.h"
#include "vm/exception.h"
#include "vm/thread.h"

static uint32_t get_field_bytes(const Type *type)
{
    return type->is_value_type ? type->size : type->field_bytes;
}

static uint32_t get_primitive_element_type(const Type *type)
{
    return type->is_enum ? type->element->kind : type->kind;
}

static Type *get_first_argument(const Type *type)
{
    return type_load(type->arguments.items[0], thread_error()) ? type->arguments.items[0] : NULL;
}

static uint32_t get_element_type(uintptr_t handle)
{
    return type_from_handle(handle)->kind;
}

static Bool32 can_cast(uintptr_t source, uintptr_t target)
{
    return type_can_cast(type_from_handle(source), type_from_handle(target));
}

static Bool32 is_instance_of(uintptr_t target_handle, Bool32 must_be, Handle object)
{
    Type *source = ((Object *)handle_get(object))->type;
    Type *target = type_from_handle(target_handle);
    return type_nullable_underlying(target) == source || type_can_cast(source, target) ||
           dynamic_interface_is_implemented(object, target, must_be, thread_error());
}

static void throw_invalid_cast(uintptr_t source, uintptr_t target)
{
    exception_set_invalid_cast(thread_error(), type_from_handle(source), type_from_handle(target));
}

const InternalCall method_table_calls[] = {
    LEAF_CALL("System.Runtime.CompilerServices.MethodTable::GetNumInstanceFieldBytes", get_field_bytes),
    LEAF_CALL("System.Runtime.CompilerServices.MethodTable::GetPrimitiveCorElementType", get_primitive_element_type),
    RUNTIME_CALL("System.Runtime.CompilerServices.MethodTable::InstantiationArg0", get_first_argument),
    LEAF_CALL("TypeHandle_GetCorElementType", get_element_type),
    RUNTIME_CALL("TypeHandle_CanCastTo_NoCacheLookup", can_cast),
    RUNTIME_CALL("IsInstanceOf_NoCacheLookup", is_instance_of),
    RUNTIME_CALL("ThrowInvalidCastException", throw_invalid_cast),
    END_OF_CALLS,
};
