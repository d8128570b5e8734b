#include "metadata/attribute.h"

#include "metadata/cursor.h"

#include <string.h>

bool attribute_is_of_type(const Image *image, Token constructor, const char *namespace, const char *name)
{
    bool is_defined_here = token_table(constructor) == TABLE_METHOD_DEF;
    Token type = is_defined_here ? image_list_owner(image, constructor, TYPE_DEF_METHODS)
                                 : image_token(image, constructor, MEMBER_REF_PARENT);
    bool is_definition = token_table(type) == TABLE_TYPE_DEF;
    return !strcmp(image_string(image, type, is_definition ? TYPE_DEF_NAME : TYPE_REF_NAME), name) &&
           !strcmp(image_string(image, type, is_definition ? TYPE_DEF_NAMESPACE : TYPE_REF_NAMESPACE), namespace);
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
