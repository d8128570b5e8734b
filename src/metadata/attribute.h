/* metadata/attribute.h: finding custom attributes by name, without loading their types (ECMA-335 II.22.10). */
#pragma once

#include "metadata/cursor.h"
#include "metadata/image.h"

/* The first CustomAttribute row on `parent` whose type has that name, or 0. */
Token attribute_find(const Image *image, Token parent, const char *namespace, const char *name);

/* The encoded arguments of such a row, after the prolog (II.23.3). */
Blob attribute_arguments(const Image *image, Token attribute);

bool attribute_is_of_type(const Image *image, Token constructor, const char *namespace, const char *name);

/* An argument of a kind that the runtime's own attributes take: a bool, a short, an int or its enum, a string or a
 * type. */
typedef struct {
    bool is_given;
    uint32_t number;
    Blob text; /* Its bytes are NULL for a null string. */
} AttributeArgument;

AttributeArgument attribute_read_argument(Cursor *cursor, uint8_t element);
AttributeArgument attribute_named_argument(Cursor cursor, const char *name); /* The cursor is past the fixed ones. */
