/* host/application.h: an assembly with all that its configuration gives it. A process has one. */
#pragma once

#include "types/assembly.h"

/* Starts the loader on the frameworks and dependencies of the assembly at this path, and loads it. It may be a library.
 * Nothing runs, and the vm is not started. A failure's message is for the user. */
Assembly *application_load(const char *path, Error *error);

/* Fails for a reference assembly. Its methods only throw, and its structs' private fields are made up. */
bool application_check_has_code(const Image *image, const char *path, Error *error);

/* The rest are for after application_load(). */

/* Tells the vm and CoreLib what the configuration says. This is the first managed code to run. */
bool application_set_up(const Assembly *program, Error *error);
bool application_run_startup_hooks(Error *error); /* The first time only. */

/* Whether nothing in the configuration or the environment keeps the class library from loading the system's ICU. */
bool application_has_system_icu(void);

const char *application_manifest(void); /* The path of its NAME.deps.json, or NULL. */
