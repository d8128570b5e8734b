/* report/show/leaf_text.h: a recorded scalar as C# would write it. No code of the program's is run for this. */
#pragma once

#include "base/text.h"
#include "inspect/recording/recording.h"

/* "42", "true", "'a'", "1.5", "Read | Write", a method's name, or a string's characters as they are. Any reference or
 * pointer gives its bits as an address. The result is well-formed UTF-8, and may hold zero bytes. */
void leaf_text_append(Text *text, const Shape *shape, uint64_t bits);

/* The number in a SHAPE_INTEGER leaf. False if it is unsigned and too large. */
bool leaf_integer(const Shape *shape, uint64_t bits, int64_t *number);
