/* cli/runtime_options.h: the options of every command that runs a program. They fill base/settings.h. */
#pragma once

#include <argp.h>

/* A child for the command's own parser. */
extern const struct argp runtime_options;
