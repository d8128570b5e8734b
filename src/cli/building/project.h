/* cli/building/project.h: a PROGRAM that MSBuild builds. The caller frees the paths that these return. */
#pragma once

#include "base/error.h"

bool project_is_named(const char *program);            /* Whether it is a project file, a solution or a folder. */
char *project_find(const char *program, Error *error); /* The absolute path of its one project. */

/* The assembly of a project, or of a source file with directives. Builds it unless nothing has changed. */
char *project_assembly(const char *project, Error *error);
