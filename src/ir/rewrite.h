/* ir/rewrite.h: replacing a function's instructions one by one. */
#pragma once

#include "ir/builder.h"

/* Emits what stands for `instruction`, and may enter new blocks. The builder has the instruction's origin. */
typedef void Rewriter(void *context, IrBuilder *builder, IrInstruction *instruction);

void ir_rewrite(IrFunction *function, Rewriter *rewrite, void *context);

/* The same for one block. Gives the one that followed it. */
IrBlock *ir_rewrite_block(IrFunction *function, IrBlock *block, Rewriter *rewrite, void *context);

/* Emits an instruction that was given to a Rewriter, as it is. */
void ir_append(IrBuilder *builder, IrInstruction *instruction);
