/* corelib/system/enum.c: the native methods of System.Enum. */
#include "corelib/internal_calls.h"
#include "corelib/support.h"
#include "types/assembly.h"
#include "types/core.h"
#include "vm/thread.h"

#include <string.h>

/* CoreLib keeps the values of every integer enum as unsigned ones. */
static Type *storage_type(const Type *enumeration)
{
    switch (enumeration->element->kind) {
    case ELEMENT_BOOLEAN:
    case ELEMENT_I1: return core.uint8;
    case ELEMENT_I2: return core.uint16;
    case ELEMENT_I4: return core.uint32;
    case ELEMENT_I8: return core.uint64;
    case ELEMENT_NATIVE_INT: return core.native_uint;
    default: return enumeration->element;
    }
}

static uint32_t count_literals(FieldList fields)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < fields.count; i++)
        count += fields.items[i].home == FIELD_LITERAL;
    return count;
}

static Array *values_new(const Type *type, FieldList fields, Error *error)
{
    Array *values = vector_new(storage_type(type), count_literals(fields), error);
    if (!values)
        return NULL;
    const Image *image = type->assembly->image;
    uint8_t *next = array_data(values);
    for (const Field *field = fields.items; field < fields.items + fields.count; field++) {
        if (field->home != FIELD_LITERAL)
            continue;
        Blob value = image_blob(image, image_find(image, CONSTANT_PARENT, field->token), CONSTANT_VALUE);
        if (value.size == 0) {
            image_malformed(image, "a member of an enum has no value", error);
            return NULL;
        }
        memcpy(next, value.bytes, value.size < type->size ? value.size : type->size);
        next += type->size;
    }
    return values;
}

static void make_names(FieldList fields, Handle names, Error *error)
{
    handle_set(names, vector_new(core.string, count_literals(fields), error));
    for (uint32_t i = 0, filled = 0; i < fields.count && !error_is_set(error); i++) {
        if (fields.items[i].home != FIELD_LITERAL)
            continue;
        String *name = string_from_utf8(fields.items[i].name, error);
        vector_set(handle_get(names), filled++, name);
    }
}

static void get_values_and_names(uintptr_t handle, Handle values, Handle names, Bool32 wants_names)
{
    const Type *type = type_from_handle(handle);
    handle_set(values, values_new(type, type_fields(type), thread_error()));
    if (handle_get(values) && wants_names)
        make_names(type_fields(type), names, thread_error());
}

const InternalCall enum_calls[] = {
    RUNTIME_CALL("Enum_GetValuesAndNames", get_values_and_names),
    END_OF_CALLS,
};
