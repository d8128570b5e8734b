/* report/screen.h: laying text out to the width of a terminal. It is made printable. */
#pragma once

#include "report/output.h"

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
