#include "report/profile/diff.h"

#include "base/check.h"
#include "report/profile/site_text.h"

#include <inttypes.h>
#include <string.h>

/* Matching. Line numbers shift with every edit, so they only put sites of equal keys in order. */

enum { BY_FILE = 1, BY_METHOD = 2, BY_SOURCE = 4, BY_AMOUNT = 8 };

/* Each pass pairs what the earlier ones have left. Type and kind must always agree. */
static const unsigned passes[] = {
    BY_FILE | BY_METHOD | BY_SOURCE | BY_AMOUNT, /* Untouched. This tells apart lines that read the same. */
    BY_FILE | BY_METHOD | BY_SOURCE,
    BY_METHOD | BY_SOURCE,           /* The file has a new name. */
    BY_FILE | BY_SOURCE,             /* The method has. */
    BY_FILE | BY_METHOD | BY_AMOUNT, /* The line was edited. */
    BY_FILE | BY_METHOD,
};

typedef struct Side {
    const json_t *site;
    struct Side *partner;
    char *key;
} Side;

typedef VECTOR(Side) Sides;
typedef VECTOR(Side *) Candidates;

static Sides sides_of(const json_t *profile)
{
    Sides sides = {0};
    EACH_IN (site, profile, "sites")
        VECTOR_PUSH(&sides, (Side){.site = site});
    return sides;
}

/* Two checkouts lie in different folders, and a formatter changes only white space. */
static char *key_of(const json_t *site, unsigned pass)
{
    Text key = {0};
    text_format(&key, "%s\n%d\n%s\n%s\n%" PRId64 "\n", text_in(site, "type"), *text_in(site, "library") != '\0',
                pass & BY_FILE ? file_name(text_in(site, "file")) : "", pass & BY_METHOD ? text_in(site, "method") : "",
                pass & BY_AMOUNT ? number_in(site, "bytes") : 0);
    for (const char *source = text_in(site, "source"); pass & BY_SOURCE && *source; source++)
        text_append_bytes(&key, source, *source != ' ' && *source != '\t');
    return text_take(&key);
}

static int order_candidates(const void *first, const void *second)
{
    const Side *a = *(Side *const *)first, *b = *(Side *const *)second;
    int order = strcmp(a->key, b->key);
    int64_t later = number_in(a->site, "line") - number_in(b->site, "line");
    return order ? order : later ? (later > 0 ? 1 : -1) : a < b ? -1 : 1;
}

static Candidates candidates_of(Sides *sides, unsigned pass)
{
    Candidates candidates = {0};
    VECTOR_EACH (side, sides) {
        bool has_key = pass & BY_METHOD || *text_in(side->site, "source");
        if (!side->partner && has_key) {
            side->key = key_of(side->site, pass);
            VECTOR_PUSH(&candidates, side);
        }
    }
    VECTOR_SORT(&candidates, order_candidates);
    return candidates;
}

static void free_candidates(Candidates *candidates)
{
    VECTOR_EACH (side, candidates)
        free((*side)->key);
    VECTOR_FREE(candidates);
}

static void match(Sides *before, Sides *after, unsigned pass)
{
    Candidates old = candidates_of(before, pass), new = candidates_of(after, pass);
    for (size_t left = 0, right = 0; left < old.count && right < new.count;) {
        int order = strcmp(old.items[left]->key, new.items[right]->key);
        if (order == 0) {
            old.items[left]->partner = new.items[right];
            new.items[right]->partner = old.items[left];
        }
        left += order <= 0;
        right += order >= 0;
    }
    free_candidates(&old);
    free_candidates(&new);
}

/* The document */

static json_t *amounts_of(const json_t *site_or_null)
{
    if (!site_or_null)
        return json_null();
    return json_pack("{sI sI sI}", "line", (json_int_t)number_in(site_or_null, "line"), "count",
                     (json_int_t)number_in(site_or_null, "count"), "bytes",
                     (json_int_t)number_in(site_or_null, "bytes"));
}

static json_t *change_of(const json_t *before_or_null, const json_t *after_or_null)
{
    static const char *const kept[] = {"file", "line",    "method", "source", "kind",
                                       "type", "library", "called", "cause",  "fix"};
    int64_t bytes = number_in(after_or_null, "bytes") - number_in(before_or_null, "bytes");
    int64_t count = number_in(after_or_null, "count") - number_in(before_or_null, "count");
    if (!bytes && !count)
        return NULL;
    const char *how = !before_or_null               ? "new"
                      : !after_or_null              ? "gone"
                      : (bytes ? bytes : count) > 0 ? "grew"
                                                    : "shrank";
    json_t *change =
        json_pack("{ss sI sI so so}", "change", how, "count", (json_int_t)count, "bytes", (json_int_t)bytes, "before",
                  amounts_of(before_or_null), "after", amounts_of(after_or_null));
    for (size_t index = 0; index < COUNT_OF(kept); index++)
        json_object_set(change, kept[index],
                        json_object_get(after_or_null ? after_or_null : before_or_null, kept[index]));
    return change;
}

static int order_changes(const void *first, const void *second)
{
    const json_t *a = *(json_t *const *)first, *b = *(json_t *const *)second;
    int64_t order = llabs(number_in(b, "bytes")) - llabs(number_in(a, "bytes"));
    order = order ? order : strcmp(text_in(a, "file"), text_in(b, "file"));
    order = order ? order : number_in(a, "line") - number_in(b, "line");
    return order ? (order > 0 ? 1 : -1) : strcmp(text_in(a, "type"), text_in(b, "type"));
}

static bool is_users(const json_t *site)
{
    return *text_in(site, "method");
}

static json_t *changes_of(const Sides *before, const Sides *after)
{
    VECTOR(json_t *) changes = {0};
    json_t *change;
    VECTOR_EACH (side, after)
        if (is_users(side->site) && (change = change_of(side->partner ? side->partner->site : NULL, side->site)))
            VECTOR_PUSH(&changes, change);
    VECTOR_EACH (side, before)
        if (is_users(side->site) && !side->partner && (change = change_of(side->site, NULL)))
            VECTOR_PUSH(&changes, change);
    VECTOR_SORT(&changes, order_changes);
    json_t *array = json_array();
    VECTOR_EACH (sorted, &changes)
        json_array_append_new(array, *sorted);
    VECTOR_FREE(&changes);
    return array;
}

/* What is made outside the user's code varies with paths and the environment, so it is kept apart. */
static json_t *totals_of(const json_t *profile)
{
    json_int_t count = 0, bytes = 0, boxes = 0, outside = 0;
    EACH_IN (site, profile, "sites") {
        if (!is_users(site)) {
            outside += number_in(site, "bytes");
            continue;
        }
        count += number_in(site, "count");
        bytes += number_in(site, "bytes");
        boxes += strcmp(text_in(site, "kind"), "box") ? 0 : number_in(site, "count");
    }
    return json_pack("{ss sI sI sI sI sO}", "program", text_in(profile, "program"), "count", count, "bytes", bytes,
                     "boxes", boxes, "outside_bytes", outside, "notes", json_object_get(profile, "notes"));
}

json_t *diff_document(const json_t *before, const json_t *after)
{
    Sides old = sides_of(before), new = sides_of(after);
    for (size_t index = 0; index < COUNT_OF(passes); index++)
        match(&old, &new, passes[index]);
    json_t *diff = json_pack("{si ss so so so}", "format", PROFILE_FORMAT, "command", "diff", "before",
                             totals_of(before), "after", totals_of(after), "sites", changes_of(&old, &new));
    VECTOR_FREE(&old);
    VECTOR_FREE(&new);
    return diff;
}

/* Text */

static Colour colour_of(int64_t growth)
{
    return growth > 0 ? COLOUR_RED : growth < 0 ? COLOUR_GREEN : COLOUR_NONE;
}

static void put_total(Screen *screen, const json_t *diff, const char *title, const char *key, int width)
{
    int64_t before = number_in(json_object_get(diff, "before"), key),
            after = number_in(json_object_get(diff, "after"), key);
    screen_put(screen, COLOUR_NONE, "%-8s %*s → %*s  ", title, width, figure_grouped(before).text, width,
               figure_grouped(after).text);
    screen_put(screen, colour_of(after - before), "%*s", width + 1, figure_signed(after - before).text);
    if (before && after != before)
        screen_put(screen, colour_of(after - before), "  %+.1f%%", 100 * (double)(after - before) / (double)before);
    screen_end_line(screen);
}

static void put_change(Screen *screen, const json_t *site, int width)
{
    int64_t bytes = number_in(site, "bytes");
    screen_put(screen, colour_of(bytes), "%*s", width, figure_signed(bytes).text);
    screen_put(screen, COLOUR_NONE, " %*s  %-6s  ", width, figure_signed(number_in(site, "count")).text,
               text_in(site, "change"));
    int indent = screen->column + 2;
    screen_put_place(screen, site);
    screen_end_line(screen);
    char *description = describe_site(site);
    screen_put(screen, COLOUR_DIM, "%*s%s", indent, "", description);
    free(description);
    int64_t old_line = number_in(json_object_get(site, "before"), "line");
    if (old_line && old_line != number_in(site, "line"))
        screen_put(screen, COLOUR_DIM, " (was line %" PRId64 ")", old_line);
    screen_end_line(screen);
}

static void put_notes(Screen *screen, const json_t *diff, const char *side, const char *title)
{
    EACH_IN (note, json_object_get(diff, side), "notes")
        if (json_is_string(note))
            screen_wrap(screen, COLOUR_YELLOW, "%s: %s", title, json_string_value(note));
}

Text diff_text(const json_t *diff, const Output *output, uint32_t top)
{
    Screen screen = screen_of(output);
    int64_t before = number_in(json_object_get(diff, "before"), "bytes"),
            after = number_in(json_object_get(diff, "after"), "bytes");
    int width = (int)strlen(figure_grouped(before > after ? before : after).text);
    put_total(&screen, diff, "Bytes", "bytes", width);
    put_total(&screen, diff, "Objects", "count", width);
    put_total(&screen, diff, "Boxes", "boxes", width);
    put_notes(&screen, diff, "before", "Before");
    put_notes(&screen, diff, "after", "After");
    screen_end_line(&screen);

    size_t count = json_array_size(json_object_get(diff, "sites"));
    width = width < (int)strlen("objects") ? (int)strlen("objects") : width + 1;
    if (count)
        screen_put(&screen, COLOUR_DIM, "%*s %*s  change  line", width, "bytes", width, "objects");
    else
        screen_put(&screen, COLOUR_NONE, "No site has changed.");
    screen_end_line(&screen);
    EACH_IN (site, diff, "sites")
        if (site_index < top)
            put_change(&screen, site, width);
    if (count > top)
        screen_wrap(&screen, COLOUR_DIM, "%zu more changed: see --top N, or -o diff.json", count - top);
    return screen.text;
}
