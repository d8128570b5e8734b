/* ir/verify.h: checks the invariants of ir/ir.h and the operand rules of ir/ops.h. */
#pragma once

#include "ir/ir.h"

/* NULL if the function is well-formed; otherwise the first broken rule, and its block. */
const char *ir_verify(const IrFunction *function, const IrBlock **where);
