/* corelib/reflection/runtime_field_handle.c: the native methods of System.RuntimeFieldHandle. */
#include "corelib/internal_calls.h"
#include "corelib/reflection/rules.h"
#include "gc/statics.h"
#include "types/cast.h"
#include "types/core.h"
#include "types/names.h"
#include "vm/exception.h"
#include "vm/invoke.h"
#include "vm/thread.h"

#include <stdlib.h>

typedef struct {
    uint8_t *referent;
    uintptr_t type;
} TypedReference;

/* What holds an instance field: it lies `offset` + Field.offset bytes after the address in `base`, a variable that a
 * collection updates. */
typedef struct {
    uint8_t *const *base;
    size_t offset;
} Holder;

static uint32_t get_attributes(const Field *field)
{
    return field->attributes;
}

static Token get_token(const Field *field)
{
    return field->token;
}

static const char *get_utf8_name(const Field *field)
{
    return field->name;
}

static Type *get_owner(const Field *field)
{
    return field->owner;
}

static Field *get_on_instantiation(const Field *field, const Type *owner)
{
    return type_field_of_token(owner, field->token);
}

/* Statics and image data never move. */
static uint8_t *static_address(Field *field, Error *error)
{
    if (field->home == FIELD_IN_IMAGE) {
        Blob data;
        return field_image_data(field, &data, error) ? (uint8_t *)data.bytes : NULL;
    }
    if (!type_statics_layout(field->owner, field->home, error))
        return NULL;
    uint8_t *block = field->home == FIELD_STATIC ? statics_of(field->owner, error) : thread_statics_of(field->owner);
    return block ? block + field->offset : NULL;
}

/* Whether FieldAccessor may keep the field's offset or address. It would take a static struct to be boxed. */
static bool is_fast_path_supported(const Object *info)
{
    Field *field = field_of_info(info);
    const Type *type = field_type(field, thread_error());
    return type && (field->home == FIELD_INSTANCE || (field->home == FIELD_STATIC && type->storage != STORAGE_STRUCT));
}

static uint32_t get_instance_offset(const Object *info)
{
    return field_of_info(info)->offset;
}

static uint8_t *get_static_address(const Object *info)
{
    return static_address(field_of_info(info), thread_error());
}

static void get_data_reference(Field *field, Handle target, uint8_t **result)
{
    *result = object_data(handle_get(target)) + field->offset;
}

static Bool32 get_image_data(Field *field, const uint8_t **address, uint32_t *size)
{
    Blob data;
    if (field->home != FIELD_IN_IMAGE || !field_image_data(field, &data, thread_error()))
        return false;
    *address = data.bytes;
    *size = (uint32_t)data.size;
    return true;
}

/* Reflection reports a class constructor's failure as that of an invoked method. */
static bool initialize_owner(const Field *field, Error *error)
{
    if (class_initialize(field->owner, error))
        return true;
    Handle inner = handle_new(exception_from_error(error));
    return throw_new("System.Reflection.TargetInvocationException", (TypeList){&core.exception, 1},
                     (void *[]){inner.slot}, error);
}

static Holder holder_of_object(Object *const *variable)
{
    return (Holder){(uint8_t *const *)variable, sizeof(Object)};
}

static Object *read_field(Field *field, Holder holder, Error *error)
{
    Type *type = field_type(field, error);
    if (!type)
        return NULL;
    if (field->home == FIELD_INSTANCE)
        return box_for_reflection(type, holder.base, holder.offset + field->offset, error);
    uint8_t *address = static_address(field, error);
    return address ? box_for_reflection(type, &address, 0, error) : NULL;
}

static bool check_is_writable(const Field *field, Error *error)
{
    bool is_frozen = field->attributes & FIELD_ATTRIBUTE_INIT_ONLY && field->owner->initialized;
    if (field->home == FIELD_INSTANCE || (field->home != FIELD_IN_IMAGE && !is_frozen))
        return true;
    char *owner = type_name(field->owner);
    error_set(error, ERROR_FIELD_ACCESS, "Cannot set initonly static field '%s' after type '%s' is initialized.",
              field->name, owner);
    free(owner);
    return false;
}

static void write_field(Field *field, Holder holder, const Object *value, Error *error)
{
    Type *type = field_type(field, error);
    if (!type || !type_load(type, error) || !check_is_writable(field, error))
        return;
    uint8_t *address =
        field->home == FIELD_INSTANCE ? *holder.base + holder.offset + field->offset : static_address(field, error);
    if (address)
        unbox_into(type, value, address);
}

/* The two types that these calls are given are the Field's own. */
static void get_value(Field *field, Handle target, uintptr_t type, uintptr_t owner, Bool32 *is_initialized,
                      Handle result)
{
    (void)type, (void)owner;
    if (!initialize_owner(field, thread_error()))
        return;
    *is_initialized = field->owner->initialized;
    handle_set(result, read_field(field, holder_of_object(target.slot), thread_error()));
}

static void set_value(Field *field, Handle target, Handle value, uintptr_t type, uintptr_t owner,
                      Bool32 *is_initialized)
{
    (void)type, (void)owner;
    if (!initialize_owner(field, thread_error()))
        return;
    *is_initialized = field->owner->initialized;
    write_field(field, holder_of_object(target.slot), handle_get(value), thread_error());
}

static bool find_holder(const Field *field, TypedReference *reference, Holder *holder, Error *error)
{
    Type *type = type_from_handle(reference->type);
    *holder = (Holder){&reference->referent, 0};
    if (field->home != FIELD_INSTANCE)
        return true;
    if (!type_can_cast(type, field->owner))
        return error_set(error, ERROR_ARGUMENT, "Object type cannot be converted to target type.");
    if (type->is_value_type)
        return true;
    Handle object = handle_new(*(Object **)reference->referent);
    *holder = holder_of_object(object.slot);
    return handle_get(object) || error_set_default(error, ERROR_NULL_REFERENCE);
}

static void get_value_direct(Field *field, TypedReference *reference, uintptr_t type, uintptr_t owner, Handle result)
{
    (void)type, (void)owner;
    Error *error = thread_error();
    Holder holder;
    if (initialize_owner(field, error) && find_holder(field, reference, &holder, error))
        handle_set(result, read_field(field, holder, error));
}

static bool check_can_store(const Object *value, Type *type, Error *error)
{
    if (!value || type_can_cast(value->type, type) || type_nullable_underlying(type) == value->type ||
        (type->is_value_type && type_can_unbox(value->type, type)))
        return true;
    return error_set(error, ERROR_ARGUMENT, "Object type cannot be converted to target type.");
}

/* Unlike SetValue, this is given a value that CoreLib has not checked. */
static void set_value_direct(Field *field, TypedReference *reference, Handle value, uintptr_t type)
{
    Error *error = thread_error();
    Holder holder;
    if (initialize_owner(field, error) && find_holder(field, reference, &holder, error) &&
        check_can_store(handle_get(value), type_from_handle(type), error))
        write_field(field, holder, handle_get(value), error);
}

const InternalCall runtime_field_handle_calls[] = {
    LEAF_CALL("System.RuntimeFieldHandle::GetAttributes", get_attributes),
    LEAF_CALL("System.RuntimeFieldHandle::GetToken", get_token),
    LEAF_CALL("System.RuntimeFieldHandle::GetUtf8NameInternal", get_utf8_name),
    LEAF_CALL("System.RuntimeFieldHandle::GetApproxDeclaringMethodTable", get_owner),
    RUNTIME_CALL("System.RuntimeFieldHandle::GetStaticFieldForGenericType", get_on_instantiation),
    /* No two instantiations share a Field. */
    EMPTY_CALL("System.RuntimeFieldHandle::AcquiresContextFromThis"),
    RUNTIME_CALL("System.RuntimeFieldHandle::IsFastPathSupported", is_fast_path_supported),
    RUNTIME_CALL("System.RuntimeFieldHandle::GetInstanceFieldOffset", get_instance_offset),
    RUNTIME_CALL("System.RuntimeFieldHandle::GetStaticFieldAddress", get_static_address),
    RUNTIME_CALL("RuntimeFieldHandle_GetFieldDataReference", get_data_reference),
    RUNTIME_CALL("RuntimeFieldHandle_GetRVAFieldInfo", get_image_data),
    RUNTIME_CALL("RuntimeFieldHandle_GetValue", get_value),
    RUNTIME_CALL("RuntimeFieldHandle_SetValue", set_value),
    RUNTIME_CALL("RuntimeFieldHandle_GetValueDirect", get_value_direct),
    RUNTIME_CALL("RuntimeFieldHandle_SetValueDirect", set_value_direct),
    END_OF_CALLS,
};
