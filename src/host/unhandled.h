/* host/unhandled.h: how a program ends when nothing catches an exception.
 *
 * It ends as on CoreCLR, with one difference. A missing assembly is found only when code needs it, since a program may
 * catch that or never get there; if nothing catches it, it is bad input rather than a crash. */
#pragma once

#include "types/object.h"

/* For VmHost. */
void unhandled_report(Object *exception);
_Noreturn void unhandled_exit(void);

/* If a loaded assembly of the program refers to the assembly of this simple or full name, the message that says it is
 * missing; else NULL. The caller frees it. */
char *unhandled_describe_missing(const char *assembly_name);

/* What a TypeInitializationException wraps, however deeply. Any other exception is itself. */
Object *unhandled_unwrap(Object *exception);
