/* report/profile/text.c: the lines that allocate most, on one screen. */
#include "base/vector.h"
#include "report/profile/reports.h"
#include "report/profile/site_text.h"

#include <inttypes.h>
#include <string.h>
#include <sys/ioctl.h>

enum {
    USUAL_HEIGHT = 40,
    LOWEST = 24,
    MOST_LINES = 12,
    MOST_EXPLAINED = 5,
    MOST_COPIES = 5,
    MOST_KEPT = 3,
    SITES_OF_A_LINE = 3,
    MOST_OFFENDERS = 10,
    TRIFLING_LINE_PARTS = 2000, /* A line below this part of the whole is left out, unless --top asks for it. */
    TRIFLE_PARTS = 50,          /* A site below this part of its line is left out. */
};

/* The sites of one line of source, most bytes first. */
typedef struct {
    VECTOR(const json_t *) sites;
    int64_t bytes, count;
    size_t rank;
} Line;

typedef VECTOR(Line) Lines;

typedef struct {
    size_t lines, explained, copies, kept;
} Detail;

typedef struct {
    Screen screen;
    const json_t *document, *total;
    Detail detail;
    int bytes_width, count_width;
} Report;

static int order_lines(const void *first, const void *second)
{
    const Line *a = first, *b = second;
    return a->bytes != b->bytes ? (a->bytes > b->bytes ? -1 : 1) : a->rank < b->rank ? -1 : 1;
}

static Lines lines_of(const json_t *document)
{
    Lines lines = {0};
    json_t *indices = json_object();
    EACH_IN (site, document, "sites") {
        char *key = text_printf("%" PRId64 " %s", number_in(site, "line"),
                                text_in(site, number_in(site, "line") ? "file" : "method"));
        size_t index = json_object_get(indices, key) ? (size_t)number_in(indices, key) : lines.count;
        if (index >= lines.count) {
            json_object_set_new(indices, key, json_integer((json_int_t)index));
            VECTOR_PUSH(&lines, (Line){.rank = index});
        }
        Line *line = &lines.items[index];
        VECTOR_PUSH(&line->sites, site);
        line->bytes += number_in(site, "bytes");
        line->count += number_in(site, "count");
        free(key);
    }
    json_decref(indices);
    VECTOR_SORT(&lines, order_lines);
    return lines;
}

static void put_summary(Report *report)
{
    const json_t *total = report->total;
    int64_t count = number_in(total, "count"), boxes = number_in(total, "boxes"),
            collections = number_in(total, "collections");
    screen_wrap(&report->screen, COLOUR_BOLD, "%s allocated %s in %s object%s, with %s in %s box%s.",
                text_in(report->document, "program"), figure_size(number_in(total, "bytes")).text,
                figure_grouped(count).text, plural(count, "s"), figure_size(number_in(total, "box_bytes")).text,
                figure_grouped(boxes).text, plural(boxes, "es"));
    screen_wrap(&report->screen, COLOUR_NONE, "%s was alive at the peak. %s collection%s left %s of survivors.",
                figure_size(number_in(total, "alive_bytes")).text, figure_grouped(collections).text,
                plural(collections, "s"), figure_size(number_in(total, "survived_bytes")).text);
    EACH_IN (note, report->document, "notes")
        if (json_is_string(note))
            screen_wrap(&report->screen, COLOUR_YELLOW, "%s", json_string_value(note));
}

static void put_heading(Report *report, const char *counted, const char *title)
{
    screen_end_line(&report->screen);
    screen_put(&report->screen, COLOUR_DIM, "%*s       %*s  %s", report->bytes_width, "bytes", report->count_width,
               counted, title);
    screen_end_line(&report->screen);
}

static void put_figures(Report *report, int64_t bytes, int64_t whole, int64_t count)
{
    screen_put(&report->screen, COLOUR_BOLD, "%*s", report->bytes_width, figure_grouped(bytes).text);
    screen_put(&report->screen, COLOUR_NONE, " %3.0f%%  %*s  ", whole ? 100 * (double)bytes / (double)whole : 0,
               report->count_width, figure_grouped(count).text);
}

static void indent(Report *report)
{
    screen_put(&report->screen, COLOUR_NONE, "%*s",
               report->bytes_width + (int)strlen(" 100%  ") + report->count_width + 4, "");
}

static void put_explanation(Report *report, const json_t *site)
{
    indent(report);
    screen_wrap(&report->screen, COLOUR_NONE, "%s%s", text_in(site, "cause"),
                json_is_true(json_object_get(site, "removable"))
                    ? " It does not escape, so .NET's optimiser may remove it."
                    : "");
    indent(report);
    screen_wrap(&report->screen, COLOUR_GREEN, "Fix: %s", text_in(site, "fix"));
}

static void put_types(Report *report, const Line *line)
{
    size_t shown = 0;
    indent(report);
    VECTOR_EACH (site, &line->sites) {
        if (shown && (shown == SITES_OF_A_LINE || number_in(*site, "bytes") < line->bytes / TRIFLE_PARTS))
            break;
        char *description = describe_site(*site);
        screen_put(&report->screen, strcmp(text_in(*site, "kind"), "box") ? COLOUR_DIM : COLOUR_YELLOW, "%s%s × %s%s",
                   shown++ ? ", " : "", figure_grouped(number_in(*site, "count")).text, description,
                   json_is_true(json_object_get(*site, "removable")) ? " (removable)" : "");
        free(description);
    }
    if (shown < line->sites.count)
        screen_put(&report->screen, COLOUR_DIM, ", and %zu more", line->sites.count - shown);
    screen_end_line(&report->screen);
}

static void put_lines(Report *report, const Lines *lines)
{
    put_heading(report, "objects", "line");
    int64_t whole = number_in(report->total, "bytes"), rest = whole;
    size_t shown = 0;
    for (; shown < lines->count && shown < report->detail.lines; shown++) {
        const Line *line = &lines->items[shown];
        put_figures(report, line->bytes, whole, line->count);
        screen_put_place(&report->screen, line->sites.items[0]);
        screen_end_line(&report->screen);
        put_types(report, line);
        if (shown < report->detail.explained && *text_in(line->sites.items[0], "method"))
            put_explanation(report, line->sites.items[0]);
        rest -= line->bytes;
    }
    if (shown < lines->count) {
        screen_put(&report->screen, COLOUR_DIM, "%*s in %zu more line%s: see --top N, or -o profile.html",
                   report->bytes_width, figure_grouped(rest).text, lines->count - shown,
                   plural((int64_t)(lines->count - shown), "s"));
        screen_end_line(&report->screen);
    }
}

static void put_copies(Report *report)
{
    int64_t whole = 0;
    EACH_IN (copy, report->document, "copies")
        whole += number_in(copy, "bytes");
    put_heading(report, "copies", whole ? "line" : "no struct was copied");
    EACH_IN (copy, report->document, "copies") {
        if (copy_index == report->detail.copies)
            break;
        put_figures(report, number_in(copy, "bytes"), whole, number_in(copy, "count"));
        screen_put_place(&report->screen, copy);
        screen_end_line(&report->screen);
        indent(report);
        screen_put(&report->screen, strcmp(text_in(copy, "reason"), "defensive") ? COLOUR_DIM : COLOUR_YELLOW,
                   "%s copy of %s", text_in(copy, "reason"), text_in(copy, "type"));
        screen_end_line(&report->screen);
        if (copy_index < report->detail.explained)
            put_explanation(report, copy);
    }
}

static void put_retention(Report *report, const json_t *type)
{
    const json_t *path = json_object_get(type, "kept_by");
    put_figures(report, number_in(type, "alive_bytes"), number_in(report->total, "alive_bytes"),
                number_in(type, "alive"));
    Text chain = {0};
    text_format(&chain, "%s, kept by %s", text_in(type, "type"), text_in(path, "root"));
    EACH_IN (link, path, "links") {
        const char *field = text_in(link, "field");
        text_format(&chain, "%s%s → %s%s", *field && *field != '[' ? "." : "", *field == '[' ? "" : field,
                    text_in(link, "type"), json_is_true(json_object_get(link, "recursive")) ? "…" : "");
    }
    screen_wrap(&report->screen, COLOUR_NONE, "%s", chain.bytes);
    free(chain.bytes);
}

static int order_by_alive(const void *first, const void *second)
{
    const json_t *a = *(const json_t *const *)first, *b = *(const json_t *const *)second;
    int64_t more = number_in(b, "alive_bytes") - number_in(a, "alive_bytes");
    return more ? (more > 0 ? 1 : -1) : strcmp(text_in(a, "type"), text_in(b, "type"));
}

static void put_peak(Report *report)
{
    VECTOR(const json_t *) types = {0};
    EACH_IN (type, report->document, "types")
        if (json_is_object(json_object_get(type, "kept_by")))
            VECTOR_PUSH(&types, type);
    VECTOR_SORT(&types, order_by_alive);
    if (types.count && report->detail.kept)
        put_heading(report, "objects", "alive at the peak");
    for (size_t index = 0; index < types.count && index < report->detail.kept; index++)
        put_retention(report, types.items[index]);
    VECTOR_FREE(&types);
}

static int width_of(const Report *report, const char *key, const char *heading)
{
    size_t width = strlen(figure_grouped(number_in(report->total, key)).text);
    EACH_IN (copy, report->document, "copies") {
        size_t own = strlen(figure_grouped(number_in(copy, key)).text);
        width = own > width ? own : width;
    }
    return (int)(width > strlen(heading) ? width : strlen(heading));
}

static Screen lay_out(const json_t *document, const Output *output, const Lines *lines, Detail detail)
{
    Report report = {screen_of(output), document, json_object_get(document, "total"), detail, 0, 0};
    report.bytes_width = width_of(&report, "bytes", "bytes");
    report.count_width = width_of(&report, "count", "objects");
    put_summary(&report);
    put_lines(&report, lines);
    if (json_object_get(document, "copies"))
        put_copies(&report);
    put_peak(&report);
    return report.screen;
}

/* Gives up a little of whatever has most left, but keeps one of each. */
static bool reduce(Detail *detail)
{
    size_t *parts[] = {&detail->lines, &detail->explained, &detail->copies, &detail->kept}, *largest = NULL;
    const size_t weights[] = {2, 4, 3, 3};
    size_t most = 0;
    for (size_t index = 0; index < sizeof(weights) / sizeof(*weights); index++) {
        if (*parts[index] > 1 && *parts[index] * weights[index] > most) {
            largest = parts[index];
            most = *largest * weights[index];
        }
    }
    if (largest)
        --*largest;
    return largest;
}

static int screen_height(const Output *output)
{
    struct winsize size;
    if (ioctl(output->descriptor, TIOCGWINSZ, &size) != 0 || !size.ws_row)
        return USUAL_HEIGHT;
    return (size.ws_row < LOWEST ? LOWEST : size.ws_row) - 1;
}

Text profile_text(const json_t *document, const Output *output, uint32_t top)
{
    Lines lines = lines_of(document);
    Detail detail = top ? (Detail){top, top, top, top} : (Detail){MOST_LINES, MOST_EXPLAINED, MOST_COPIES, MOST_KEPT};
    int64_t trifle = number_in(json_object_get(document, "total"), "bytes") / TRIFLING_LINE_PARTS;
    while (!top && detail.lines > 1 && (detail.lines > lines.count || lines.items[detail.lines - 1].bytes < trifle))
        detail.lines--;
    Screen screen = lay_out(document, output, &lines, detail);
    while (!top && screen.rows > screen_height(output) && reduce(&detail)) {
        free(screen.text.bytes);
        screen = lay_out(document, output, &lines, detail);
    }
    VECTOR_EACH (line, &lines)
        VECTOR_FREE(&line->sites);
    VECTOR_FREE(&lines);
    return screen.text;
}

/* Budgets */

static void put_broken_budget(Screen *screen, const json_t *budget, const json_t *sites)
{
    Figure used = figure_grouped(number_in(budget, "used"));
    screen_wrap(screen, COLOUR_RED, "vitro: %s is over its budget of %s: it allocated %s, and may allocate %s",
                text_in(budget, "method"), text_in(budget, "unit"), used.text,
                figure_grouped(number_in(budget, "limit")).text);
    EACH_IN (share, budget, "shares") {
        if (share_index == MOST_OFFENDERS) {
            screen_put(screen, COLOUR_DIM, "  and %zu more sites", json_array_size(share_all) - MOST_OFFENDERS);
            screen_end_line(screen);
            break;
        }
        const json_t *site = json_array_get(sites, (size_t)number_in(share, "site"));
        char *description = describe_site(site);
        screen_put(screen, COLOUR_BOLD, "  %*s  ", (int)strlen(used.text),
                   figure_grouped(number_in(share, "used")).text);
        screen_put_place(screen, site);
        screen_end_line(screen);
        screen_put(screen, COLOUR_DIM, "  %*s    %s", (int)strlen(used.text), "", description);
        screen_end_line(screen);
        free(description);
    }
}

Text profile_broken_budgets(const json_t *document, const Output *output)
{
    Screen screen = screen_of(output);
    EACH_IN (budget, document, "budgets")
        if (strcmp(text_in(budget, "verdict"), "broken") == 0)
            put_broken_budget(&screen, budget, json_object_get(document, "sites"));
    return screen.text;
}
