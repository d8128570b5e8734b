/* A moment as boxes of text: one for each frame, type with statics, and object. */
#include "inspect/names/spelling.h"
#include "inspect/recording/moment.h"
#include "inspect/source_text.h"
#include "report/show/leaf_text.h"
#include "report/show/moment.h"
#include "report/words.h"

#include <string.h>
#include <unistr.h>
#include <uniwidth.h>

enum { MOST_OBJECTS = 60, MOST_FRAMES = 20, MOST_ELEMENTS = 20, MOST_CHARACTERS = 60, INDENT = 2 };
enum { NAME_COLUMN, TYPE_COLUMN, VALUE_COLUMN, COLUMN_TOTAL };

typedef struct {
    Text cells[COLUMN_TOTAL]; /* Printable. */
    Colour colour;            /* Of the value. */
} Row;

typedef VECTOR(Row) Rows;

typedef struct {
    const Output *output;
    Text *text;
    Rows rows; /* Of the box being made. */
} Picture;

static int width_of(const Text *text)
{
    return text->length ? u8_strwidth((const uint8_t *)text->bytes, "UTF-8") : 0;
}

static void repeat(Text *text, const char *piece, int count)
{
    while (count-- > 0)
        text_append(text, piece);
}

/* Stale after the next. */
static Row *add_row(Picture *picture, int depth, const char *name, const char *type)
{
    Row row = {.colour = COLOUR_BOLD};
    repeat(&row.cells[NAME_COLUMN], " ", depth * INDENT);
    text_append_printable(&row.cells[NAME_COLUMN], name);
    text_append_printable(&row.cells[TYPE_COLUMN], type);
    VECTOR_PUSH(&picture->rows, row);
    return &picture->rows.items[picture->rows.count - 1];
}

static void set_value(Row *row, Colour colour, const char *value)
{
    row->colour = colour;
    text_append_printable(&row->cells[VALUE_COLUMN], value);
}

static void append_quoted(Text *text, const Thing *string)
{
    Text whole = {0};
    leaf_text_append(&whole, string->shape->members.items[0].shape, string->values[0]);
    const char *next = whole.bytes, *end = next + whole.length;
    text_append(text, "\"");
    for (int count = 0, size; next < end && count < MOST_CHARACTERS; count++, next += size) {
        static const char special[] = "\n\r\t\"\\", letters[] = "nrt\"\\0";
        const char *found = strchr(special, *next);
        size = found ? 1 : u8_mblen((const uint8_t *)next, (size_t)(end - next));
        if (found)
            text_format(text, "\\%c", letters[found - special]);
        else
            text_append_bytes(text, next, (size_t)size);
    }
    text_append(text, next < end ? "\"…" : "\"");
    free(whole.bytes);
}

static void set_leaf(Row *row, const Shape *shape, uint64_t bits)
{
    Text value = {0};
    bool is_link = shape->kind == SHAPE_REFERENCE || shape->kind == SHAPE_POINTER;
    if (is_link && !bits) {
        text_append(&value, "null");
    } else if (shape->kind == SHAPE_REFERENCE) {
        text_format(&value, "──▶ #%u", thing_at((uint32_t)bits)->number);
    } else if (shape->kind == SHAPE_POINTER && target_unpack(bits).id) {
        text_append(&value, "╌╌▶ ");
        target_append_name(&value, target_unpack(bits), shape);
    } else {
        leaf_text_append(&value, shape, bits);
    }
    set_value(row, is_link && bits ? COLOUR_CYAN : COLOUR_BOLD, value.bytes);
    free(value.bytes);
}

static void add_fields(Picture *picture, int depth, const Shape *shape, const Thing *thing, uint32_t first);

static void add_value(Picture *picture, int depth, const char *name, const Shape *shape, const Thing *thing,
                      uint32_t first)
{
    Row *row = add_row(picture, depth, name, shape->name);
    if (hoisted_is_unassigned(thing, first, shape))
        set_value(row, COLOUR_DIM, "unassigned");
    else if (shape_is_leaf(shape))
        set_leaf(row, shape, thing->values[first]);
    else
        add_fields(picture, depth + 1, shape, thing, first);
}

static void add_fields(Picture *picture, int depth, const Shape *shape, const Thing *thing, uint32_t first)
{
    VECTOR_EACH (member, &shape->members)
        if (!member->is_hidden)
            add_value(picture, depth, member->name, member->shape, thing, first + member->first_leaf);
}

static void add_elements(Picture *picture, const Thing *array)
{
    const Shape *shape = array->shape;
    uint32_t shown = array_recorded_length(array) < MOST_ELEMENTS ? array_recorded_length(array) : MOST_ELEMENTS;
    Text name = {0};
    for (uint32_t index = 0; index < shown; index++, name.length = 0) {
        array_append_index(&name, array, index);
        add_value(picture, 0, name.bytes, shape->members.items[0].shape, array, index * (uint32_t)shape->leaves.count);
    }
    if (shown < array->length) {
        text_format(&name, "… %u more", array->length - shown);
        add_row(picture, 0, name.bytes, "");
    }
    free(name.bytes);
}

static void draw_row(Picture *picture, Row *row, const int *widths, int inner)
{
    Text *text = picture->text;
    text_append(text, "│ ");
    for (int column = 0; column < COLUMN_TOTAL; column++) {
        Text *cell = &row->cells[column];
        int room = column == VALUE_COLUMN ? inner : widths[column] + (widths[column] ? INDENT : 0);
        if (column == NAME_COLUMN && cell->length)
            text_append(text, cell->bytes);
        else if (cell->length)
            output_paint(picture->output, text, column == TYPE_COLUMN ? COLOUR_DIM : row->colour, cell->bytes);
        repeat(text, " ", room - width_of(cell));
        inner -= room;
        free(cell->bytes);
    }
    text_append(text, " │\n");
}

/* Takes the title and the rows. */
static void draw_box(Picture *picture, Colour colour, char *raw_title)
{
    Text *text = picture->text, title = {0};
    text_append_printable(&title, raw_title);
    int widths[COLUMN_TOTAL] = {0}, inner = 0;
    for (int column = 0; column < COLUMN_TOTAL; column++) {
        VECTOR_EACH (row, &picture->rows)
            widths[column] =
                width_of(&row->cells[column]) > widths[column] ? width_of(&row->cells[column]) : widths[column];
        inner += widths[column] + (column < VALUE_COLUMN && widths[column] ? INDENT : 0);
    }
    inner = inner > width_of(&title) ? inner : width_of(&title);
    text_append(text, "┌ ");
    output_paint(picture->output, text, colour, title.bytes);
    text_append(text, " ");
    repeat(text, "─", inner - width_of(&title));
    text_append(text, "┐\n");
    VECTOR_EACH (row, &picture->rows)
        draw_row(picture, row, widths, inner);
    text_append(text, "└");
    repeat(text, "─", inner + 2);
    text_append(text, "┘\n");
    picture->rows.count = 0;
    free(title.bytes);
    free(raw_title);
}

static void draw_frame(Picture *picture, const Thing *frame)
{
    VECTOR_EACH (member, &frame->shape->members) {
        VariableState state = variable_state(frame, (size_t)(member - frame->shape->members.items));
        if (state == VARIABLE_ASSIGNED)
            add_value(picture, 0, member->name, member->shape, frame, member->first_leaf);
        else if (state == VARIABLE_UNASSIGNED)
            set_value(add_row(picture, 0, member->name, member->shape->name), COLOUR_DIM, "unassigned");
    }
    SourcePosition position = {.file = ""};
    frame_position(frame, &position);
    draw_box(picture, COLOUR_BLUE,
             text_printf("%s, %s:%u", frame->shape->name, file_name(position.file), position.line));
    if (!frame->callers)
        return;
    char *name = spell_method(frame->callers->methods[0]);
    text_format(picture->text, "  called through %u folded frame%s, from ", frame->callers->count,
                plural(frame->callers->count, "s"));
    text_append_printable(picture->text, name);
    text_append(picture->text, "\n");
    free(name);
}

static void draw_stacks(Picture *picture, const Ids *frames)
{
    for (size_t first = 0, end = 0; first < frames->count; first = end) {
        uint32_t thread = thing_at(frames->items[first])->thread;
        text_format(picture->text, "\nStack of thread %u, innermost frame first\n", thread);
        for (; end < frames->count && thing_at(frames->items[end])->thread == thread; end++)
            if (end - first < MOST_FRAMES)
                draw_frame(picture, thing_at(frames->items[end]));
        if (end - first > MOST_FRAMES)
            text_format(picture->text, "… %zu more frames; --format json has them all\n", end - first - MOST_FRAMES);
    }
}

static void draw_statics(Picture *picture, const Ids *statics)
{
    const char *heading = "\nStatics\n";
    VECTOR_EACH (id, statics) {
        add_fields(picture, 0, thing_at(*id)->shape, thing_at(*id), 0);
        if (!picture->rows.count)
            continue;
        text_append(picture->text, heading);
        heading = "";
        draw_box(picture, COLOUR_MAGENTA, text_printf("%s", thing_at(*id)->shape->name));
    }
}

static void draw_object(Picture *picture, uint32_t id, bool is_reachable)
{
    const Thing *thing = thing_at(id);
    const Shape *shape = thing->shape, *inner = shape->kind == SHAPE_BOX ? shape->members.items[0].shape : shape;
    Text text = {0};
    if (shape->kind == SHAPE_ARRAY) {
        add_elements(picture, thing);
    } else if (shape->kind == SHAPE_STRING) {
        append_quoted(&text, thing);
        set_value(add_row(picture, 0, "", ""), COLOUR_GREEN, text.bytes);
        text.length = 0;
    } else {
        add_fields(picture, 0, shape_is_leaf(inner) ? shape : inner, thing, 0);
    }
    text_format(&text, "#%u %s%s, %zu bytes, ", thing->number, shape->kind == SHAPE_BOX ? "boxed " : "", shape->name,
                thing->size);
    if (thing->generation < 0)
        text_append(&text, "never collected");
    else
        text_format(&text, "generation %d%s", thing->generation, is_reachable ? "" : ", unreachable");
    draw_box(picture, !is_reachable ? COLOUR_DIM : shape->kind == SHAPE_BOX ? COLOUR_YELLOW : COLOUR_GREEN, text.bytes);
}

static void draw_heading(Picture *picture, const Thing *frame)
{
    SourcePosition position;
    if (!frame_position(frame, &position))
        return;
    const char *line =
        source_text_line(source_text_of(frame->method->method->owner->assembly, position.file), position.line);
    char *place = text_printf("Before %s:%u%s", file_name(position.file), position.line, line ? ":  " : "");
    char *code = without_tabs(text_printf("%s", line ? line + strspn(line, " \t") : ""));
    output_paint(picture->output, picture->text, COLOUR_BOLD, place);
    text_append_printable(picture->text, code);
    text_append(picture->text, "\n");
    free(code);
    free(place);
}

void moment_write_text(const Output *output, Text *text)
{
    Moment moment = moment_take();
    Picture picture = {.output = output, .text = text};
    if (moment.frames.count)
        draw_heading(&picture, thing_at(moment.frames.items[0]));
    draw_stacks(&picture, &moment.frames);
    draw_statics(&picture, &moment.statics);
    text_append(text, moment.objects.count ? "\nHeap\n" : "\nThe heap holds nothing of the program's.\n");
    for (size_t index = 0; index < moment.objects.count && index < MOST_OBJECTS; index++)
        draw_object(&picture, moment.objects.items[index], moment.is_reachable[moment.objects.items[index]]);
    if (moment.objects.count > MOST_OBJECTS)
        text_format(text, "… %zu more objects; --format json has them all\n", moment.objects.count - MOST_OBJECTS);
    VECTOR_FREE(&picture.rows);
    moment_free(&moment);
}
