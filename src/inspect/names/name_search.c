#include "inspect/names/name_search.h"

#include "inspect/names/generated_names.h"
#include "metadata/type_rows.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST_NESTING = 64, LONGEST_COMPARED = 127 };

static void append_parts(Text *text, const Image *image, Token type, bool keeps_arity, int depth)
{
    Token enclosing = type_row_enclosing(image, type);
    size_t start = text->length;
    if (enclosing && depth < DEEPEST_NESTING)
        append_parts(text, image, enclosing, keeps_arity, depth + 1);
    else
        text_append(text, image_string(image, type, TYPE_DEF_NAMESPACE));
    const char *name = written_type_name(image_string(image, type, TYPE_DEF_NAME));
    text_append(text, text->length > start ? "." : "");
    text_append_bytes(text, name, keeps_arity ? strlen(name) : strcspn(name, "`"));
}

void append_dotted_name(Text *text, const Image *image, Token type, bool keeps_arity)
{
    append_parts(text, image, type, keeps_arity, 0);
}

bool dotted_name_matches(const char *name, const char *pattern)
{
    bool is_glob = strchr(pattern, '*');
    for (const char *tail = name; tail; tail = strchr(tail, '.') ? strchr(tail, '.') + 1 : NULL)
        if (is_glob ? !fnmatch(pattern, tail, FNM_NOESCAPE) : !strcmp(pattern, tail))
            return true;
    return false;
}

/* Edits, ignoring case. Swapping two neighbours is one. */
static size_t edit_distance(const char *one, size_t rows, const char *other, size_t columns)
{
    size_t costs[3][LONGEST_COMPARED + 1];
    for (size_t row = 0; row <= rows; row++) {
        size_t *current = costs[row % 3];
        const size_t *above = costs[(row + 2) % 3], *higher = costs[(row + 1) % 3];
        for (size_t column = 0; column <= columns; column++) {
            if (!row || !column) {
                current[column] = row + column;
                continue;
            }
            size_t cost =
                above[column - 1] + (tolower((unsigned char)one[row - 1]) != tolower((unsigned char)other[column - 1]));
            cost = above[column] + 1 < cost ? above[column] + 1 : cost;
            cost = current[column - 1] + 1 < cost ? current[column - 1] + 1 : cost;
            bool is_swap =
                row > 1 && column > 1 && one[row - 1] == other[column - 2] && one[row - 2] == other[column - 1];
            current[column] = is_swap && higher[column - 2] + 1 < cost ? higher[column - 2] + 1 : cost;
        }
    }
    return costs[rows % 3][columns];
}

static const char *last_part(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot ? dot + 1 : name;
}

/* The last parts decide. Among equals, a name with the wanted qualifier is nearer. SIZE_MAX if it is not near. */
static size_t distance_to(const char *wanted, const char *name)
{
    const char *one = last_part(wanted), *other = last_part(name);
    size_t rows = strnlen(one, LONGEST_COMPARED), columns = strnlen(other, LONGEST_COMPARED), allowed = 1 + rows / 3;
    size_t gap = rows > columns ? rows - columns : columns - rows;
    size_t distance = gap <= allowed ? edit_distance(one, rows, other, columns) : SIZE_MAX;
    if (distance > allowed && rows > 2 && strcasestr(other, one))
        distance = allowed + 1;
    else if (distance > allowed || distance >= rows)
        return SIZE_MAX;
    size_t qualifier = (size_t)(one - wanted);
    return 2 * distance +
           ((size_t)(other - name) < qualifier || strncasecmp(other - qualifier, wanted, qualifier) != 0);
}

bool suggestions_would_take(const Suggestions *suggestions, const char *name)
{
    size_t worst = suggestions->count < MOST_SUGGESTIONS ? SIZE_MAX : suggestions->best[MOST_SUGGESTIONS - 1].distance;
    return distance_to(suggestions->wanted, name) < worst;
}

void suggestions_offer(Suggestions *suggestions, const char *name, char *shown)
{
    size_t distance = distance_to(suggestions->wanted, name), place = suggestions->count;
    for (size_t index = 0; index < suggestions->count; index++)
        if (!strcmp(suggestions->best[index].name, shown)) {
            free(shown);
            return;
        }
    while (place && suggestions->best[place - 1].distance > distance)
        place--;
    if (suggestions->count == MOST_SUGGESTIONS)
        free(suggestions->best[--suggestions->count].name);
    memmove(&suggestions->best[place + 1], &suggestions->best[place],
            (suggestions->count++ - place) * sizeof(suggestions->best[0]));
    suggestions->best[place].name = shown;
    suggestions->best[place].distance = distance;
}

char *suggestions_take(Suggestions *suggestions)
{
    size_t count = suggestions->count;
    Text text = {0};
    text_append(&text, count > 1 ? "; the nearest are " : count ? "; the nearest is " : "");
    for (size_t index = 0; index < count; index++) {
        text_format(&text, "%s%s", !index ? "" : index + 1 < count ? ", " : " and ", suggestions->best[index].name);
        free(suggestions->best[index].name);
    }
    suggestions->count = 0;
    return text_take(&text);
}
