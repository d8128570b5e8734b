/* vm/foreign.h: binding calls from managed code to C. Thread-safe. */
#pragma once

#include "ir/host.h"

/* Finds the function of a P/Invoke, which must be done before that is compiled. Any other method needs nothing.
 * This alone collects. */
bool foreign_link(Method *method, Error *error);

/* For IrHost. */
bool foreign_bind(Method *method, const IrOperand *arguments, uint32_t count, ForeignCall *call, Error *error);
Code foreign_bind_native_target(const IrOperand *arguments, uint32_t count);
