/* cli/program.h: from the PROGRAM of a command line to an assembly. */
#pragma once

#include "base/error.h"

/* Compiles a source file unless the cache has it. Any other file is taken for an assembly. The caller frees the path.
 */
char *program_assembly(const char *program, Error *error);
