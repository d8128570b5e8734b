/* inspect/names/name_search.h: matching the dotted names that users type, and suggesting others when none matches. */
#pragma once

#include "base/text.h"
#include "metadata/image.h"

/* "Namespace.Outer.Inner" of a TypeDef. With `keeps_arity`, each generic part ends as in metadata: "List`1". */
void append_dotted_name(Text *text, const Image *image, Token type, bool keeps_arity);

/* Whether `pattern` is the whole name or its last parts. `*` in it stands for any text. */
bool dotted_name_matches(const char *name, const char *pattern);

enum { MOST_SUGGESTIONS = 5 };

/* Set `wanted`, and zero the rest. */
typedef struct {
    const char *wanted;
    struct {
        char *name;
        size_t distance;
    } best[MOST_SUGGESTIONS];
    size_t count;
} Suggestions;

/* Whether the last parts of the dotted `name` are among the nearest so far to what is wanted. */
bool suggestions_would_take(const Suggestions *suggestions, const char *name);

/* For such a name. Takes over `shown`, which is how to write it. */
void suggestions_offer(Suggestions *suggestions, const char *name, char *shown);

/* "; the nearest are A, B and C", or "". It frees the suggestions, and the caller frees it. */
char *suggestions_take(Suggestions *suggestions);
