/* A store needs no card mark if its destination or its value lies outside the heap, or if the destination is a small
 * object that was allocated since the last safepoint. Marking the card of a local would also keep it in memory. */
#include "gc/heap.h"
#include "ir/passes/graph.h"
#include "ir/passes/passes.h"

enum { MOST_NAMES = 12 };

/* The variables that point into the newest object. Allocating is a safepoint, so there is only one such object. */
typedef struct {
    const IrVariable *names[MOST_NAMES];
    uint32_t count;
} Fresh;

static bool derives_pointer(const IrInstruction *instruction)
{
    return instruction->op == IR_MOVE || instruction->op == IR_INDEX;
}

static bool may_be_in_heap(IrOperand operand, const bool *variable_may_be)
{
    if (operand.kind == OPERAND_VARIABLE)
        return variable_may_be[operand.variable->index];
    return operand.kind == OPERAND_INTEGER && operand.integer != 0;
}

static bool gives_heap_pointer(const IrInstruction *instruction, const bool *variable_may_be)
{
    /* Code may reach any address at all by indexing from null or a local, so only a constant offset keeps the fact. */
    if (!derives_pointer(instruction) || (instruction->op == IR_INDEX && instruction->b.kind != OPERAND_INTEGER))
        return true;
    return may_be_in_heap(instruction->a, variable_may_be);
}

/* By IrVariable.index: whether any assignment gives it more than null, a symbol or a local's address. */
static const bool *find_heap_pointers(IrFunction *function, Graph *graph)
{
    bool *may_be = ARENA_ARRAY(function->arena, bool, function->variables.count);
    VECTOR_EACH (parameter, &function->parameters)
        may_be[(*parameter)->index] = true;
    for (bool changed = true; changed;) {
        changed = false;
        VECTOR_EACH (block, &graph->order) {
            IR_EACH_INSTRUCTION (instruction, *block) {
                IrVariable *second = instruction->op == IR_CALL ? instruction->call->second_result : NULL;
                if (second && !may_be[second->index])
                    changed = may_be[second->index] = true;
                if (instruction->result && !may_be[instruction->result->index] &&
                    gives_heap_pointer(instruction, may_be))
                    changed = may_be[instruction->result->index] = true;
            }
        }
    }
    return may_be;
}

static bool has_name(const Fresh *fresh, const IrVariable *variable)
{
    for (uint32_t index = 0; index < fresh->count; index++)
        if (fresh->names[index] == variable)
            return true;
    return false;
}

static bool is_fresh(const Fresh *fresh, IrOperand address)
{
    return address.kind == OPERAND_VARIABLE && has_name(fresh, address.variable);
}

static void remove_name(Fresh *fresh, const IrVariable *variable)
{
    for (uint32_t index = 0; index < fresh->count; index++)
        if (fresh->names[index] == variable)
            fresh->names[index] = fresh->names[--fresh->count];
}

/* When the set is full, the last name gives way: it is usually the address of a field that has been stored. */
static void add_name(Fresh *fresh, const IrVariable *variable)
{
    if (fresh->count == MOST_NAMES)
        fresh->count--;
    fresh->names[fresh->count++] = variable;
}

static bool allocates_small_object(const IrInstruction *instruction)
{
    if (instruction->op == IR_NEW_OBJECT)
        return instruction->type->base_size < GC_LARGE_OBJECT_SIZE / 2;
    if (instruction->op != IR_NEW_VECTOR || instruction->a.kind != OPERAND_INTEGER)
        return false;
    uint64_t length = (uint64_t)instruction->a.integer;
    return length < GC_LARGE_OBJECT_SIZE && length * type_component_size(instruction->type) < GC_LARGE_OBJECT_SIZE / 2;
}

static void step(Fresh *fresh, const IrInstruction *instruction)
{
    bool gives_fresh =
        allocates_small_object(instruction) || (derives_pointer(instruction) && is_fresh(fresh, instruction->a));
    /* A check collects only on its way to throwing. */
    if (ir_is_safepoint(instruction) && instruction->op != IR_CHECK)
        fresh->count = 0;
    remove_name(fresh, instruction->result);
    if (instruction->op == IR_CALL)
        remove_name(fresh, instruction->call->second_result);
    if (gives_fresh)
        add_name(fresh, instruction->result);
}

/* What all predecessors agree on. One that comes later, round a loop, has no names yet, which is safe. */
static Fresh fresh_at_start(GraphNode *node, const Fresh *at_end)
{
    Fresh common = {0};
    if (node->is_entered_from_outside)
        return common;
    const Fresh *first = &at_end[node->predecessors.items[0]->index];
    for (uint32_t index = 0; index < first->count; index++) {
        bool is_in_all = true;
        VECTOR_EACH (predecessor, &node->predecessors)
            is_in_all &= has_name(&at_end[(*predecessor)->index], first->names[index]);
        if (is_in_all)
            add_name(&common, first->names[index]);
    }
    return common;
}

static bool needs_barrier(const IrInstruction *store, const Fresh *fresh, const bool *variable_may_be)
{
    if (is_fresh(fresh, store->a) || !may_be_in_heap(store->a, variable_may_be))
        return false;
    return store->op == IR_COPY || may_be_in_heap(store->b, variable_may_be);
}

void pass_remove_barriers(IrFunction *function)
{
    Graph graph = graph_of(function);
    const bool *may_be = find_heap_pointers(function, &graph);
    Fresh *at_end = ARENA_ARRAY(function->arena, Fresh, function->block_count);
    VECTOR_EACH (block, &graph.order) {
        Fresh fresh = fresh_at_start(&graph.nodes[(*block)->index], at_end);
        IR_EACH_INSTRUCTION (instruction, *block) {
            if (instruction->flags & IR_BARRIER && !needs_barrier(instruction, &fresh, may_be))
                instruction->flags &= (uint8_t)~IR_BARRIER;
            step(&fresh, instruction);
        }
        at_end[(*block)->index] = fresh;
    }
}
