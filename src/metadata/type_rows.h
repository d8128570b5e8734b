/* metadata/type_rows.h: what the rows that name a type say, without loading it. */
#pragma once

#include "metadata/image.h"

typedef struct {
    const char *namespace, *name;
} TypeName;

/* Of a TypeDef, TypeRef or ExportedType. Both parts are "" for any other row. */
TypeName type_row_name(const Image *image, Token row);
bool type_row_is_named(const Image *image, Token row, TypeName wanted);

/* The TypeDef that another is nested in, or 0. */
Token type_row_enclosing(const Image *image, Token row);
