/* inspect/profile/lookups.h: tally_enter() and tally_object() as IR. Optimised code does their common case inline. */
#pragma once

#include "inspect/profile/tally.h"
#include "ir/builder.h"

void lookups_start(void); /* Needs vm_start(). */

/* These may enter new blocks. `is_node` says that the context came from emit_entering(), which allows a shorter key. */
IrOperand emit_entering(IrBuilder *builder, IrOperand context);
void emit_counting(IrBuilder *builder, const IrInstruction *allocation, IrOperand context, bool is_node,
                   const Probe *probe);
