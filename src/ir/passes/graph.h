/* ir/passes/graph.h: a function's control flow and assignments, as they were when asked for.
 * Everything is allocated in the function's arena. */
#pragma once

#include "ir/ir.h"

typedef VECTOR(IrBlock *) BlockList;
typedef VECTOR(IrInstruction *) InstructionList;

typedef struct {
    BlockList predecessors; /* The reachable blocks that jump here. */
    uint32_t position;      /* In Graph.order. */
    bool is_reachable;
    bool is_entered_from_outside; /* The entry, a filter, or a pad that some safepoint leads to. */
} GraphNode;

typedef struct {
    BlockList order;  /* The reachable blocks. Each precedes its successors, except along the back edges of loops. */
    GraphNode *nodes; /* By IrBlock.index. */
} Graph;

Graph graph_of(IrFunction *function);

static inline bool graph_goes_back(const Graph *graph, const IrBlock *from, const IrBlock *to)
{
    return graph->nodes[to->index].position <= graph->nodes[from->index].position;
}

/* By IrVariable.index, the instructions that assign it. */
InstructionList *assignments_of(IrFunction *function);

void block_remove_all(IrBlock *block, IrOp op); /* But for the volatile ones. */
