/* base/resident.h: takes pages of shared libraries out of the resident set. Nothing is lost: a page that is needed
 * again comes back from the page cache. Libraries are named by the start of their file's name. */
#pragma once

#include <stddef.h>

/* Their symbols, code and constants. */
void resident_release(const char *const *libraries, size_t count);
