/* host/assets.h: the files that an assembly brings with it. They are those of its NAME.deps.json, or without one, the
 * assemblies in its folder. */
#pragma once

#include "base/error.h"
#include "base/paths.h"

/* All are absolute, and a folder ends with a slash. A listed file may be missing. */
typedef struct {
    char *manifest; /* NAME.deps.json, or NULL. */
    Paths assemblies;
    Paths native_folders;
    Paths resource_roots; /* Each has a folder of satellite assemblies for each culture. */
} Assets;

/* `assembly` is absolute. A package's file that is not beside it is looked for in `package_roots`. */
bool assets_read(const char *assembly, const Paths *package_roots, Assets *assets, Error *error);
void assets_free(Assets *assets);

/* Appends the path of each file in `folder` that is named as an assembly is. */
void assets_list_folder(const char *folder, Paths *assemblies);
