#include "ir/passes/graph.h"

typedef struct {
    IrBlock *block;
    uint32_t next_successor;
} Visit;

static IrBlock *pad_reached_from(const IrFunction *function, const IrBlock *block)
{
    IrBlock *pad = ir_pad_of(function, block);
    for (const IrInstruction *instruction = block->first; pad && instruction; instruction = instruction->next)
        if (ir_is_safepoint(instruction))
            return pad;
    return NULL;
}

/* Depth first, on a stack of its own: a method may have more blocks than a thread has room for frames. */
static void append_in_postorder(IrFunction *function, Graph *graph, IrBlock *root)
{
    VECTOR(Visit) stack = {0};
    graph->nodes[root->index].is_reachable = graph->nodes[root->index].is_entered_from_outside = true;
    VECTOR_PUSH_IN(function->arena, &stack, (Visit){root, 0});
    while (stack.count) {
        IrBlock *block = stack.items[stack.count - 1].block;
        uint32_t index = stack.items[stack.count - 1].next_successor++;
        bool is_jump = index < block->target_count;
        IrBlock *successor = is_jump                        ? block->targets[index]
                             : index == block->target_count ? pad_reached_from(function, block)
                                                            : NULL;
        if (!successor) {
            VECTOR_PUSH_IN(function->arena, &graph->order, block);
            stack.count--;
            continue;
        }
        GraphNode *node = &graph->nodes[successor->index];
        if (is_jump)
            VECTOR_PUSH_IN(function->arena, &node->predecessors, block);
        else
            node->is_entered_from_outside = true;
        if (!node->is_reachable)
            VECTOR_PUSH_IN(function->arena, &stack, (Visit){successor, 0});
        node->is_reachable = true;
    }
}

Graph graph_of(IrFunction *function)
{
    Graph graph = {.nodes = ARENA_ARRAY(function->arena, GraphNode, function->block_count)};
    append_in_postorder(function, &graph, function->first_block);
    for (uint32_t index = 0; index < function->region_count; index++) {
        IrBlock *filter = function->regions[index].filter;
        if (filter && !graph.nodes[filter->index].is_reachable)
            append_in_postorder(function, &graph, filter);
    }
    IrBlock **postorder = graph.order.items;
    graph.order.items = ARENA_ARRAY(function->arena, IrBlock *, graph.order.capacity);
    for (uint32_t position = 0; position < graph.order.count; position++) {
        graph.order.items[position] = postorder[graph.order.count - 1 - position];
        graph.nodes[graph.order.items[position]->index].position = position;
    }
    return graph;
}

InstructionList *assignments_of(IrFunction *function)
{
    InstructionList *lists = ARENA_ARRAY(function->arena, InstructionList, function->variables.count);
    IR_EACH_BLOCK (block, function) {
        IR_EACH_INSTRUCTION (instruction, block) {
            if (instruction->result)
                VECTOR_PUSH_IN(function->arena, &lists[instruction->result->index], instruction);
            if (instruction->op == IR_CALL && instruction->call->second_result)
                VECTOR_PUSH_IN(function->arena, &lists[instruction->call->second_result->index], instruction);
        }
    }
    return lists;
}

void block_remove_all(IrBlock *block, IrOp op)
{
    block->last = NULL;
    for (IrInstruction **link = &block->first; *link;) {
        if ((*link)->op == op && !((*link)->flags & IR_VOLATILE)) {
            *link = (*link)->next;
        } else {
            block->last = *link;
            link = &(*link)->next;
        }
    }
}
