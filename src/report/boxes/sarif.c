/* The findings of `vitro boxes` in OASIS SARIF 2.1.0, whose sections are cited. */
#include "inspect/names/spelling.h"
#include "report/boxes/report.h"
#include "report/words.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char source_root[] = "SRCROOT";

/* 3.10. A path from a Windows build has a drive and backslashes. */
static json_t *uri_of(const char *path, const char *ending)
{
    Text uri = {0};
    bool has_drive = isalpha((unsigned char)path[0]) && path[1] == ':' && path[2] && strchr("/\\", path[2]);
    text_append(&uri, has_drive ? "file:///" : *path == '/' ? "file://" : "");
    for (const char *next = path; *next; next++) {
        bool is_plain = isalnum((unsigned char)*next) || strchr("-._~/", *next) || (has_drive && next == path + 1);
        text_format(&uri, is_plain ? "%c" : has_drive && *next == '\\' ? "/" : "%%%02X", (unsigned char)*next);
    }
    text_append(&uri, ending);
    return json_from_owned(text_take(&uri));
}

/* Code hosts want paths from the root of the checkout, which is where CI runs (3.4.4). */
static json_t *artifact_of(const char *path)
{
    json_t *uri = uri_of(path_as_shown(path), "");
    bool is_absolute = !strncmp(json_string_value(uri), "file:", strlen("file:"));
    return json_pack("{so ss*}", "uri", uri, "uriBaseId", is_absolute ? NULL : source_root);
}

static json_t *location_of(const BoxSite *site, const BoxesView *view)
{
    const SourcePosition *position = &site->position;
    json_t *region =
        position->file && position->line && position->column
            ? json_pack("{sI sI}", "startLine", (json_int_t)position->line, "startColumn", (json_int_t)position->column)
            : NULL;
    return json_pack("{s{so so*} s[{so ss}]}", "physicalLocation", "artifactLocation",
                     artifact_of(position->file ? position->file : view->program), "region", region, "logicalLocations",
                     "fullyQualifiedName", json_from_owned(spell_method(site->place.method)), "kind", "function");
}

/* Braces mark placeholders (3.11.5), and square brackets links (3.11.6). */
static json_t *message_of(const Explanation *explanation)
{
    char *plain = text_printf("%s %s", explanation->cause, explanation->fix);
    Text text = {0};
    for (const char *next = plain; *next; next++) {
        text_append_bytes(&text, next, 1);
        if (*next == '{' || *next == '}')
            text_append_bytes(&text, next, 1);
        else if (*next == ']' && next[1] == '(')
            text_append(&text, " ");
    }
    free(plain);
    return json_pack("{so}", "text", json_from_owned(text_take(&text)));
}

static json_t *result_of(const BoxReport *report, const BoxSite *site, const BoxesView *view)
{
    json_t *properties = json_pack("{so ss sb sb sb}", "type", json_from_owned(spell_type(site->type)), "certainty",
                                   certainty_name(site->certainty), "inCallee", site->is_in_callee, "inLoop",
                                   site->is_in_loop, "onThrowPath", site->is_on_throw_path);
    if (report->is_measured)
        json_object_set_new(properties, "measured", json_integer((json_int_t)site->measured));
    return json_pack("{ss si ss so s[o] so}", "ruleId", rule_texts[site->diagnosis.rule].code, "ruleIndex",
                     site->diagnosis.rule, "level", site_is_hidden(site) ? "note" : "warning", "message",
                     message_of(&site->diagnosis.explanation), "locations", location_of(site, view), "properties",
                     properties);
}

static json_t *tool_of(const BoxesView *view)
{
    json_t *rules = json_array();
    for (const RuleText *rule = rule_texts; rule < rule_texts + RULE_COUNT; rule++)
        json_array_append_new(rules, json_pack("{ss ss s{ss}}", "id", rule->code, "name", rule->name,
                                               "shortDescription", "text", rule->summary));
    return json_pack("{s{ss ss so}}", "driver", "name", "vitro", "version", view->version, "rules", rules);
}

static json_t *invocation_of(const BoxReport *report)
{
    json_t *notifications = json_array();
    VECTOR_EACH (name, &report->gaps.missing)
        json_array_append_new(notifications,
                              json_pack("{ss s{so}}", "level", "warning", "message", "text",
                                        json_from_owned(text_printf("The assembly '%s' was not found.", *name))));
    return json_pack("{sb so}", "executionSuccessful", true, "toolExecutionNotifications", notifications);
}

json_t *boxes_as_sarif(const BoxReport *report, const BoxesView *view)
{
    json_t *results = json_array();
    VECTOR_EACH (site, &report->sites)
        if (site_is_shown(site, view))
            json_array_append_new(results, result_of(report, site, view));
    char *directory = realpath(".", NULL);
    json_t *bases =
        directory ? json_pack("{s{so}}", source_root, "uri", uri_of(directory, directory[1] ? "/" : "")) : NULL;
    free(directory);
    return json_pack("{ss ss s[{so s[o] so* ss so}]}", "$schema",
                     "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
                     "version", "2.1.0", "runs", "tool", tool_of(view), "invocations", invocation_of(report),
                     "originalUriBaseIds", bases, "columnKind", "utf16CodeUnits", "results", results);
}
