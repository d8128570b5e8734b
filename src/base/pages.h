/* base/pages.h: memory straight from the system. */
#pragma once

#include <stddef.h>

/* Zeroed pages that appear as they are used, or NULL with errno set. `flags` are further ones for mmap(). The pages are
 * small: where huge ones are the default, as on Debian, touching a byte would take 2 MB. */
void *pages_map(size_t size, int flags);
