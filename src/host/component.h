/* host/component.h: what AssemblyDependencyResolver asks of the host, in order to load a plug-in. */
#pragma once

#include "vm/vm.h"

/* For VmHost. NULL unless it is one of those calls. */
const InternalCall *component_find_call(const Method *method);
