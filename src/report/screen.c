#include "report/screen.h"

#include "report/words.h"

#include <stdlib.h>
#include <string.h>
#include <unistr.h>
#include <uniwidth.h>

enum { USUAL_WIDTH = 120, NARROWEST = 60 };

Screen screen_of(const Output *output)
{
    int width = terminal_width(output->descriptor);
    return (Screen){.output = output, .width = !width ? USUAL_WIDTH : width < NARROWEST ? NARROWEST : width};
}

static char *format_printable(const char *format, va_list arguments)
{
    Text raw = {0}, printable = {0};
    text_format_list(&raw, format, arguments);
    text_append_printable(&printable, without_tabs(raw.bytes));
    free(raw.bytes);
    return text_take(&printable);
}

/* How many of the text's bytes fit in so many columns. */
static size_t fitting(const char *text, int columns)
{
    const uint8_t *end = (const uint8_t *)text;
    ucs4_t character;
    for (const uint8_t *next; (next = u8_next(&character, end)) && (columns -= abs(uc_width(character, "UTF-8"))) >= 0;)
        end = next;
    return (size_t)(end - (const uint8_t *)text);
}

static void append(Screen *screen, Colour colour, const char *text, size_t length)
{
    char *part = text_printf("%.*s", (int)length, text);
    output_paint(screen->output, &screen->text, colour, part);
    screen->column += u8_strwidth((const uint8_t *)part, "UTF-8");
    free(part);
}

void screen_put(Screen *screen, Colour colour, const char *format, ...)
{
    static const char ellipsis[] = "…";
    va_list arguments;
    va_start(arguments, format);
    char *text = format_printable(format, arguments);
    va_end(arguments);
    int room = screen->width - screen->column;
    if (!text[fitting(text, room)]) {
        append(screen, colour, text, strlen(text));
    } else if (room > 0) {
        append(screen, colour, text, fitting(text, room - 1));
        append(screen, colour, ellipsis, strlen(ellipsis));
    }
    free(text);
}

void screen_end_line(Screen *screen)
{
    text_append(&screen->text, "\n");
    screen->column = 0;
    screen->rows++;
}

void screen_wrap(Screen *screen, Colour colour, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = format_printable(format, arguments);
    va_end(arguments);
    int indent = screen->column < screen->width / 2 ? screen->column : screen->width / 2;
    for (const char *rest = text; *rest; rest += strspn(rest, " ")) {
        if (rest != text)
            screen_put(screen, COLOUR_NONE, "%*s", indent, "");
        size_t length = fitting(rest, screen->width - indent);
        const char *space = rest[length] ? memrchr(rest, ' ', length + 1) : NULL;
        length = space && space > rest ? (size_t)(space - rest) : length;
        append(screen, colour, rest, length);
        screen_end_line(screen);
        rest += length;
    }
    free(text);
}
