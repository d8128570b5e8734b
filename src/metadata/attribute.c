#include "metadata/attribute.h"

#include "metadata/signature.h"
#include "metadata/type_rows.h"

#include <string.h>

enum { ENCODED_TYPE = 0x50, ENCODED_ENUM = 0x55, NULL_STRING = 0xFF };

bool attribute_is_of_type(const Image *image, Token constructor, const char *namespace, const char *name)
{
    bool is_defined_here = token_table(constructor) == TABLE_METHOD_DEF;
    Token type = is_defined_here ? image_list_owner(image, constructor, TYPE_DEF_METHODS)
                                 : image_token(image, constructor, MEMBER_REF_PARENT);
    return type_row_is_named(image, type, (TypeName){namespace, name});
}

Token attribute_find(const Image *image, Token parent, const char *namespace, const char *name)
{
    TokenRange rows = image_find_all(image, CUSTOM_ATTRIBUTE_PARENT, parent);
    for (Token row = rows.first; row < rows.end; row++)
        if (attribute_is_of_type(image, image_token(image, row, CUSTOM_ATTRIBUTE_CONSTRUCTOR), namespace, name))
            return row;
    return 0;
}

Blob attribute_arguments(const Image *image, Token attribute)
{
    Cursor cursor = cursor_at(image_blob(image, attribute, CUSTOM_ATTRIBUTE_VALUE), sizeof(uint16_t));
    return cursor_rest(&cursor);
}

AttributeArgument attribute_read_argument(Cursor *cursor, uint8_t element)
{
    AttributeArgument argument = {.is_given = true};
    if (element != ELEMENT_STRING && element != ENCODED_TYPE)
        argument.number = element == ELEMENT_BOOLEAN ? cursor_u8(cursor)
                          : element == ELEMENT_I2    ? cursor_u16(cursor)
                                                     : cursor_u32(cursor);
    else if (cursor_peek(cursor) == NULL_STRING)
        cursor_u8(cursor);
    else
        argument.text = cursor_counted_bytes(cursor);
    return argument;
}

/* NamedArgs ::= Count ((FIELD | PROPERTY) FieldOrPropType SerString FixedArg)* */
AttributeArgument attribute_named_argument(Cursor cursor, const char *name)
{
    for (uint32_t count = cursor_u16(&cursor); count > 0 && !cursor.failed; count--) {
        cursor_u8(&cursor);
        uint8_t element = cursor_u8(&cursor);
        if (element == ENCODED_ENUM)
            cursor_counted_bytes(&cursor);
        Blob own_name = cursor_counted_bytes(&cursor);
        AttributeArgument argument = attribute_read_argument(&cursor, element);
        if (!cursor.failed && own_name.size == strlen(name) && !memcmp(own_name.bytes, name, own_name.size))
            return argument;
    }
    return (AttributeArgument){0};
}
