/* base/paths.h: a list of paths, which owns them. A zeroed one is empty. */
#pragma once

#include "base/vector.h"

#include <stdbool.h>

typedef VECTOR(char *) Paths;

/* Takes the path over, unless the list has it: then it is freed. */
void paths_add_new(Paths *paths, char *path);

/* Each path, followed by `terminator`. The caller frees it. */
char *paths_join(const Paths *paths, const char *terminator);
void paths_free(Paths *paths);
