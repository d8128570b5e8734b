/* host/catalog.h: the file of each assembly that the default load context may load by name, which CoreCLR calls the
 * trusted platform assemblies. It is filled before the loader starts, and only read afterwards. */
#pragma once

#include "base/paths.h"
#include "types/identity.h"

/* Takes the paths over. Of two files with one name the earlier stays, unless the later has a higher version. */
void catalog_add(Paths *assemblies);
void catalog_add_resource_root(const char *folder);

/* The caller frees what these give. */
char *catalog_locate(const AssemblyIdentity *wanted); /* Or NULL. */
char *catalog_list(void);                             /* The paths, with colons between them. */
