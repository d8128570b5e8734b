/* host/json_file.h: the JSON files that the SDK writes beside an assembly. */
#pragma once

#include "base/error.h"

#include <jansson.h>

void json_use_reserve(void); /* Has Jansson borrow from base/reserve.h when an allocation fails. */

/* The assembly's path with `suffix`, such as ".deps.json", in place of its extension. The caller frees it. */
char *json_file_beside(const char *assembly, const char *suffix);

/* Gives JSON's null if there is no such file. */
json_t *json_file_read(const char *path, Error *error);

static inline const char *json_member_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}
