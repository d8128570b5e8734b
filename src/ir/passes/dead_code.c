#include "ir/passes/graph.h"
#include "ir/passes/passes.h"

typedef struct {
    Arena *arena;
    bool *is_needed; /* By IrVariable.index. */
    VECTOR(IrVariable *) pending;
} Needs;

static void remove_unreachable_blocks(IrFunction *function)
{
    Graph graph = graph_of(function);
    IR_EACH_BLOCK (block, function)
        while (block->next && !graph.nodes[block->next->index].is_reachable)
            block->next = block->next->next;
}

static bool has_effects(const IrInstruction *instruction)
{
    return ir_ops[instruction->op].effects != EFFECT_NONE;
}

static void need_operands(Needs *needs, IrInstruction *instruction)
{
    for (uint32_t index = 0; index < ir_operand_count(instruction); index++) {
        const IrOperand *operand = ir_operand(instruction, index);
        if (operand->kind != OPERAND_VARIABLE || needs->is_needed[operand->variable->index])
            continue;
        needs->is_needed[operand->variable->index] = true;
        VECTOR_PUSH_IN(needs->arena, &needs->pending, operand->variable);
    }
}

static const bool *find_needed_variables(IrFunction *function)
{
    Needs needs = {.arena = function->arena,
                   .is_needed = ARENA_ARRAY(function->arena, bool, function->variables.count)};
    IR_EACH_BLOCK (block, function)
        IR_EACH_INSTRUCTION (instruction, block)
            if (has_effects(instruction))
                need_operands(&needs, instruction);
    InstructionList *assignments = assignments_of(function);
    while (needs.pending.count) {
        InstructionList *list = &assignments[needs.pending.items[--needs.pending.count]->index];
        VECTOR_EACH (assignment, list)
            need_operands(&needs, *assignment);
    }
    return needs.is_needed;
}

void pass_remove_dead_code(IrFunction *function)
{
    remove_unreachable_blocks(function);
    const bool *is_needed = find_needed_variables(function);
    IR_EACH_BLOCK (block, function) {
        for (IrInstruction **link = &block->first; *link;) {
            if (has_effects(*link) || is_needed[(*link)->result->index])
                link = &(*link)->next;
            else
                *link = (*link)->next;
        }
    }
}
