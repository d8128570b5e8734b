/* ir/liveness.h: which variables hold a value that is still needed, pads included (I4). For lowered IR.
 *
 * Only register variables are tracked. A back end finds what is live inside a block by starting from
 * liveness_at_end() and applying liveness_step_into() and liveness_step_back() to its instructions, last first. */
#pragma once

#include "ir/ir.h"

/* A set of variables. Its cost follows its size, not the function's. */
typedef struct LiveSet {
    IrVariable **members;
    uint32_t count;
    uint32_t *positions; /* By IrVariable.index. */
} LiveSet;

static inline bool live_set_contains(const LiveSet *set, const IrVariable *variable)
{
    uint32_t position = set->positions[variable->index];
    return position < set->count && set->members[position] == variable;
}

typedef struct Liveness Liveness;

/* Tracks the variables that `is_tracked` accepts. Allocates in the function's arena. */
Liveness *liveness_compute(IrFunction *function, bool (*is_tracked)(const IrVariable *variable));

/* Both give the Liveness's one working set, which the next of these calls replaces. */
LiveSet *liveness_at_start(Liveness *liveness, const IrBlock *block);
LiveSet *liveness_at_end(Liveness *liveness, const IrBlock *block);

/* Turns the working set from what is live after the instruction into what must survive it: without its results, and
 * with what its pad needs if it is a safepoint. */
void liveness_step_into(Liveness *liveness, const IrBlock *block, IrInstruction *instruction);

/* Then adds its operands, which gives what is live before it. */
void liveness_step_back(Liveness *liveness, IrInstruction *instruction);
