/* vm/native_library.h: finding the C function behind a P/Invoke. Thread-safe; nothing here collects. */
#pragma once

#include "types/method.h"

/* Probes as CoreCLR does. Fails with ERROR_DLL_NOT_FOUND or ERROR_ENTRY_POINT_NOT_FOUND. Preserves errno. */
void *native_resolve(Method *pinvoke, Error *error);
