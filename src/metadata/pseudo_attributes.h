/* metadata/pseudo_attributes.h: attributes in an emitted image. Some are stored as flags and rows of other tables
 * (ECMA-335 II.21.2.1). */
#pragma once

#include "metadata/builder.h"

/* `value` begins with the prolog. */
bool image_add_attribute(Image *image, Token owner, Token constructor, Blob value, Error *error);

/* `library` and `entry` are offsets of strings. */
void image_add_native_import(Image *image, Token method, uint32_t library, uint32_t entry, uint32_t flags);
