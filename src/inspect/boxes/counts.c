#include "inspect/boxes/counts.h"

#include "base/table.h"
#include "inspect/names/spelling.h"
#include "types/names.h"

#include <string.h>

static const char *text_of(const json_t *site, const char *key)
{
    const char *text = json_string_value(json_object_get(site, key));
    return text ? text : "";
}

/* How many of their last parts two paths share. The profile may be from another folder or machine. */
static uint32_t common_parts(const char *one, const char *other)
{
    uint32_t parts = 0;
    for (size_t left = strlen(one), right = strlen(other);; left--, right--) {
        bool one_ends = !left || strchr("/\\", one[left - 1]), other_ends = !right || strchr("/\\", other[right - 1]);
        parts += one_ends && other_ends;
        if (!left || !right || (one_ends != other_ends) || (!one_ends && one[left - 1] != other[right - 1]))
            return parts;
    }
}

static bool is_spelled(char *spelling, const char *wanted)
{
    bool is_same = !strcmp(spelling, wanted);
    free(spelling);
    return is_same;
}

/* Zero if the count is not of this place. Otherwise, the higher the better the fit. */
static uint32_t fit_of(const BoxSite *site, const json_t *counted)
{
    uint32_t place = site->position.file ? common_parts(site->position.file, text_of(counted, "file"))
                                         : is_spelled(spell_method(site->place.method), text_of(counted, "method"));
    if (!place || site_is_mistake(site))
        return 0;
    const char *type = text_of(counted, "type");
    bool has_type = is_spelled(spell_type(site->type), type) || is_spelled(type_name(site->type), type);
    bool stands_for_many = site->type->is_open || type_is_interface(site->type);
    return has_type || stands_for_many ? 4 * place + 2 * has_type + (site->certainty != CERTAINTY_UNOPTIMIZED) : 0;
}

typedef struct {
    uint32_t line;
    VECTOR(BoxSite *) sites;
} Line;

static bool is_line(const void *line, const void *number)
{
    return ((const Line *)line)->line == *(const uint32_t *)number;
}

static Line *line_of(Table *lines, Arena *arena, uint32_t number)
{
    Line *line = table_find(lines, hash_mix(0, number), is_line, &number);
    if (!line) {
        line = ARENA_NEW(arena, Line);
        line->line = number;
        table_insert(lines, hash_mix(0, number), line);
    }
    return line;
}

/* A profile counts by line, so places on one line that fit equally well each get the whole count. */
static bool charge(const Line *line, const json_t *counted)
{
    uint32_t best = 0;
    VECTOR_EACH (site, &line->sites)
        best = fit_of(*site, counted) > best ? fit_of(*site, counted) : best;
    double count = json_number_value(json_object_get(counted, "count"));
    VECTOR_EACH (site, &line->sites)
        if (best && fit_of(*site, counted) == best && count > 0 && count < (double)INT64_MAX)
            (*site)->measured += (uint64_t)count;
    return best;
}

bool box_counts_apply(BoxReport *report, const json_t *profile)
{
    Arena arena = {0};
    Table lines = {0};
    VECTOR_EACH (site, &report->sites) {
        Line *line = line_of(&lines, &arena, site->position.line);
        VECTOR_PUSH_IN(&arena, &line->sites, site);
    }
    bool has_boxes = false, has_match = false;
    const json_t *sites = json_object_get(profile, "sites");
    for (size_t index = 0; index < json_array_size(sites); index++) {
        const json_t *counted = json_array_get(sites, index);
        if (strcmp(text_of(counted, "kind"), allocation_kind_name(ALLOCATION_BOX)) != 0)
            continue;
        uint32_t number = (uint32_t)json_integer_value(json_object_get(counted, "line"));
        has_boxes = true;
        has_match |= charge(line_of(&lines, &arena, number), counted) || charge(line_of(&lines, &arena, 0), counted);
    }
    report->is_measured = true;
    table_free(&lines);
    arena_free(&arena);
    return has_match || !has_boxes;
}
