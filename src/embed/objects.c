/* embed/objects.c: handles, boxes, strings and arrays. */
#include "corelib/support.h"
#include "embed/values.h"
#include "gc/heap.h"
#include "types/cast.h"
#include "types/names.h"

#include <string.h>

VitroError *vitro_retain(VitroObject *object, VitroObject **copy)
{
    VISIT(GIVEN(copy) && (*copy = hold(object_of(object))));
}

VitroError *vitro_type_of(VitroObject *object, VitroType **type)
{
    VISIT(GIVEN(object) && GIVEN(type) && (*type = (VitroType *)object_of(object)->type));
}

static bool is_plain(const Type *type, Error *error)
{
    if (!type->is_value_type || type == core.void_type || type->references.count || type_is_byref_like(type))
        return refuse(error, type_name(type), "is not a value without references, so C cannot copy it");
    return true;
}

static bool is_of_class(const Object *object, Type *type, Error *error)
{
    if (!type_can_cast(object->type, type))
        exception_set_invalid_cast(error, object->type, type);
    return !error_is_set(error);
}

/* Boxes */

static bool has_size(const Type *type, size_t size, Error *error)
{
    return size == type->size || refuse(error, type_name(type), "has %u bytes, not %zu", type->size, size);
}

VitroError *vitro_box(VitroType *type, const void *value, size_t size, VitroObject **box)
{
    Type *boxed = (Type *)type;
    VISIT(GIVEN(type) && GIVEN(value) && GIVEN(box) && is_plain(boxed, error) && has_size(boxed, size, error) &&
          (*box = hold(box_value(boxed, value, error))));
}

static bool unbox(const Object *box, Type *type, void *value, Error *error)
{
    Type *underlying = type_nullable_underlying(type);
    if (!box && !underlying)
        return is_given(box, "box", error);
    if (box && !type_can_unbox(box->type, underlying ? underlying : type)) {
        exception_set_invalid_cast(error, box->type, type);
        return false;
    }
    unbox_into(type, box, value);
    return true;
}

VitroError *vitro_unbox(VitroObject *box, VitroType *type, void *value, size_t size)
{
    Type *wanted = (Type *)type;
    VISIT(GIVEN(type) && GIVEN(value) && is_plain(wanted, error) && has_size(wanted, size, error) &&
          unbox(object_of(box), wanted, value, error));
}

/* Strings */

VitroError *vitro_new_string(const char *text, size_t size, VitroObject **string)
{
    VISIT(GIVEN(text) && GIVEN(string) && (*string = hold(string_from_utf8_bytes(text, size, error))));
}

/* A string may hold zeros, so its length in UTF-8 is found a piece at a time. */
static bool read_string(const String *string, char **text, size_t *size)
{
    *text = text_from_utf16(string->characters, (size_t)string->length);
    if (!size)
        return true;
    *size = strlen(*text);
    for (int32_t index = 0; index < string->length; index++) {
        if (!string->characters[index])
            *size += 1 + strlen(*text + *size + 1);
    }
    return true;
}

VitroError *vitro_read_string(VitroObject *string, char **text, size_t *size)
{
    VISIT(GIVEN(string) && GIVEN(text) && is_of_class(object_of(string), core.string, error) &&
          read_string((const String *)object_of(string), text, size));
}

/* Arrays */

VitroError *vitro_new_array(VitroType *element, size_t length, VitroObject **array)
{
    VISIT(GIVEN(element) && GIVEN(array) && (*array = hold(vector_new((Type *)element, (int64_t)length, error))));
}

static Array *array_of(const VitroObject *array, Error *error)
{
    return GIVEN(array) && is_of_class(object_of(array), core.array, error) ? (Array *)object_of(array) : NULL;
}

VitroError *vitro_array_length(VitroObject *array, size_t *length)
{
    VISIT(GIVEN(length) && array_of(array, error) && (*length = ((const Array *)object_of(array))->length));
}

/* The address of `count` elements. */
static uint8_t *elements_at(const Array *array, size_t index, size_t count, Error *error)
{
    if (index <= array->length && count <= array->length - index)
        return array_data(array) + index * type_component_size(array->type);
    error_set(error, ERROR_INDEX_OUT_OF_RANGE, "Index was outside the bounds of the array.");
    return NULL;
}

static bool get_element(Array *array, size_t index, VitroValue *element, Error *error)
{
    const uint8_t *address = elements_at(array, index, 1, error);
    Type *type = array->type->element;
    Object *box = NULL;
    if (address && type->storage == STORAGE_STRUCT)
        box = box_field(type, handle_new(array), (size_t)(address - object_data((Object *)array)), error);
    if (error_is_set(error))
        return false;
    *element = value_read(type, type->storage == STORAGE_STRUCT ? (const void *)&box : address);
    return true;
}

VitroError *vitro_array_get(VitroObject *array, size_t index, VitroValue *element)
{
    VISIT(GIVEN(element) && array_of(array, error) && get_element((Array *)object_of(array), index, element, error));
}

static bool set_element(const VitroObject *array, size_t index, VitroValue element, Error *error)
{
    CheckedValue checked;
    Type *type = object_of(array)->type->element;
    if (!value_check(element, type, &checked, error))
        return false;
    uint8_t *address = elements_at((const Array *)object_of(array), index, 1, error);
    if (address && (type->storage == STORAGE_REFERENCE || (type->is_value_type && type->references.count)))
        gc_move(address, value_address(&checked, type), type->size);
    else if (address)
        memcpy(address, value_address(&checked, type), type->size);
    return address;
}

VitroError *vitro_array_set(VitroObject *array, size_t index, VitroValue element)
{
    VISIT(array_of(array, error) && set_element(array, index, element, error));
}

static uint8_t *bytes_at(const VitroObject *handle, size_t index, size_t size, Error *error)
{
    const Array *array = array_of(handle, error);
    if (!array || !is_plain(array->type->element, error))
        return NULL;
    size_t element_size = array->type->element->size;
    if (size % element_size == 0)
        return elements_at(array, index, size / element_size, error);
    error_set(error, ERROR_ARGUMENT, "%zu bytes are not a whole number of elements of %zu.", size, element_size);
    return NULL;
}

VitroError *vitro_array_read(VitroObject *array, size_t index, void *bytes, size_t size)
{
    const uint8_t *source = NULL;
    VISIT(GIVEN(bytes) && (source = bytes_at(array, index, size, error)) && memcpy(bytes, source, size));
}

VitroError *vitro_array_write(VitroObject *array, size_t index, const void *bytes, size_t size)
{
    uint8_t *destination = NULL;
    VISIT(GIVEN(bytes) && (destination = bytes_at(array, index, size, error)) && memcpy(destination, bytes, size));
}
