/* cli/building/program.h: from the PROGRAM of a command line to an assembly. */
#pragma once

#include "types/assembly.h"

/* Builds a source file or a project unless it is up to date. Any other file is taken for an assembly. The caller frees
 * the path. */
char *program_assembly(const char *program, Error *error);

/* For a command that runs nothing: program_assembly(), and then application_load() of host/application.h. A source
 * file needs no entry point. */
Assembly *program_load(const char *program, Error *error);
