/* cli/runtime_options.h: the options of every command that runs a program. They go to vitro_set_option(). */
#pragma once

#include <argp.h>

/* A child for the command's own parser. */
extern const struct argp runtime_options;
