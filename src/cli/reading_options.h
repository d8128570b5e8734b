/* cli/reading_options.h: what the commands that read an assembly, and run none of it, have in common. */
#pragma once

#include "cli/output_options.h"
#include "inspect/gaps.h"
#include "types/assembly.h"

typedef struct {
    OutputOptions output;
    bool takes_names; /* The command sets this, and `output.formats`. */

    const char *program;
    char **names; /* What follows PROGRAM. */
    int name_count;
    Texts references;
} ReadingOptions;

/* A child for the command's parser, or the parser itself. Its input is a ReadingOptions. */
extern const struct argp reading_options;

/* Opens the output and loads the program, or says why not and ends the process. `other_input` may be NULL. */
Assembly *reading_begin(ReadingOptions *options, const char *other_input, Output *output);

/* Says on stderr what was left out. */
void reading_explain_gaps(const Gaps *gaps);

/* Says what went wrong, if anything did, and gives the exit status. */
int reading_end(Error *error);
