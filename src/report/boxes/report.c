#include "report/boxes/report.h"

#include "inspect/names/spelling.h"
#include "report/words.h"
#include "types/assembly.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const char *certainty_name(Certainty certainty)
{
    static const char *const names[] = {"always", "sometimes", "unoptimized"};
    return names[certainty];
}

typedef struct {
    uint32_t places, in_loops, in_callees, mistakes, removed, on_throw_paths;
} Totals;

static Totals totals_of(const BoxReport *report)
{
    Totals totals = {0};
    VECTOR_EACH (site, &report->sites) {
        if (site_is_mistake(site)) {
            totals.mistakes++;
        } else if (site_is_hidden(site)) {
            ++*(site->certainty == CERTAINTY_UNOPTIMIZED ? &totals.removed : &totals.on_throw_paths);
        } else {
            totals.places++;
            totals.in_loops += site->is_in_loop;
            totals.in_callees += site->is_in_callee;
        }
    }
    return totals;
}

/* Text */

static void append_owned(Text *text, char *content)
{
    text_append_printable(text, content);
    free(content);
}

/* Instantiations of one generic instruction make one warning. */
static bool is_same_warning(const BoxSite *one, const BoxSite *other)
{
    return one->place.method->token == other->place.method->token && one->place.offset == other->place.offset &&
           one->place.method != other->place.method && one->diagnosis.rule == other->diagnosis.rule &&
           one->measured == other->measured && site_is_hidden(one) == site_is_hidden(other);
}

static void append_notes(Text *text, const BoxReport *report, const BoxSite *site, size_t likes)
{
    enum { MOST_TYPES_NAMED = 3 };
    Text notes = {0};
    if (report->is_measured && !site_is_mistake(site))
        text_format(&notes, "; %" PRIu64 " measured", site->measured);
    text_append(&notes, site->is_in_loop ? "; in a loop" : "");
    text_append(&notes, site->runs_once && !site_is_mistake(site) ? "; in a class constructor" : "");
    text_append(&notes, site->is_on_throw_path ? "; on a throw path" : "");
    text_append(&notes, site->certainty == CERTAINTY_SOMETIMES && !site_is_mistake(site) ? "; sometimes" : "");
    if (site->boxes > 1)
        text_format(&notes, "; %u times in the %s", site->boxes, site->position.file ? "statement" : "method");
    for (size_t index = 1; index <= likes && index <= MOST_TYPES_NAMED; index++)
        append_owned(&notes, spell_sentence(index == 1 ? "; also %T" : ", %T", site[index].type));
    if (likes > MOST_TYPES_NAMED)
        text_format(&notes, " and %zu more", likes - MOST_TYPES_NAMED);
    if (notes.length)
        text_format(text, " [%s]", notes.bytes + strlen("; "));
    free(notes.bytes);
}

/* The form of the compiler's messages, on one line, which editors and build tools recognise. */
static void append_warning(Text *text, const BoxReport *report, const BoxesView *view, const Output *output,
                           const BoxSite *site, size_t likes)
{
    const SourcePosition *position = &site->position;
    char *origin = position->file
                       ? text_printf("%s(%u,%u)", path_as_shown(position->file), position->line, position->column)
                       : text_printf("%s", view->program);
    char *code = text_printf("warning %s", rule_texts[site->diagnosis.rule].code);
    output_paint(output, text, COLOUR_BOLD, origin);
    text_append(text, ": ");
    output_paint(output, text, site_is_mistake(site) ? COLOUR_RED : COLOUR_YELLOW, code);
    text_append(text, ": ");
    if (!position->file) {
        append_owned(text, spell_sentence("In %M", site->place.method));
        text_format(text, " at IL_%04x: ", site->place.offset);
    }
    text_append_printable(text, site->diagnosis.explanation.cause);
    text_append(text, " ");
    output_paint(output, text, COLOUR_GREEN, site->diagnosis.explanation.fix);
    append_notes(text, report, site, likes);
    text_append(text, "\n");
    free(origin);
    free(code);
}

static void append_summary(Text *text, const BoxReport *report, const BoxesView *view)
{
    Totals totals = totals_of(report);
    text_append(text, text->length ? "\n" : "");
    text_format(text, "%u boxing site%s in %u method%s of ", totals.places, plural(totals.places, "s"),
                report->method_count, plural(report->method_count, "s"));
    text_append_printable(text, report->assembly->name);
    if (totals.places)
        text_format(text, ": %u in loops, %u inside callees", totals.in_loops, totals.in_callees);
    text_append(text, ".");
    if (totals.mistakes)
        text_format(text, " %u likely bug%s.", totals.mistakes, plural(totals.mistakes, "s"));
    text_append(text, "\n");
    if (totals.removed || totals.on_throw_paths)
        text_format(text, "%s: %u that optimised .NET removes, %u on throw paths.%s\n",
                    view->shows_all ? "Also listed" : "Hidden", totals.removed, totals.on_throw_paths,
                    view->shows_all ? "" : " Use --all to list them.");
    if (report->sites.count && !assembly_pdb(report->assembly))
        text_append(text,
                    "There is no portable PDB in or beside the assembly, so places are given by method and offset.\n");
}

static bool write_text(const BoxReport *report, const BoxesView *view, const Output *output, Error *error)
{
    Text text = {0};
    const BoxSite *sites = report->sites.items;
    for (size_t index = 0, likes; index < report->sites.count; index += 1 + likes) {
        for (likes = 0;
             index + likes + 1 < report->sites.count && is_same_warning(&sites[index], &sites[index + likes + 1]);)
            likes++;
        if (site_is_shown(&sites[index], view))
            append_warning(&text, report, view, output, &sites[index], likes);
    }
    append_summary(&text, report, view);
    bool is_written = output_write(output, &text, error);
    free(text.bytes);
    return is_written;
}

/* JSON */

static json_t *site_as_json(const BoxReport *report, const BoxSite *site)
{
    const RuleText *rule = &rule_texts[site->diagnosis.rule];
    const SourcePosition *position = &site->position;
    /* clang-format off */
    json_t *object = json_pack("{so so so so si ss ss ss so so so ss sb sb sb si}",
        "file", json_from_text(position->file),
        "line", position->file ? json_integer(position->line) : json_null(),
        "column", position->file ? json_integer(position->column) : json_null(),
        "method", json_from_owned(spell_method(site->place.method)),
        "offset", (int)site->place.offset,
        "kind", site_is_mistake(site) ? rule->name : "box",
        "code", rule->code,
        "rule", rule->name,
        "type", json_from_owned(spell_type(site->type)),
        "cause", json_from_text(site->diagnosis.explanation.cause),
        "fix", json_from_text(site->diagnosis.explanation.fix),
        "certainty", certainty_name(site->certainty),
        "in_callee", site->is_in_callee,
        "in_loop", site->is_in_loop,
        "on_throw_path", site->is_on_throw_path,
        "boxes", site_is_mistake(site) ? 0 : (int)site->boxes);
    /* clang-format on */
    if (report->is_measured)
        json_object_set_new(object, "measured", json_integer((json_int_t)site->measured));
    return object;
}

static json_t *boxes_as_json(const BoxReport *report, const BoxesView *view)
{
    json_t *sites = json_array(), *missing = json_array();
    VECTOR_EACH (site, &report->sites)
        if (site_is_shown(site, view))
            json_array_append_new(sites, site_as_json(report, site));
    VECTOR_EACH (name, &report->gaps.missing)
        json_array_append_new(missing, json_from_text(*name));
    Totals totals = totals_of(report);
    json_t *summary =
        json_pack("{si si si si si si si}", "methods", report->method_count, "sites", totals.places, "mistakes",
                  totals.mistakes, "unoptimized", totals.removed, "on_throw_paths", totals.on_throw_paths,
                  "types_left_out", report->gaps.types, "methods_read_in_part", report->gaps.methods);
    return json_pack("{si so so so so}", "format", 1, "assembly", json_from_text(report->assembly->name), "sites",
                     sites, "summary", summary, "missing", missing);
}

bool report_boxes(const BoxReport *report, const BoxesView *view, const Output *output, Error *error)
{
    if (output->format == FORMAT_TEXT)
        return write_text(report, view, output, error);
    json_t *document = (output->format == FORMAT_SARIF ? boxes_as_sarif : boxes_as_json)(report, view);
    bool is_written = output_write_json(output, document, error);
    json_decref(document);
    return is_written;
}
