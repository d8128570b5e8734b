/* cli/output_options.h: -o and --format, for every command that writes a report. */
#pragma once

#include "report/output.h"

#include <argp.h>

#define FORMAT_BIT(name) (1U << FORMAT_##name)

typedef struct {
    /* The command sets these. */
    uint32_t formats; /* FORMAT_BIT() of each that it writes. */
    Format usual;     /* If neither option decides. Zero is text. */
    int descriptor;   /* Without -o: stderr if it runs a program, else stdout. */

    const char *path, *format; /* As the user gave them, or NULL. */
} OutputOptions;

/* A child for the command's own parser, which at ARGP_KEY_INIT points state->child_inputs[N] at its OutputOptions. */
extern const struct argp output_options;

/* Call it after parsing and before any work. `inputs` ends with NULL, and names the files that the report must not
 * replace. If the options are wrong, or the file cannot be written, it says so and ends the process. */
Output output_from_options(const OutputOptions *options, const char *const *inputs);
