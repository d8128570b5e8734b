/* embed/options.h: the settings of base/settings.h, by their names on the command line. */
#pragma once

#include "base/error.h"

/* Copies what it keeps of `value`. If that does not suit, the message begins with the option's name. */
bool option_set(const char *name, const char *value, Error *error);
