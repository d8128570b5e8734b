/* corelib/loading/load_errors.h: FileLoadException and TypeLoadException, in CoreCLR's words. */
#pragma once

#include "base/error.h"

/* `error` is what a handler threw when it was asked for the assembly of that name. It becomes the cause of a
 * FileLoadException, unless it is about a file already. Collects. */
void load_error_wrap(const char *name, Error *error);
