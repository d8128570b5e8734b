/* cli/building/csc.h: compiling one C# file with the SDK's compiler, as `dotnet run file.cs` would, but optimised. */
#pragma once

#include "base/text.h"
#include "host/dotnet.h"

/* Whether sources and projects are built without optimisation, so that every local and statement is kept. */
extern bool builds_for_debugging;

typedef struct {
    Sdk sdk;
    const char *source;  /* Absolute. */
    const char *name;    /* The assembly's. */
    bool may_be_library; /* A file without an entry point is then no error. */
} Compilation;

/* Appends everything but the source's text that decides the result. */
void csc_describe(const Compilation *compilation, Text *description);

/* Leaves NAME.dll, NAME.pdb and NAME.runtimeconfig.json in `folder`. What the compiler writes is shown on stderr if it
 * fails, and dropped otherwise: a run that compiles prints the same as one that need not. */
bool csc_compile(const Compilation *compilation, const char *folder, Error *error);
