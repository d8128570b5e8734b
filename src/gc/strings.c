#include "gc/strings.h"

#include "base/text.h"
#include "gc/heap.h"
#include "gc/immortal.h"

#include <stdlib.h>
#include <string.h>

String *string_from_utf16(const void *units, size_t length, Error *error)
{
    if (length == 0)
        return (String *)*immortal_literal("", 0);
    String *string = gc_new_string((int64_t)length, error);
    if (string)
        memcpy(string->characters, units, length * sizeof(uint16_t));
    return string;
}

String *string_from_utf8_bytes(const char *bytes, size_t length, Error *error)
{
    size_t unit_count = 0;
    uint16_t *units = text_to_utf16(bytes, length, &unit_count);
    String *string = string_from_utf16(units, unit_count, error);
    free(units);
    return string;
}

String *string_from_utf8(const char *text, Error *error)
{
    return string_from_utf8_bytes(text, strlen(text), error);
}

char *string_to_utf8(const String *string)
{
    return string ? text_from_utf16(string->characters, (size_t)string->length) : NULL;
}
