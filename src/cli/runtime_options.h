/* cli/runtime_options.h: the options of every command that runs a program. They fill base/settings.h. */
#pragma once

#include <argp.h>
#include <stdint.h>

/* A child for the command's own parser. */
extern const struct argp runtime_options;

/* The argument of --OPTION. If it is no whole number from `least` up, this says so and ends the process. */
uint32_t parse_number(const char *option, const char *argument, uint32_t least);
