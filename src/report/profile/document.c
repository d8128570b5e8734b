#include "report/profile/document.h"

#include "inspect/names/spelling.h"
#include "inspect/profile/user_code.h"
#include "inspect/source_text.h"
#include "report/words.h"
#include "types/names.h"

#include <string.h>

enum { LONGEST_SOURCE_LINE = 400 };

static void set_number(json_t *object, const char *key, uint64_t number)
{
    json_object_set_new(object, key, json_integer((json_int_t)number));
}

static void set_text(json_t *object, const char *key, const char *text_or_null)
{
    json_object_set_new(object, key, json_from_text(text_or_null));
}

static void set_owned_text(json_t *object, const char *key, char *text_or_null)
{
    set_text(object, key, text_or_null);
    free(text_or_null);
}

static json_t *new_array_in(json_t *object, const char *key)
{
    json_t *array = json_array();
    json_object_set_new(object, key, array);
    return array;
}

static json_t *new_object_in(json_t *array)
{
    json_t *object = json_object();
    json_array_append_new(array, object);
    return object;
}

static void set_amount(json_t *object, const char *count_key, const char *bytes_key, Amount amount)
{
    set_number(object, count_key, amount.count);
    set_number(object, bytes_key, amount.bytes);
}

static void set_amounts(json_t *object, const Amounts *amounts)
{
    set_amount(object, "count", "bytes", amounts->made);
    set_amount(object, "survived", "survived_bytes", amounts->survived);
    set_amount(object, "alive", "alive_bytes", amounts->alive);
}

static const SourceText *source_of(const Location *location)
{
    return location->line ? source_text_of(location->assembly, location->file) : NULL;
}

static void set_location(json_t *object, const Location *location_or_null)
{
    const Location *location = location_or_null ? location_or_null : &(Location){.file = "", .method = ""};
    set_text(object, "file", location->file);
    set_number(object, "line", location->line);
    set_text(object, "method", location->method);
}

/* The lines of a file that has changed would mislead. */
static void set_source(json_t *object, const Location *location_or_null)
{
    const SourceText *source = location_or_null ? source_of(location_or_null) : NULL;
    const char *line = source && !source->has_changed ? source_text_line(source, location_or_null->line) : NULL;
    set_owned_text(object, "source",
                   line ? text_printf("%.*s", LONGEST_SOURCE_LINE, line + strspn(line, " \t")) : NULL);
}

static void set_type(json_t *object, Type *type)
{
    set_text(object, "kind", allocation_kind_name(allocation_kind_of(type)));
    set_owned_text(object, "type", spell_type(type));
    set_owned_text(object, "full_type", type_name(type));
}

static void set_explanation(json_t *object, const Explanation *explanation)
{
    set_text(object, "cause", explanation->cause);
    set_text(object, "fix", explanation->fix);
}

static char *spell_or_null(Method *method)
{
    return method ? spell_method(method) : NULL;
}

static void add_site(json_t *sites, const LineSite *site)
{
    json_t *object = new_object_in(sites);
    set_location(object, site->location);
    set_source(object, site->location);
    set_type(object, site->type);
    set_amounts(object, &site->amounts);
    set_explanation(object, &site->explanation);
    json_object_set_new(object, "removable", json_boolean(site->stays_local));
    set_owned_text(object, "library",
                   site->is_in_library ? spell_or_null(site->origins.items->example->maker.method) : NULL);
    set_owned_text(object, "called", spell_or_null(site->called));
}

static json_t *retention_of(const RetentionPath *path)
{
    json_t *object = json_object();
    set_text(object, "root", path->root);
    set_amount(object, "count", "bytes", path->held);
    json_t *links = new_array_in(object, "links");
    VECTOR_EACH (link, &path->links) {
        json_t *item = new_object_in(links);
        set_text(item, "field", link->through);
        set_owned_text(item, "type", spell_type(link->type));
        json_object_set_new(item, "recursive", json_boolean(link->is_recursive));
    }
    return object;
}

static void add_type(json_t *types, const TypeSummary *type)
{
    json_t *object = new_object_in(types);
    set_type(object, type->type);
    set_amounts(object, &type->amounts);
    json_object_set_new(object, "kept_by", type->path ? retention_of(type->path) : json_null());
}

static json_t *index_of_call(const LineCall *call_or_null)
{
    return call_or_null ? json_integer(call_or_null->index) : json_null();
}

static void set_call_tree(json_t *document, const ProfileSummary *summary)
{
    json_t *frames = new_array_in(document, "frames"), *calls = new_array_in(document, "calls");
    json_t *paths = new_array_in(document, "paths");
    VECTOR_EACH (location, &summary->locations)
        set_location(new_object_in(frames), *location);
    VECTOR_EACH (call, &summary->calls)
        json_array_append_new(
            calls, json_pack("{so si}", "caller", index_of_call((*call)->parent), "frame", (*call)->location->index));
    VECTOR_EACH (path, &summary->paths) {
        json_t *object = json_pack("{so si}", "call", index_of_call((*path)->call), "site", (*path)->site->index);
        set_amounts(object, &(*path)->amounts);
        json_array_append_new(paths, object);
    }
}

static void add_copy(json_t *copies, const CopySummary *copy)
{
    json_t *object = new_object_in(copies);
    set_location(object, copy->location);
    set_source(object, copy->location);
    set_owned_text(object, "type", spell_type(copy->example->type));
    set_text(object, "reason", copy_reason_name(copy->example->reason));
    set_amount(object, "count", "bytes", copy->copied);
    Explanation explanation = explain_copy(copy->example);
    set_explanation(object, &explanation);
    explanation_free(&explanation);
}

static void add_budget(json_t *budgets, const BudgetSummary *judged)
{
    static const char *const verdicts[] = {[BUDGET_KEPT] = "kept",
                                           [BUDGET_BROKEN] = "broken",
                                           [BUDGET_UNMATCHED] = "unmatched",
                                           [BUDGET_NEVER_RAN] = "never-ran"};
    json_t *object = new_object_in(budgets);
    set_text(object, "method", judged->budget->method);
    set_text(object, "unit", judged->budget->unit == BUDGET_BOXES ? "boxes" : "bytes");
    set_number(object, "limit", judged->budget->limit);
    set_number(object, "used", judged->used);
    set_text(object, "verdict", verdicts[judged->verdict]);
    json_t *shares = new_array_in(object, "shares");
    VECTOR_EACH (share, &judged->shares)
        json_array_append_new(shares,
                              json_pack("{si sI}", "site", share->site->index, "used", (json_int_t)share->used));
}

static uint64_t microseconds(uint64_t nanoseconds)
{
    return nanoseconds / 1000;
}

static void add_sample(json_t *timeline, const HeapSample *sample)
{
    json_t *object = new_object_in(timeline);
    set_number(object, "microseconds", microseconds(sample->nanoseconds));
    set_number(object, "allocated", sample->allocated);
    set_number(object, "before", sample->before);
    set_number(object, "after", sample->after);
    json_object_set_new(object, "alive", sample->alive < 0 ? json_null() : json_integer(sample->alive));
    set_number(object, "collections", sample->collections);
    json_object_set_new(object, "generation", sample->generation < 0 ? json_null() : json_integer(sample->generation));
    set_number(object, "pause_microseconds", microseconds(sample->pause_nanoseconds));
}

static json_t *totals_of(const ProfileSummary *summary)
{
    Amounts all = {0};
    Amount boxes = {0};
    VECTOR_EACH (type, &summary->types) {
        amounts_add(&all, &(*type)->amounts);
        if (allocation_kind_of((*type)->type) == ALLOCATION_BOX)
            amount_add(&boxes, (*type)->amounts.made);
    }
    json_t *total = json_object();
    set_amounts(total, &all);
    set_amount(total, "boxes", "box_bytes", boxes);
    set_number(total, "collector_bytes", summary->collector_bytes);
    set_number(total, "collections", summary->collector.counts[0]);
    set_number(total, "full_collections", summary->collector.counts[GC_OLDEST_GENERATION]);
    set_number(total, "pause_microseconds", microseconds(summary->collector.pause_nanoseconds));
    set_number(total, "peak_microseconds", microseconds(summary->heap->peak_nanoseconds));
    set_number(total, "microseconds",
               microseconds(summary->heap->samples.items[summary->heap->samples.count - 1].nanoseconds));
    return total;
}

/* Notes */

static void add_note(json_t *notes, char *text)
{
    json_t *note = json_from_text(text), *other;
    size_t index;
    bool is_new = true;
    json_array_foreach (notes, index, other)
        is_new &= !json_equal(note, other);
    if (is_new)
        json_array_append(notes, note);
    json_decref(note);
    free(text);
}

static void add_assembly(json_t *assemblies, json_t *notes, Assembly *assembly)
{
    bool is_debug = assembly_is_debug(assembly), has_pdb = assembly_pdb(assembly);
    json_array_append_new(
        assemblies, json_pack("{so sb sb}", "name", json_from_text(assembly->name), "debug", is_debug, "pdb", has_pdb));
    if (is_debug)
        add_note(notes, text_printf("%s is a Debug build, which allocates differently. Profile a Release build.",
                                    assembly->name));
    if (!has_pdb)
        add_note(notes, text_printf("%s has no PDB, so its sites are methods and not lines.", assembly->name));
}

static void set_notes(json_t *document, const ProfileSummary *summary, const ProfiledRun *run)
{
    json_t *notes = new_array_in(document, "notes"), *assemblies = new_array_in(document, "assemblies");
    if (run->ending == ENDING_SIGNAL)
        add_note(notes, text_printf("SIG%s ended the program, so this is part of a run.", sigabbrev_np(run->status)));
    if (run->ending == ENDING_UNHANDLED)
        add_note(notes, text_printf("The program ended with an unhandled exception, FailFast or a stack overflow."));
    for (Assembly *assembly = assembly_next(NULL); assembly; assembly = assembly_next(assembly))
        if (assembly_is_users(assembly))
            add_assembly(assemblies, notes, assembly);
    VECTOR_EACH (site, &summary->sites) {
        const SourceText *source = (*site)->location ? source_of((*site)->location) : NULL;
        if (source && source->has_changed)
            add_note(notes, text_printf("%s has changed since it was compiled, so its lines are not shown.",
                                        (*site)->location->file));
    }
    if (summary->heap->untraced_collections)
        add_note(
            notes,
            text_printf("So much survived that some collections did not trace: counts of survivors are lower bounds."));
    if (summary->has_elided_calls)
        add_note(
            notes,
            text_printf(
                "Past %d paths of calls, only the last line of a new one was kept. Lines and budgets are still exact.",
                CALL_TREE_MOST_NODES));
}

json_t *profile_document(const ProfileSummary *summary, const ProfiledRun *run)
{
    json_t *document = json_pack("{si ss so ss si so}", "format", PROFILE_FORMAT, "command", "profile", "program",
                                 json_from_text(run->program), "ending", ending_name(run->ending), "status",
                                 run->status, "total", totals_of(summary));
    set_notes(document, summary, run);
    json_t *sites = new_array_in(document, "sites"), *types = new_array_in(document, "types");
    VECTOR_EACH (site, &summary->sites)
        add_site(sites, *site);
    VECTOR_EACH (type, &summary->types)
        add_type(types, *type);
    json_t *copies = run->has_copies ? new_array_in(document, "copies") : NULL;
    VECTOR_EACH (copy, &summary->copies)
        add_copy(copies, *copy);
    json_t *budgets = new_array_in(document, "budgets");
    VECTOR_EACH (budget, &summary->budgets)
        add_budget(budgets, budget);
    set_call_tree(document, summary);
    json_t *timeline = new_array_in(document, "timeline");
    VECTOR_EACH (sample, &summary->heap->samples)
        add_sample(timeline, sample);
    return document;
}

json_t *profile_sources(const ProfileSummary *summary)
{
    json_t *sources = json_object();
    VECTOR_EACH (location, &summary->locations) {
        const SourceText *source = source_of(*location);
        json_t *file = json_from_text((*location)->file);
        if (source && !source->has_changed && !json_object_get(sources, json_string_value(file))) {
            json_t *lines = new_array_in(sources, json_string_value(file));
            for (uint32_t index = 0; index < source->line_count; index++)
                json_array_append_new(lines, json_from_text(source->lines[index]));
        }
        json_decref(file);
    }
    return sources;
}
