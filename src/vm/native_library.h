/* vm/native_library.h: finding the C function behind a P/Invoke. Thread-safe; nothing here collects. */
#pragma once

#include "types/method.h"

/* Probes as CoreCLR does. Fails with ERROR_DLL_NOT_FOUND or ERROR_ENTRY_POINT_NOT_FOUND. Preserves errno. */
void *native_resolve(Method *pinvoke, Error *error);

/* A new reference from dlopen(). With an importer, tries the usual prefix and suffix beside that assembly, in the
 * framework and on the system's path; without, only the name as it is. Fails with ERROR_DLL_NOT_FOUND. */
void *native_library_open(const char *name, const Assembly *importer_or_null, Error *error);
