/* ir/passes/escape.h: which allocations of a function can live in its frame. Private to ir/passes.
 *
 * The analysis ignores the order of instructions, and does not tell an object's fields apart. */
#pragma once

#include "ir/builder.h"
#include "ir/passes/graph.h"

/* A bit for each candidate, and the last for everything else. */
typedef uint64_t Objects;
enum { MOST_CANDIDATES = 63 };
#define OTHER_OBJECTS ((Objects)1 << MOST_CANDIDATES)

typedef struct {
    IrInstruction *allocation;
    const IrBlock *block;
    Objects contents; /* What its fields may refer to. */
} Candidate;

/* A cold call that is given an object of the frame, which must move to the heap first. */
typedef struct {
    const IrInstruction *call;
    Objects objects;
    VECTOR(IrVariable *) live; /* The variables in use there that may point at candidates. */
} Handover;

typedef struct {
    IrFunction *function;
    Graph graph;
    VECTOR(Candidate) candidates;
    Objects *targets; /* By IrVariable.index: what a register variable may point into, or a memory one refer to. */
    bool *is_exposed; /* By IrVariable.index: a memory variable whose address goes further than to a load or store. */
    Objects escaped;
    Objects handed_over; /* These escape only by handovers. */
    VECTOR(Handover) handovers;
} Escapes;

Escapes escapes_find(IrFunction *function);

static inline Objects escapes_kept(const Escapes *escapes)
{
    return (((Objects)1 << escapes->candidates.count) - 1) & ~escapes->escaped;
}

static inline Objects escapes_targets(const Escapes *escapes, IrOperand operand)
{
    if (operand.kind == OPERAND_VARIABLE)
        return escapes->targets[operand.variable->index];
    return ir_is_integer(operand, 0) ? 0 : OTHER_OBJECTS;
}

#define EACH_OBJECT(index, objects)                                                                                    \
    for (Objects left = (objects) & ~OTHER_OBJECTS, index = 0; left && (index = (Objects)__builtin_ctzll(left), true); \
         left &= left - 1)
