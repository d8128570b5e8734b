/* cli/building/msbuild.h: building a project, or a source file with directives, through `dotnet build -c Release`. */
#pragma once

#include "base/paths.h"
#include "base/text.h"
#include "host/dotnet.h"

typedef struct {
    char *assembly;
    /* All that the build read and wrote, in any order and with repeats. A folder, which ends with a slash, is one that
     * it searched for files. */
    Paths files;
    bool was_overtaken; /* A source was saved while it ran. */
} BuildResult;

/* Appends everything but the files that decides the result. */
void msbuild_describe(const Sdk *sdk, const char *project, Text *description);

/* `project` is absolute. `scratch` is an empty folder. The caller frees the result's parts, even after a failure. */
bool msbuild_run(const Sdk *sdk, const char *project, const char *scratch, BuildResult *result, Error *error);
