#include "report/profile/screen.h"

#include <inttypes.h>
#include <stdio.h>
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
    for (char *tab = raw.bytes; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    text_append_printable(&printable, raw.bytes);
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

const char *file_name(const char *path)
{
    const char *name = basename(path), *backslash = strrchr(name, '\\');
    return backslash ? backslash + 1 : name;
}

void screen_put_place(Screen *screen, const json_t *site)
{
    const char *method = text_in(site, "method"), *source = text_in(site, "source");
    if (!number_in(site, "line")) {
        screen_put(screen, COLOUR_CYAN, "%s", *method ? method : "(outside your code)");
        return;
    }
    screen_put(screen, COLOUR_CYAN, "%s:%" PRId64, file_name(text_in(site, "file")), number_in(site, "line"));
    screen_put(screen, COLOUR_NONE, "  %s", *source ? source : method);
}

char *describe_site(const json_t *site)
{
    Text text = {0};
    const char *called = text_in(site, *text_in(site, "called") ? "called" : "library");
    text_format(&text, "%s%s", strcmp(text_in(site, "kind"), "box") ? "" : "box of ", text_in(site, "type"));
    if (*called)
        text_format(&text, " from %s", called);
    return text_take(&text);
}

/* Figures */

static Figure with_sign(int64_t number, const char *sign)
{
    char digits[sizeof(Figure)];
    int count = snprintf(digits, sizeof(digits), "%" PRIu64, number < 0 ? -(uint64_t)number : (uint64_t)number);
    Figure figure;
    char *end = stpcpy(figure.text, number < 0 ? "-" : sign);
    for (int index = 0; index < count; index++) {
        if (index && (count - index) % 3 == 0)
            *end++ = ',';
        *end++ = digits[index];
    }
    *end = '\0';
    return figure;
}

Figure figure_grouped(int64_t number)
{
    return with_sign(number, "");
}

Figure figure_signed(int64_t number)
{
    return with_sign(number, number ? "+" : "");
}

Figure figure_size(int64_t bytes)
{
    static const char units[] = "KMGTPE";
    Figure figure;
    double size = (double)bytes / 1024;
    const char *unit = units;
    for (; size >= 1000; unit++)
        size /= 1024;
    if (bytes < 1000)
        (void)snprintf(figure.text, sizeof(figure.text), "%" PRId64 " byte%s", bytes, plural(bytes, "s"));
    else
        (void)snprintf(figure.text, sizeof(figure.text), "%.*f %cB", size < 10 ? 2 : size < 100, size, *unit);
    return figure;
}
