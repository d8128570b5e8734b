/* report/profile/document.h: a profile as JSON, which docs/profile.md specifies. Every report is made from it.
 *
 * D1  Users keep these files. Within a format, a later release may add keys, and changes the meaning of none. */
#pragma once

#include "inspect/profile/summary.h"
#include "report/output.h"
#include "vm/observer.h"

enum { PROFILE_FORMAT = 1 };

typedef struct {
    const char *program; /* As the user named it. */
    Ending ending;
    int status;
    bool has_copies;
} ProfiledRun;

json_t *profile_document(const ProfileSummary *summary, const ProfiledRun *run);

/* The lines of each file that the profile names, by its path. */
json_t *profile_sources(const ProfileSummary *summary);

/* A saved profile. What it returns has every key that the reports need, and its indices are in range. */
json_t *profile_read(const char *path, Error *error);

/* Members of a document, or 0 and "" where there are none. */
static inline int64_t number_in(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static inline const char *text_in(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

/* `item` is each element of the array under `key`. */
#define EACH_IN(item, object, key)                                                                      \
    for (const json_t *item, *item##_all = json_object_get(object, key); item##_all; item##_all = NULL) \
        for (size_t item##_index = 0; ((item) = json_array_get(item##_all, item##_index)); item##_index++)
