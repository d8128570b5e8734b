/* cli/building/fingerprint.h: telling whether the files of a build have changed, without starting MSBuild. */
#pragma once

#include "base/paths.h"

/* A hash of each file's size and time, or its absence, and of the names of the files below each folder. A folder's
 * path ends with a slash. Gives 0 where the folders hold too many files to tell quickly. */
uint64_t fingerprint_of(const Paths *paths);
