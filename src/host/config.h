/* host/config.h: NAME.runtimeconfig.json, which an assembly need not have. */
#pragma once

#include "base/paths.h"
#include "host/json_file.h"

typedef struct {
    bool exists;
    Paths frameworks;    /* The folders of the installed ones that it gets. The first has CoreLib. */
    Paths package_roots; /* Where to look for the packages that are not beside the assembly. */
    json_t *properties;  /* An object. */
} Config;

/* `assembly` is absolute. */
bool config_read(const char *assembly, Config *config, Error *error);
