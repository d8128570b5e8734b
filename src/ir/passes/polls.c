/* The importer polls where a branch goes back to, which is most often the start of a loop's body. LLVM hoists no check
 * or load past a poll, so this pass polls at the end of each turn instead. A cycle that passes through a pad is left
 * without a poll, but throws at each turn. */
#include "ir/builder.h"
#include "ir/passes/graph.h"
#include "ir/passes/passes.h"

static bool goes_back(const Graph *graph, const IrBlock *block)
{
    for (uint32_t index = 0; index < block->target_count; index++)
        if (graph->nodes[block->targets[index]->index].position <= graph->nodes[block->index].position)
            return true;
    return false;
}

static void poll_before_end(IrFunction *function, IrBlock *block)
{
    IrInstruction **link = &block->first;
    while (*link != block->last)
        link = &(*link)->next;
    *link = ARENA_NEW(function->arena, IrInstruction);
    **link = (IrInstruction){.next = block->last, .op = IR_POLL, .origin = block->last->origin};
}

void pass_move_polls(IrFunction *function)
{
    Graph graph = graph_of(function);
    VECTOR_EACH (block, &graph.order) {
        block_remove_all(*block, IR_POLL);
        if (goes_back(&graph, *block))
            poll_before_end(function, *block);
    }
}
