/* cli/program.h: from the PROGRAM of a command line to an assembly. */
#pragma once

#include "types/assembly.h"

/* Compiles a source file unless the cache has it. Any other file is taken for an assembly. The caller frees the path.
 */
char *program_assembly(const char *program, Error *error);

/* For a command that runs nothing: program_assembly(), and then application_load() of host/application.h. */
Assembly *program_load(const char *program, Error *error);
