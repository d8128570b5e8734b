/* cli/building/directives.h: the #: lines at the top of a file-based program. Only MSBuild reads them. */
#pragma once

#include "base/text.h"

#include <stdbool.h>

/* Whether the source needs MSBuild, rather than the compiler alone. */
bool directives_change_build(const Text *source);
