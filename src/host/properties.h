/* host/properties.h: what a program finds in AppContext. */
#pragma once

#include "corelib/support.h"
#include "host/assets.h"
#include "host/config.h"
#include "types/assembly.h"

/* Adds the host's own to the configuration's properties, and passes them all to CoreLib. */
bool properties_apply(const Assembly *program, Config *config, const Assets *assets, Error *error);

/* The internal call by which CoreLib asks for one later. */
Bool32 properties_find(const uint16_t *name_units, Handle result);
