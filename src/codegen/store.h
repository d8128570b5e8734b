/* codegen/store.h: the code cache, which keeps what the optimising tier made for later runs. See docs/tiering.md.
 *
 * An entry is found by a description of all that it depends on, to which the build of vitro, the version of LLVM and
 * the processor are added here. No failure is an error: the entry is then absent. Both functions are thread-safe, and
 * do nothing unless the settings ask for the cache. */
#pragma once

#include "base/text.h"

#include <stdbool.h>

/* `contents` is empty before, and after a miss. The caller frees its bytes, which are aligned for any type. */
bool store_read(const Text *description, Text *contents);
void store_write(const Text *description, const Text *contents);
