/* host/properties.h: what a program finds in AppContext. */
#pragma once

#include "host/assets.h"
#include "host/config.h"

/* Adds the host's own to the configuration's properties, and passes them all to CoreLib. */
bool properties_apply(const char *assembly, Config *config, const Assets *assets, Error *error);
