/* types/summary.c: what one pass over a definition's methods tells, and finding those rows by name. */
#include "base/vector.h"
#include "types/core.h"
#include "types/loader.h"

#include <string.h>

/* Up to here, a search of every row costs less than sorting them would. */
enum { MOST_UNSORTED = 256 };

typedef VECTOR(Token) Tokens;

/* A MethodImpl goes by the name of what it overrides. */
static const char *name_of(const Image *image, Token row)
{
    if (token_table(row) == TABLE_METHOD_IMPL)
        row = image_token(image, row, METHOD_IMPL_DECLARATION);
    return image_string(image, row, token_table(row) == TABLE_METHOD_DEF ? METHOD_DEF_NAME : MEMBER_REF_NAME);
}

static int compare_names(const void *left, const void *right, void *image)
{
    int order = strcmp(name_of(image, *(const Token *)left), name_of(image, *(const Token *)right));
    return order ? order : loader_compare_numbers(left, right);
}

static NamedRows index_by_name(const Image *image, const Token *rows, uint32_t count)
{
    if (count <= MOST_UNSORTED)
        return (NamedRows){image, rows, rows + count};
    Token *sorted = loader_keep(rows, count * sizeof(Token));
    qsort_r(sorted, count, sizeof(Token), compare_names, (void *)image);
    return (NamedRows){image, sorted, sorted + count};
}

/* The first row whose name compares with `name` as `least` or above. */
static const Token *bisect(NamedRows rows, const char *name, int least)
{
    while (rows.first < rows.end) {
        const Token *middle = rows.first + (rows.end - rows.first) / 2;
        if (strcmp(name_of(rows.image, *middle), name) < least)
            rows.first = middle + 1;
        else
            rows.end = middle;
    }
    return rows.first;
}

Token named_rows_take(NamedRows *rows, const char *name, bool takes_last)
{
    if (rows->end - rows->first > MOST_UNSORTED)
        *rows = (NamedRows){rows->image, bisect(*rows, name, 0), bisect(*rows, name, 1)};
    while (rows->first < rows->end) {
        Token row = takes_last ? *--rows->end : *rows->first++;
        if (!strcmp(name_of(rows->image, row), name))
            return row;
    }
    return 0;
}

static bool is_parameterless(const Image *image, Token row, const char *name)
{
    if (strcmp(name_of(image, row), name) != 0)
        return false;
    Cursor signature = cursor_of(image_blob(image, row, METHOD_DEF_SIGNATURE));
    return !signature_read_header(&signature).parameter_count;
}

static void read_methods(const Type *definition, MethodSummary *summary, Tokens *virtuals)
{
    const Image *image = definition->assembly->image;
    TokenRange rows = definition->details->method_rows;
    for (Token row = rows.first; row < rows.end; row++) {
        uint32_t attributes = image_number(image, row, METHOD_DEF_FLAGS);
        if (attributes & METHOD_ATTRIBUTE_VIRTUAL) {
            VECTOR_PUSH(virtuals, image_true_row(image, row));
            if (!(attributes & (METHOD_ATTRIBUTE_NEW_SLOT | METHOD_ATTRIBUTE_STATIC)) && definition != core.object)
                summary->overrides_finalize |= is_parameterless(image, row, "Finalize");
        } else if (attributes & METHOD_ATTRIBUTE_CONSTRUCTOR) {
            if (!(attributes & METHOD_ATTRIBUTE_STATIC))
                summary->has_default_constructor |= is_parameterless(image, row, ".ctor");
            else if (is_parameterless(image, row, ".cctor"))
                summary->class_constructor = row;
        }
    }
}

static NamedRows list_overrides(const Image *image, Token definition)
{
    TokenRange range = image_find_all(image, METHOD_IMPL_CLASS, definition);
    uint32_t count = range_count(range);
    Token *rows = count ? near_allocate(count * sizeof(Token)) : NULL;
    for (uint32_t index = 0; index < count; index++)
        rows[index] = range.first + index;
    return index_by_name(image, rows, count);
}

static const MethodSummary *summarize(const Type *definition)
{
    const Image *image = definition->assembly->image;
    MethodSummary summary = {.overrides = list_overrides(image, definition->token)};
    Tokens virtuals = {0};
    read_methods(definition, &summary, &virtuals);
    summary.virtuals = loader_keep(virtuals.items, virtuals.count * sizeof(Token));
    summary.virtual_count = virtuals.count;
    summary.named_virtuals = index_by_name(image, summary.virtuals, summary.virtual_count);
    VECTOR_FREE(&virtuals);
    return loader_keep(&summary, sizeof summary);
}

/* Threads that race here make equal summaries. */
const MethodSummary *type_method_summary(const Type *type)
{
    TypeDetails *details = type->definition->details;
    const MethodSummary *summary = details->summary;
    return summary ? summary : (details->summary = summarize(type->definition));
}
