/* ir/passes/passes.h: what the optimising tier does to imported IR before ir_lower().
 *
 * The importer has already inlined and folded, and LLVM does the classic work later. These passes do what needs
 * knowledge of the collector, and spare LLVM work. Each keeps the IR valid and can be switched off alone. */
#pragma once

#include "ir/ir.h"

/* Runs the passes below, and ir_inspect() after each. */
void ir_optimize(IrFunction *function);

/* Removes unreachable blocks, and operations without effects whose results nothing needs. */
void pass_remove_dead_code(IrFunction *function);

/* Takes IR_BARRIER from the stores that G2 and G3 of gc/heap.h excuse. */
void pass_remove_barriers(IrFunction *function);

/* Puts objects that do not escape in the frame. One that escapes only into cold calls is copied to the heap there. */
void pass_place_on_stack(IrFunction *function);

/* Moves each loop's poll to the end of its turn. */
void pass_move_polls(IrFunction *function);
