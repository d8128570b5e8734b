/* corelib/interop/native_library.h: finding the C function behind a P/Invoke. */
#pragma once

#include "types/method.h"

/* For VmHost. Asks the program's resolvers, so it collects. */
void *native_library_find_function(Method *pinvoke, Error *error);
