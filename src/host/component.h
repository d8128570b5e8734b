/* host/component.h: what CoreLib asks of the host: its properties, and the files of a plug-in. */
#pragma once

#include "vm/vm.h"

/* For VmHost. NULL unless it is one of those calls. */
const InternalCall *component_find_call(const Method *method);
