/* The importer polls where a branch goes back to, which is most often the start of a loop's body. LLVM unswitches no
 * check past a poll, so this pass polls on the way back to the loop's header instead. A cycle that passes through a
 * pad is left without a poll, but throws at each turn. */
#include "ir/builder.h"
#include "ir/passes/graph.h"
#include "ir/passes/passes.h"

static IrBlock *new_poll(IrFunction *function, IrBlock *source, IrBlock *header)
{
    IrBuilder builder = {.function = function, .block = source, .origin = source->last->origin};
    ir_enter_block(&builder, ir_new_block(&builder));
    builder.block->region = IR_NO_REGION; /* A poll never throws, and a pad that nothing else leads to is gone. */
    ir_emit(&builder, IR_POLL, NULL, ir_none, ir_none);
    ir_jump(&builder, header);
    return builder.block;
}

void pass_move_polls(IrFunction *function)
{
    Graph graph = graph_of(function);
    VECTOR_EACH (entry, &graph.order) {
        IrBlock *block = *entry;
        block_remove_all(block, IR_POLL);
        for (IrBlock **target = block->targets; target < block->targets + block->target_count; target++)
            if (graph_goes_back(&graph, block, *target))
                *target = new_poll(function, block, *target);
    }
}
