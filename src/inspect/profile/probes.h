/* inspect/profile/probes.h: the IR that follows calls and counts objects, as inspect/profile/tally.h describes. */
#pragma once

#include "inspect/profile/tally.h"
#include "vm/trace.h"

/* Needs vm_start(). */
void probes_start(void);

/* For Observer. */
void probes_instrument(IrFunction *function);
bool probes_forbid_inlining(Method *method);

/* `trace` is one frame and the methods inlined in it. */
Probe *probe_of_trace(Method *function, const Trace *trace, Type *type_or_null);
