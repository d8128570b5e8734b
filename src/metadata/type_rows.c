#include "metadata/type_rows.h"

#include <string.h>

_Static_assert(TYPE_DEF_NAMESPACE == TYPE_DEF_NAME + 1 && TYPE_REF_NAMESPACE == TYPE_REF_NAME + 1 &&
                   EXPORTED_TYPE_NAMESPACE == EXPORTED_TYPE_NAME + 1,
               "a namespace follows its name");

static Column name_column(Token row)
{
    uint32_t table = token_table(row);
    return table == TABLE_TYPE_DEF ? TYPE_DEF_NAME : table == TABLE_TYPE_REF ? TYPE_REF_NAME : EXPORTED_TYPE_NAME;
}

TypeName type_row_name(const Image *image, Token row)
{
    return (TypeName){image_string(image, row, name_column(row) + 1), image_string(image, row, name_column(row))};
}

bool type_row_is_named(const Image *image, Token row, TypeName wanted)
{
    return !strcmp(image_string(image, row, name_column(row)), wanted.name) &&
           !strcmp(image_string(image, row, name_column(row) + 1), wanted.namespace);
}

Token type_row_enclosing(const Image *image, Token row)
{
    return image_token(image, image_find(image, NESTED_CLASS_NESTED, row), NESTED_CLASS_ENCLOSING);
}
