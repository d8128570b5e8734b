/* report/profile/screen.h: laying out the text of a profile or a diff. Text from a document is made printable. */
#pragma once

#include "report/profile/document.h"

typedef struct {
    const Output *output;
    Text text;
    int width;
    int column, rows; /* So far. */
} Screen;

Screen screen_of(const Output *output);

/* What does not fit the line is cut, with an ellipsis. */
void screen_put(Screen *screen, Colour colour, const char *format, ...) __attribute__((format(printf, 3, 4)));

/* What does not fit goes on in lines that are indented as far as it began. Then the line ends. */
void screen_wrap(Screen *screen, Colour colour, const char *format, ...) __attribute__((format(printf, 3, 4)));

void screen_end_line(Screen *screen);

/* "orders.cs:12  total += (int)item;", from an object with a site's keys. */
void screen_put_place(Screen *screen, const json_t *site);

const char *file_name(const char *path); /* A PDB from Windows has backslashes. */

/* "box of int", "string from String.Concat". The caller frees it. */
char *describe_site(const json_t *site);

typedef struct {
    char text[32];
} Figure;

Figure figure_grouped(int64_t number); /* "1,234,567" */
Figure figure_signed(int64_t number);  /* "+1,234" */
Figure figure_size(int64_t bytes);     /* "980 bytes", "1.18 MB" */

static inline const char *plural(int64_t count, const char *ending)
{
    return count == 1 ? "" : ending;
}
