#include "types/field.h"

#include "metadata/attribute.h"
#include "types/core.h"
#include "types/loader.h"

#include <string.h>

static FieldHome home_of(const Image *image, Token token, uint32_t attributes)
{
    if (attributes & FIELD_ATTRIBUTE_LITERAL)
        return FIELD_LITERAL;
    if (!(attributes & FIELD_ATTRIBUTE_STATIC))
        return FIELD_INSTANCE;
    if (attributes & FIELD_ATTRIBUTE_HAS_RVA)
        return FIELD_IN_IMAGE;
    return attribute_find(image, token, "System", "ThreadStaticAttribute") ? FIELD_THREAD_STATIC : FIELD_STATIC;
}

void fields_create(Type *type)
{
    const Image *image = type->assembly->image;
    TokenRange rows = image_list(image, type->token, TYPE_DEF_FIELDS);
    Field *field = near_allocate(range_count(rows) * sizeof(Field));
    type->details->fields = (FieldList){field, range_count(rows)};
    for (Token row = rows.first; row < rows.end; row++, field++) {
        field->owner = type;
        field->token = image_true_row(image, row);
        field->name = image_string(image, row, FIELD_NAME);
        field->attributes = (uint16_t)image_number(image, row, FIELD_FLAGS);
        field->home = home_of(image, row, field->attributes);
    }
}

FieldList type_fields(const Type *type)
{
    return type->details->fields;
}

Field *type_find_field(const Type *type, const char *name)
{
    for (; type; type = type->parent) {
        FieldList fields = type_fields(type);
        for (uint32_t index = 0; index < fields.count; index++)
            if (!strcmp(fields.items[index].name, name))
                return &fields.items[index];
    }
    return NULL;
}

Field *type_field_of_token(const Type *type, Token token)
{
    const Image *image = type->assembly->image;
    FieldList fields = type_fields(type);
    if (!fields.count)
        return NULL;
    uint32_t index = image->builder ? image_index_in(image, image_list(image, type->token, TYPE_DEF_FIELDS), token)
                                    : token - fields.items->token;
    return index < fields.count ? &fields.items[index] : NULL;
}

/* FieldSig ::= FIELD CustomMod* Type. The cursor is at the type. */
static Cursor read_signature(const Field *field)
{
    Cursor cursor = cursor_of(image_blob(field->owner->assembly->image, field->token, FIELD_SIGNATURE));
    if (cursor_u8(&cursor) != SIGNATURE_FIELD)
        cursor_fail(&cursor);
    signature_skip_modifiers(&cursor);
    return cursor;
}

Type *field_type(Field *field, Error *error)
{
    Type *type = field->type;
    if (!type) {
        Scope scope = scope_of_type(field->owner);
        Cursor cursor = read_signature(field);
        field->type = type = resolve_type_at(&scope, &cursor, error);
    }
    return type && (!type->is_value_type || type_load(type, error)) ? type : NULL;
}

Type *field_storage_type(Field *field, Error *error)
{
    Cursor cursor = read_signature(field);
    uint8_t element = cursor_u8(&cursor);
    switch (element == ELEMENT_INSTANTIATION ? cursor_u8(&cursor) : element) {
    case ELEMENT_CLASS:
    case ELEMENT_ARRAY:
    case ELEMENT_VECTOR: return core.object;
    case ELEMENT_POINTER:
    case ELEMENT_FUNCTION_POINTER: return core.native_int;
    case ELEMENT_BYREF: return type_byref_to(core.uint8);
    case ELEMENT_TYPED_REFERENCE: return field_type(field, error);
    default: break;
    }
    /* A primitive is not loaded here, because each has a field of its own type. */
    Type *primitive = type_of_element(element);
    return primitive ? primitive : field_type(field, error);
}

bool field_image_data(Field *field, Blob *data, Error *error)
{
    const Image *image = field->owner->assembly->image;
    const Type *type = field_type(field, error);
    if (!type)
        return false;
    uint32_t rva = image_number(image, image_find(image, FIELD_RVA_FIELD, field->token), FIELD_RVA_RVA);
    Cursor cursor = cursor_of(image_at(image, rva));
    *data = cursor_bytes(&cursor, type->is_value_type ? type->size : sizeof(void *));
    if (cursor.failed || type->storage == STORAGE_REFERENCE || type->references.count)
        return loader_bad_token(field->owner->assembly, field->token, error);
    return true;
}
