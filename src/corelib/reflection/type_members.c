/* corelib/reflection/type_members.c: the native methods of System.RuntimeTypeHandle that list fields, methods and
 * slots.
 *
 * A class's slots are those of types/dispatch.h. An interface's are its own virtual methods: first the instance ones,
 * then the static ones. */
#include "corelib/internal_calls.h"
#include "corelib/reflection/rules.h"
#include "gc/immortal.h"
#include "types/cast.h"
#include "types/dispatch.h"
#include "vm/thread.h"

/* Instance fields come first. Literals are left to the metadata reader. */
static Bool32 get_fields(const Type *type, Field **buffer, int32_t *count)
{
    FieldList fields = type_fields(type);
    int32_t capacity = *count;
    *count = 0;
    for (int statics = 0; statics <= 1; statics++) {
        for (Field *field = fields.items; field < fields.items + fields.count; field++) {
            if (field->home == FIELD_LITERAL || (field->home != FIELD_INSTANCE) != statics)
                continue;
            if (*count < capacity)
                buffer[*count] = field;
            ++*count;
        }
    }
    return *count <= capacity;
}

static Method *method_at_or_null(Type *type, uint32_t index)
{
    return !type_is_descriptor(type) && index < type_method_count(type) ? type_method_at(type, index) : NULL;
}

static Method *get_first_method(const Object *type)
{
    return method_at_or_null(type_of_type_object(type), 0);
}

static void get_next_method(Method **method)
{
    *method = method_next(*method);
}

static bool is_virtual_of_kind(const Method *method, bool is_static)
{
    return method_is_virtual(method) && method_is_static(method) == is_static;
}

/* How many of an interface's virtual methods of one kind come before `end`, which may be NULL. */
static uint32_t count_virtuals(Type *interface, bool is_static, const Method *end)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < type_method_count(interface) && type_method_at(interface, i) != end; i++)
        count += is_virtual_of_kind(type_method_at(interface, i), is_static);
    return count;
}

static Method *interface_method_at(Type *interface, uint32_t slot)
{
    for (int is_static = 0; is_static <= 1; is_static++) {
        for (uint32_t i = 0; i < type_method_count(interface); i++) {
            Method *method = type_method_at(interface, i);
            if (is_virtual_of_kind(method, is_static) && slot-- == 0)
                return method;
        }
    }
    return NULL;
}

static uint32_t count_slots(Type *type)
{
    if (type_is_descriptor(type))
        return 0;
    return type_is_interface(type) ? count_virtuals(type, false, NULL) : type_slot_count(type);
}

static uint32_t get_virtual_count(const Object *type)
{
    return count_slots(type_of_type_object(type));
}

static uint32_t get_interface_virtual_count(uintptr_t handle)
{
    Type *interface = type_from_handle(handle);
    return count_slots(interface) + count_virtuals(interface, true, NULL);
}

/* A method that is not virtual lies past every slot. */
static uint32_t get_slot(Method *method)
{
    Type *owner = method->owner;
    uint32_t slot = count_slots(owner);
    if (!method_is_virtual(method))
        return slot;
    if (type_is_interface(owner))
        return (method_is_static(method) ? slot : 0) +
               count_virtuals(owner, method_is_static(method), method->definition);
    dispatch_slot(method->definition, &slot, thread_error());
    return slot;
}

static Method *get_method_at(Type *type, uint32_t slot)
{
    if (type_is_interface(type))
        return interface_method_at(type, slot);
    if (slot >= type_slot_count(type)) {
        error_set(thread_error(), ERROR_ARGUMENT, "Specified argument was out of the range of valid values.");
        return NULL;
    }
    Method *method = dispatch_resolve(type, dispatch_slot_declaration(type, slot), thread_error());
    return method ? method->definition : NULL;
}

static void verify_interface_is_implemented(uintptr_t handle, uintptr_t interface_handle)
{
    Type *type = type_from_handle(handle);
    Type *interface = type_from_handle(interface_handle);
    if (!type_is_interface(interface))
        error_set(thread_error(), ERROR_ARGUMENT, "Type passed must be an interface.");
    else if (type_is_interface(type))
        error_set(thread_error(), ERROR_ARGUMENT, "'this' type cannot be an interface itself.");
    else if (!type_can_cast(type, interface))
        error_set(thread_error(), ERROR_ARGUMENT, "Interface not found.");
}

/* Null where the type has no implementation, or no single one. */
static Method *get_interface_implementation(uintptr_t handle, uintptr_t interface_handle, Method *declared)
{
    (void)interface_handle; /* It is the method's owner. */
    Error error = {0};
    Method *method = dispatch_resolve(type_from_handle(handle), declared, &error);
    error_clear(&error);
    return method ? method->definition : NULL;
}

const InternalCall type_members_calls[] = {
    RUNTIME_CALL("RuntimeTypeHandle_GetFields", get_fields),
    RUNTIME_CALL("System.RuntimeTypeHandle::GetFirstIntroducedMethod", get_first_method),
    RUNTIME_CALL("System.RuntimeTypeHandle::GetNextIntroducedMethod", get_next_method),
    RUNTIME_CALL("System.RuntimeTypeHandle::GetNumVirtuals", get_virtual_count),
    RUNTIME_CALL("RuntimeTypeHandle_GetNumVirtualsAndStaticVirtuals", get_interface_virtual_count),
    RUNTIME_CALL("System.RuntimeMethodHandle::GetSlot", get_slot),
    RUNTIME_CALL("RuntimeTypeHandle_GetMethodAt", get_method_at),
    RUNTIME_CALL("RuntimeTypeHandle_VerifyInterfaceIsImplemented", verify_interface_is_implemented),
    RUNTIME_CALL("RuntimeTypeHandle_GetInterfaceMethodImplementation", get_interface_implementation),
    END_OF_CALLS,
};
