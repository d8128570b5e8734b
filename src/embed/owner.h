/* embed/owner.h: the runtime's manners in a process that exists to run one program.
 *
 * An exception that nothing catches ends it as on CoreCLR, with one difference. A missing assembly is found only when
 * code needs it, since a program may catch that or never get there; if nothing catches it, it is bad input rather than
 * a crash. */
#pragma once

#include "vm/vm.h"

/* For vm_start(). */
extern const VmHost owner_host;

/* Ends the process for a failure that came before Main, as if Main had thrown it. */
_Noreturn void owner_fail(Error *error);

/* If the failure is that an assembly of the program is missing, puts it in words for the user. */
void owner_explain(Error *error);
