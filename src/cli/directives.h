/* cli/directives.h: the #: lines at the top of a file-based program. They are MSBuild's, and the compiler skips them.
 */
#pragma once

#include "base/error.h"
#include "base/text.h"

/* Fails at the first one that would change the build, rather than build something else than was asked for. */
bool directives_check(const char *path, const Text *source, Error *error);
