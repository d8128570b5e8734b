/* embed/guest.h: the runtime's manners in a process that is not its own: nothing that managed code does ends it. */
#pragma once

#include "vm/vm.h"

/* For vm_start(). Needs loader_start(). */
const VmHost *guest_host(void);
