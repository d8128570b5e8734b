/* gc/strings.h: managed strings from C's text, and back. The thread is running. Making one collects. */
#pragma once

#include "types/object.h"

/* The sources lie outside the heap. What is ill-formed in UTF-8 becomes U+FFFD. */
String *string_from_utf16(const void *units, size_t length, Error *error); /* Possibly unaligned. */
String *string_from_utf8_bytes(const char *bytes, size_t length, Error *error);
String *string_from_utf8(const char *text, Error *error);
char *string_to_utf8(const String *string); /* The caller frees it. NULL for null. */
