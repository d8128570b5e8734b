/* report/words.h: paths, numbers and the like as the reports write them. */
#pragma once

#include "vm/observer.h"

const char *file_name(const char *path); /* A PDB from Windows has backslashes. */

/* The path from the working directory, if the file lies beneath it. Otherwise `path` itself. */
const char *path_as_shown(const char *path);

const char *ending_name(Ending ending); /* For JSON. */

char *without_tabs(char *text); /* Makes them spaces, in place. */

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
