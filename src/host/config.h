/* host/config.h: NAME.runtimeconfig.json, and the properties that the program finds in AppContext. */
#pragma once

#include "host/dotnet.h"

#include <jansson.h>

/* Checks that `framework` suits the assembly at this absolute path, which needs no configuration file. Returns the
 * properties as an object, or NULL. */
json_t *config_read(const char *assembly, const Framework *framework, Error *error);

/* Passes the properties to CoreLib. This is the first managed code to run. */
bool config_apply(json_t *properties, Error *error);
