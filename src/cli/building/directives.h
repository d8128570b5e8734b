/* cli/building/directives.h: the #: lines at the top of a file-based program. Only MSBuild acts on them. */
#pragma once

#include "base/paths.h"
#include "base/text.h"

#include <stdbool.h>

/* Whether the source needs MSBuild, rather than the compiler alone. */
bool directives_change_build(const Text *source);

/* Those in which an #:include of the file at `path` looks for a pattern. Each ends with a slash. */
void directives_add_searched_folders(const char *path, Paths *folders);
