/* Layouts as tables for a terminal. */
#include "inspect/names/spelling.h"
#include "report/layout/report.h"
#include "report/screen.h"
#include "report/words.h"

#include <unistr.h>
#include <uniwidth.h>

enum { INDENT = 2, WIDEST_NAME = 40 };

typedef struct {
    int64_t offset;
    uint32_t size;
    char *name, *type, *remark; /* The name is indented. */
    Colour colour;
} Row;

typedef VECTOR(Row) Rows;

static char *remark_on(const LayoutPart *part)
{
    const char *overlap = !part->overlaps ? "" : part->is_inherited ? ", overlaps" : "overlaps";
    return part->is_inherited ? spell_sentence("from %T%s", part->field->owner, overlap) : text_printf("%s", overlap);
}

/* Of an inline array of structs, the first element is shown. */
static void add_rows(Rows *rows, const TypeLayout *layout, uint32_t base, int depth)
{
    VECTOR_EACH (part, &layout->parts) {
        char *label = part_label(part);
        VECTOR_PUSH(rows, (Row){base + part->offset, part->size,
                                text_printf(part->name ? "%*s%s" : "%*s(%s)", INDENT * depth, "", label),
                                part_type_label(part), remark_on(part), part->name ? COLOUR_NONE : COLOUR_YELLOW});
        free(label);
        if (part->nested && rows->count < MOST_NESTED_PARTS)
            add_rows(rows, part->nested, base + part->offset, depth + 1);
    }
}

static void add_header_rows(Rows *rows)
{
    static const char *const words[][2] = {{"(header)", "lock and hash code"},
                                           {"(type pointer)", "where references point"}};
    for (int word = 0; word < 2; word++)
        VECTOR_PUSH(rows, (Row){8 * word - OBJECT_OVERHEAD_SIZE, 8, text_printf("%s", words[word][0]),
                                text_printf("%s", ""), text_printf("%s", words[word][1]), COLOUR_DIM});
}

static int columns_of(const char *content)
{
    Text printable = {0};
    text_append_printable(&printable, content);
    int columns = printable.bytes ? u8_strwidth((const uint8_t *)printable.bytes, "UTF-8") : 0;
    free(printable.bytes);
    return columns;
}

static int wider(int width, const char *content)
{
    int columns = columns_of(content);
    return columns > width && columns <= WIDEST_NAME ? columns : width;
}

static void append_cell(Text *text, const Output *output, const char *content, Colour colour, int width)
{
    output_paint(output, text, *content ? colour : COLOUR_NONE, content);
    text_format(text, "%*s", INDENT + (width > columns_of(content) ? width - columns_of(content) : 0), "");
}

static void end_line(Text *text)
{
    while (text->length && text->bytes[text->length - 1] == ' ')
        text->bytes[--text->length] = '\0';
    text_append(text, "\n");
}

/* `header` is how far the first line's start lies before offset 0. */
static void append_rows(Text *text, const Output *output, const Rows *rows, int header)
{
    int name_width = columns_of("Field"), type_width = columns_of("Type");
    VECTOR_EACH (row, rows) {
        name_width = wider(name_width, row->name);
        type_width = wider(type_width, row->type);
    }
    text_format(text, "  Offset    Size  %-*s  Type\n", name_width, "Field");
    int64_t line = 0;
    VECTOR_EACH (row, rows) {
        int64_t first = (row->offset + header) / CACHE_LINE_SIZE,
                last = (row->offset + header + row->size - 1) / CACHE_LINE_SIZE;
        if (first > line) {
            char *mark = text_printf("  ------ cache line %u, from offset %d ------", (unsigned)first + 1,
                                     (int)first * CACHE_LINE_SIZE - header);
            output_paint(output, text, COLOUR_DIM, mark);
            text_append(text, "\n");
            free(mark);
            line = first;
        }
        text_format(text, "  %6d  %6u  ", (int)row->offset, row->size);
        append_cell(text, output, row->name, row->colour, name_width);
        append_cell(text, output, row->type, COLOUR_NONE, type_width);
        if (*row->remark)
            append_cell(text, output, row->remark, COLOUR_DIM, 0);
        if (last > first && *row->type && row->size <= CACHE_LINE_SIZE)
            append_cell(text, output, "crosses a cache line", COLOUR_DIM, 0);
        end_line(text);
    }
}

static void append_notes(Text *text, const Output *output, const TypeLayout *layout)
{
    Screen screen = screen_of(output);
    Texts notes = layout_notes(layout);
    VECTOR_EACH (note, &notes) {
        screen_put(&screen, COLOUR_NONE, "  ");
        screen_wrap(&screen, COLOUR_NONE, "%s", *note);
    }
    text_append(text, screen.text.bytes);
    free(screen.text.bytes);
    texts_free(&notes);
}

static void append_title(Text *text, const Output *output, const TypeLayout *layout)
{
    char *name = spell_sentence("%s %T", layout_kind_name(layout), layout->type);
    output_paint(output, text, COLOUR_BOLD, name);
    free(name);
    if (!layout->size) {
        text_append(text, "\n");
        return;
    }
    text_format(text, ": %u byte%s%s, ", layout->size, plural(layout->size, "s"),
                layout->element_size          ? " when empty"
                : layout->type->is_value_type ? ""
                                              : " on the heap");
    text_format(text, layout->padding ? "%u of padding" : "no padding", layout->padding);
    if (layout->nested_padding)
        text_format(text, ", %u more inside nested structs", layout->nested_padding);
    text_format(text, layout->type->is_value_type ? ", aligned to %u\n" : "\n", layout->type->alignment);
}

static void append_table(Text *text, const Output *output, const TypeLayout *layout)
{
    Rows rows = {0};
    bool has_header = layout->size && !layout->type->is_value_type;
    if (has_header)
        add_header_rows(&rows);
    add_rows(&rows, layout, 0, 0);
    append_title(text, output, layout);
    text_append(text, "\n");
    if (rows.count) {
        append_rows(text, output, &rows, has_header ? OBJECT_OVERHEAD_SIZE : 0);
        text_append(text, "\n");
    }
    VECTOR_EACH (row, &rows) {
        free(row->name);
        free(row->type);
        free(row->remark);
    }
    VECTOR_FREE(&rows);
    append_notes(text, output, layout);
}

static void append_ranking(Text *text, const Output *output, const LayoutSet *set)
{
    uint32_t padded = 0, improvable = 0, ranked = 0;
    VECTOR_EACH (item, &set->listed) {
        const TypeLayout *layout = *item;
        if (!layout_is_worth_ranking(layout))
            continue;
        if (!ranked++)
            text_append(text, "  Wasted    Size  Reordered  Type\n");
        padded += layout_waste(layout) != 0;
        improvable += layout->better_order.count != 0;
        char *better = text_printf(layout->better_order.count ? "%9u" : "         ", layout->better_size);
        char *name = spell_sentence("  %s %T", layout_kind_name(layout), layout->type);
        text_format(text, "  %6u  %6u  ", layout_waste(layout), layout->size);
        output_paint(output, text, COLOUR_GREEN, better);
        text_append_printable(text, name);
        text_append(text, "\n");
        free(better);
        free(name);
    }
    text_format(text, "%s%u type%s with fields of %s own: %u with padding, %u that another order would make smaller.\n",
                ranked ? "\n" : "", ranked, plural(ranked, "s"), ranked == 1 ? "its" : "their", padded, improvable);
    text_append(text, "Name a type to see its bytes; a generic one needs its arguments, as in 'List<int>'.\n");
}

Text layouts_as_text(const LayoutSet *set, bool is_survey, const Output *output)
{
    Text text = {0};
    if (is_survey) {
        append_ranking(&text, output, set);
        return text;
    }
    VECTOR_EACH (layout, &set->listed) {
        text_append(&text, text.length ? "\n" : "");
        append_table(&text, output, *layout);
    }
    return text;
}
