/* host/event_sources.h: whether EventSource is on.
 *
 * It is, as on CoreCLR, unless nothing could listen: the program refers only to the base framework, and neither to
 * its tracing nor to its load contexts. Setting it up would double the methods that a small program compiles. */
#pragma once

#include "host/config.h"
#include "types/assembly.h"

/* Sets the class library's switch, unless the configuration has. */
void event_sources_configure(const Assembly *program, Config *config);
/* Makes the sources that CoreCLR has before Main. CoreLib has its properties. */
bool event_sources_start(const Config *config, Error *error);
