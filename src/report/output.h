/* report/output.h: where a report goes, and in what form.
 *
 * O1  A file is replaced atomically: a reader, or a crash, finds the old contents or the new, never a part.
 * O2  A path keeps its meaning if the program changes its working directory. */
#pragma once

#include "base/error.h"
#include "base/text.h"

#include <jansson.h>

/* Each form: its constant, its name for --format, and the endings of the files that get it. */
#define FORMATS(X)                             \
    X(TEXT, "text", ".txt")                    \
    X(SARIF, "sarif", ".sarif", ".sarif.json") \
    X(JSON, "json", ".json")                   \
    X(HTML, "html", ".html", ".htm")           \
    X(PPROF, "pprof", ".pprof", ".pb.gz", ".prof")

#define FORMAT_AS_ENUM(name, ...) FORMAT_##name,
typedef enum { FORMATS(FORMAT_AS_ENUM) FORMAT_COUNT } Format;
#undef FORMAT_AS_ENUM

const char *format_name(Format format);
Format format_of_path(const char *path, Format otherwise);

typedef struct {
    Format format;
    char *path;     /* Absolute. NULL if the report goes to `descriptor`. */
    int descriptor; /* A standard stream, or a device or pipe that was named. */
    bool has_colour;
} Output;

/* Chooses the file, or the descriptor if `path_or_null` is NULL, and fails now if the file could not be written later.
 * "-" is stdout. It creates nothing that stays. */
bool output_open(Output *output, const char *path_or_null, int descriptor, Format format, Error *error);

/* Each writes the whole report, so call one, once. */
bool output_write(const Output *output, const Text *contents, Error *error);
bool output_write_json(const Output *output, const json_t *document, Error *error);

/* Appends any JSON value, and releases it. `flags` are those of json_dumps(). */
void json_append(Text *text, json_t *value, size_t flags);

/* As json_string(), but bytes that are not UTF-8, as a path may have, become U+FFFD. NULL gives null. */
json_t *json_from_text(const char *text_or_null);
json_t *json_from_owned(char *text_or_null); /* Frees it. */

/* Whether the descriptor is a terminal that obeys escape sequences, and its columns (0 if it is none). */
bool is_terminal(int descriptor);
int terminal_width(int descriptor);

typedef enum {
    COLOUR_NONE,
    COLOUR_BOLD,
    COLOUR_DIM,
    COLOUR_RED = 31,
    COLOUR_GREEN,
    COLOUR_YELLOW,
    COLOUR_BLUE,
    COLOUR_MAGENTA,
    COLOUR_CYAN
} Colour;

/* Appends text from anywhere, made printable, and in the colour if the output has any. */
void output_paint(const Output *output, Text *text, Colour colour, const char *content);
