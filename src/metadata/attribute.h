/* metadata/attribute.h: finding custom attributes by name, without loading their types (ECMA-335 II.22.10). */
#pragma once

#include "metadata/image.h"

/* The first CustomAttribute row on `parent` whose type has that name, or 0. */
Token attribute_find(const Image *image, Token parent, const char *namespace, const char *name);

/* The encoded arguments of such a row, after the prolog (II.23.3). */
Blob attribute_arguments(const Image *image, Token attribute);

bool attribute_is_of_type(const Image *image, Token constructor, const char *namespace, const char *name);
