#include "embed/values.h"

#include "corelib/support.h"
#include "types/cast.h"
#include "types/names.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static VitroKind kind_of(const Type *type)
{
    switch (type->storage) {
    case STORAGE_VOID: return VITRO_VOID;
    case STORAGE_F32:
    case STORAGE_F64: return VITRO_REAL;
    case STORAGE_REFERENCE:
    case STORAGE_BYREF:
    case STORAGE_STRUCT: return VITRO_OBJECT;
    default: return type == core.boolean ? VITRO_BOOLEAN : VITRO_INTEGER;
    }
}

static int64_t read_integer(const Type *type, const void *address)
{
    switch (type->storage) {
    case STORAGE_I8: return *(const int8_t *)address; // NOLINT(bugprone-signed-char-misuse): it is a number.
    case STORAGE_U8: return *(const uint8_t *)address;
    case STORAGE_I16: return *(const int16_t *)address;
    case STORAGE_U16: return *(const uint16_t *)address;
    case STORAGE_I32:
        if ((type->is_enum ? type->element : type) == core.uint32)
            return *(const uint32_t *)address;
        return *(const int32_t *)address;
    default: return *(const int64_t *)address;
    }
}

VitroValue value_read(const Type *type, const void *address)
{
    VitroValue value = {.kind = kind_of(type)};
    if (value.kind == VITRO_BOOLEAN)
        value.boolean = *(const uint8_t *)address;
    else if (value.kind == VITRO_INTEGER)
        value.integer = read_integer(type, address);
    else if (value.kind == VITRO_REAL)
        value.real = type->storage == STORAGE_F32 ? *(const float *)address : *(const double *)address;
    else if (value.kind == VITRO_OBJECT)
        value.object = hold(*(Object *const *)address);
    return value;
}

static bool refuse_kind(const Type *type, VitroKind given, Error *error)
{
    static const char *const names[] = {"VITRO_VOID",   "VITRO_BOOLEAN", "VITRO_INTEGER",  "VITRO_REAL",
                                        "VITRO_OBJECT", "VITRO_TEXT",    "an unknown kind"};
    return refuse(error, type_name(type), "takes %s, not %s", names[kind_of(type)],
                  names[given <= VITRO_TEXT ? given : VITRO_TEXT + 1]);
}

static bool check_scalar(VitroValue value, const Type *type, uint64_t *bits, Error *error)
{
    if (value.kind == VITRO_BOOLEAN)
        *bits = value.boolean;
    else if (type->storage == STORAGE_F32)
        memcpy(bits, &(float){(float)value.real}, sizeof(float));
    else
        memcpy(bits, &value.integer, sizeof *bits);
    if (value.kind != VITRO_INTEGER || read_integer(type, bits) == value.integer)
        return true;
    char *name = type_name(type);
    error_set(error, ERROR_OVERFLOW, "%" PRId64 " is outside the range of '%s'.", value.integer, name);
    free(name);
    return false;
}

static bool check_cast(const Object *object, Type *type, Error *error)
{
    if (!object)
        return !type->is_value_type || refuse(error, type_name(type), "cannot be given null");
    if (type->is_value_type ? type_can_unbox(object->type, type) : type_can_cast(object->type, type))
        return true;
    exception_set_invalid_cast(error, object->type, type);
    return false;
}

/* A Nullable has no box of its own, so it is built in an array of one. */
static bool check_nullable(Handle object, Type *type, Error *error)
{
    if (handle_get(object) && !check_cast(handle_get(object), type_nullable_underlying(type), error))
        return false;
    Array *holder = vector_new(type, 1, error);
    if (holder)
        unbox_into(type, handle_get(object), array_data(holder));
    handle_set(object, holder);
    return holder;
}

static bool check_object(Handle object, Type *type, Error *error)
{
    if (type_nullable_underlying(type))
        return check_nullable(object, type, error);
    Type *held = type->storage == STORAGE_BYREF ? type->element : type;
    if (!type_load(held, error))
        return false;
    if (type_is_byref_like(held) || (held != type && (!held->is_value_type || type_nullable_underlying(held))))
        return refuse(error, type_name(type), "cannot be given a value from C");
    return check_cast(handle_get(object), held, error);
}

bool value_check(VitroValue value, Type *type, CheckedValue *checked, Error *error)
{
    *checked = (CheckedValue){0};
    if (kind_of(type) != (value.kind == VITRO_TEXT ? VITRO_OBJECT : value.kind))
        return refuse_kind(type, value.kind, error);
    if (kind_of(type) != VITRO_OBJECT)
        return check_scalar(value, type, &checked->bits, error);
    Handle object = handle_new(value.kind == VITRO_OBJECT ? object_of(value.object) : NULL);
    if (value.kind == VITRO_TEXT && value.text)
        handle_set(object, string_from_utf8(value.text, error));
    checked->object = object;
    return !error_is_set(error) && check_object(object, type, error);
}

void *value_address(CheckedValue *checked, const Type *type)
{
    if (kind_of(type) != VITRO_OBJECT)
        return &checked->bits;
    if (type->storage == STORAGE_REFERENCE)
        return (void *)checked->object.slot;
    void *holder = handle_get(checked->object);
    return type_nullable_underlying(type) ? array_data(holder) : object_data(holder);
}
