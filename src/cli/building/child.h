/* cli/building/child.h: running one of the SDK's tools. Stdin and stdout are the program's, so a tool gets neither. */
#pragma once

#include "base/error.h"
#include "base/paths.h"
#include "base/text.h"

typedef struct {
    Paths arguments;       /* The executable's path comes first. */
    Paths variables;       /* NAME=VALUE, over vitro's own environment. */
    const char *directory; /* Or NULL for vitro's own. */
} Child;

void child_free(Child *child);

/* Runs it to its end. `output` is given what it wrote, by way of a file in `folder`. If it ran and failed,
 * the error says that `subject` did not compile. */
bool child_run(Child *child, const char *folder, const char *subject, Text *output, Error *error);
