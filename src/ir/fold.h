/* ir/fold.h: arithmetic on constants, for the builder. What cannot be folded gives OPERAND_NONE. */
#pragma once

#include "ir/ir.h"

IrOperand fold_unary(IrOp op, Storage result, IrOperand a, uint8_t flags);
IrOperand fold_binary(IrOp op, Storage result, IrOperand a, IrOperand b);
int64_t fold_extend(int64_t value, Storage from, uint8_t flags);
