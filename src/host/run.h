/* host/run.h: what the vm needs in a process that exists to run one program. vitro_run() is in vitro.h. */
#pragma once

#include "vm/vm.h"

extern const VmHost program_host;
