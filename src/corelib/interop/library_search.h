/* corelib/interop/library_search.h: finding a shared library on disk, as CoreCLR does. Thread-safe; nothing here
 * collects. */
#pragma once

#include "base/paths.h"
#include "types/type.h"

/* DllImportSearchPath. The other flags are for Windows. */
enum { SEARCH_ASSEMBLY_DIRECTORY = 0x2 };

typedef struct {
    const char *name;
    Assembly *importer;
    bool has_flags;
    uint32_t flags;
} LibraryRequest;

/* The folders of the application's and the frameworks' libraries, each ending with a slash. They stay for ever. */
void library_search_start(const Paths *folders);

/* A new reference from dlopen(). Fails with ERROR_DLL_NOT_FOUND. */
void *library_search(const LibraryRequest *request, Error *error);
