#include "ir/passes/escape.h"

#include "ir/liveness.h"

enum { LARGEST_OBJECT = 256, MOST_HANDOVERS = 4 };

static bool is_candidate(const IrInstruction *instruction)
{
    const Type *type = instruction->type;
    if (instruction->op == IR_NEW_OBJECT)
        return type->base_size <= LARGEST_OBJECT && !(type->flags & TYPE_HAS_FINALIZER);
    if (instruction->op != IR_NEW_VECTOR || type->kind != ELEMENT_VECTOR || instruction->a.kind != OPERAND_INTEGER)
        return false;
    int64_t length = instruction->a.integer;
    return length > 0 && length <= LARGEST_OBJECT &&
           type->base_size + length * type_component_size(type) <= LARGEST_OBJECT;
}

static bool is_address(const IrInstruction *instruction, uint32_t operand)
{
    IrOp op = instruction->op;
    return op == IR_COPY || (operand == 0 && (op == IR_LOAD || op == IR_STORE || op == IR_ZERO));
}

static void survey(Escapes *escapes, IrBlock *block, IrInstruction *instruction)
{
    if (!block->is_cold && escapes->candidates.count < MOST_CANDIDATES && is_candidate(instruction))
        VECTOR_PUSH_IN(escapes->function->arena, &escapes->candidates, (Candidate){instruction, block, 0});
    for (uint32_t index = 0; index < ir_operand_count(instruction); index++) {
        const IrOperand *operand = ir_operand(instruction, index);
        if (operand->kind == OPERAND_ADDRESS && (!is_address(instruction, index) || operand->variable->is_pinned))
            escapes->is_exposed[operand->variable->index] = true;
    }
}

/* Where pointers flow. Every set only grows, and each function says whether it has changed one. */

static bool grow(Objects *set, Objects more)
{
    bool grows = more & ~*set;
    *set |= more;
    return grows;
}

static bool is_private(const Escapes *escapes, IrOperand address)
{
    return address.kind == OPERAND_ADDRESS && !escapes->is_exposed[address.variable->index];
}

static Objects read_through(const Escapes *escapes, IrOperand address)
{
    if (is_private(escapes, address))
        return escapes->targets[address.variable->index];
    Objects holders = escapes_targets(escapes, address), found = holders & OTHER_OBJECTS;
    EACH_OBJECT (holder, holders)
        found |= escapes->candidates.items[holder].contents;
    return found;
}

static bool write_through(Escapes *escapes, IrOperand address, Objects value)
{
    if (is_private(escapes, address))
        return grow(&escapes->targets[address.variable->index], value);
    Objects holders = escapes_targets(escapes, address);
    bool changed = holders & OTHER_OBJECTS && grow(&escapes->escaped, value);
    EACH_OBJECT (holder, holders)
        changed |= grow(&escapes->candidates.items[holder].contents, value);
    return changed;
}

static Objects all_operands(const Escapes *escapes, IrInstruction *instruction)
{
    Objects objects = 0;
    for (uint32_t index = 0; index < ir_operand_count(instruction); index++)
        objects |= escapes_targets(escapes, *ir_operand(instruction, index));
    return objects;
}

static bool is_cold_call(const IrBlock *block, const IrInstruction *instruction)
{
    return block->is_cold && instruction->op == IR_CALL && ir_is_safepoint(instruction);
}

static Objects made_by(const Escapes *escapes, const IrInstruction *instruction)
{
    VECTOR_EACH (candidate, &escapes->candidates)
        if (candidate->allocation == instruction)
            return (Objects)1 << (candidate - escapes->candidates.items);
    return OTHER_OBJECTS;
}

static bool assign(Escapes *escapes, const IrVariable *variable, Objects value)
{
    return variable && grow(&escapes->targets[variable->index], value);
}

static bool follow_other(Escapes *escapes, const IrBlock *block, IrInstruction *instruction)
{
    bool changed = grow(is_cold_call(block, instruction) ? &escapes->handed_over : &escapes->escaped,
                        all_operands(escapes, instruction));
    if (instruction->op == IR_CALL)
        changed |= assign(escapes, instruction->call->second_result, OTHER_OBJECTS);
    return assign(escapes, instruction->result, OTHER_OBJECTS) || changed;
}

static bool follow(Escapes *escapes, const IrBlock *block, IrInstruction *instruction)
{
    IrOperand a = instruction->a, b = instruction->b;
    switch (instruction->op) {
    case IR_NEW_OBJECT:
    case IR_NEW_VECTOR: return assign(escapes, instruction->result, made_by(escapes, instruction));
    case IR_MOVE: return assign(escapes, instruction->result, escapes_targets(escapes, a));
    case IR_INDEX: {
        bool index_escapes = grow(&escapes->escaped, escapes_targets(escapes, b));
        return assign(escapes, instruction->result,
                      escapes_targets(escapes, a) | (a.kind == OPERAND_VARIABLE ? 0 : OTHER_OBJECTS)) ||
               index_escapes;
    }
    case IR_LOAD:
        return assign(escapes, instruction->result,
                      storage_is_traced(instruction->storage) ? read_through(escapes, a) : OTHER_OBJECTS);
    case IR_STORE:
        return storage_is_traced(instruction->storage) ? write_through(escapes, a, escapes_targets(escapes, b))
                                                       : grow(&escapes->escaped, escapes_targets(escapes, b));
    case IR_COPY:
        return (instruction->type->references.count || instruction->type->byrefs.count) &&
               write_through(escapes, a, read_through(escapes, b));
    case IR_COMPARE: return assign(escapes, instruction->result, OTHER_OBJECTS);
    case IR_ZERO:
    case IR_BRANCH:
    case IR_CHECK:
    case IR_KEEP_ALIVE: return false;
    default: return follow_other(escapes, block, instruction);
    }
}

/* What reaches the heap takes its contents along, and gets others. A handover can correct only register variables. */
static bool follow_contents(Escapes *escapes)
{
    bool changed = false;
    Objects held = 0;
    EACH_OBJECT (index, escapes->escaped | escapes->handed_over) {
        changed |= grow(&escapes->candidates.items[index].contents, OTHER_OBJECTS);
        changed |= grow(&escapes->escaped, escapes->candidates.items[index].contents);
    }
    VECTOR_EACH (candidate, &escapes->candidates)
        held |= candidate->contents;
    VECTOR_EACH (variable, &escapes->function->variables)
        held |= (*variable)->in_memory ? escapes->targets[(*variable)->index] : 0;
    return grow(&escapes->escaped, held & escapes->handed_over) || changed;
}

static void follow_all(Escapes *escapes)
{
    for (bool changed = true; changed;) {
        changed = follow_contents(escapes);
        VECTOR_EACH (block, &escapes->graph.order)
            IR_EACH_INSTRUCTION (instruction, *block)
                changed |= follow(escapes, *block, instruction);
    }
}

/* Lifetimes. An allocation has one place in the frame, so its last object must be dead when it runs again. */

static Objects with_contents(const Escapes *escapes, Objects objects)
{
    for (bool changed = true; changed;) {
        changed = false;
        EACH_OBJECT (index, objects)
            changed |= grow(&objects, escapes->candidates.items[index].contents);
    }
    return objects;
}

/* A cycle through a block has an edge that passes it backwards. */
static bool may_repeat(const Escapes *escapes, const IrBlock *block)
{
    const GraphNode *nodes = escapes->graph.nodes;
    uint32_t position = nodes[block->index].position;
    for (size_t later = position; later < escapes->graph.order.count; later++) {
        const IrBlock *source = escapes->graph.order.items[later], *pad = ir_pad_of(escapes->function, source);
        if (pad && nodes[pad->index].is_reachable && nodes[pad->index].position <= position)
            return true;
        for (uint32_t index = 0; index < source->target_count; index++)
            if (nodes[source->targets[index]->index].position <= position)
                return true;
    }
    return false;
}

/* When a memory variable is dead is not known. */
static void check_memory_variables(Escapes *escapes)
{
    Objects held = 0;
    VECTOR_EACH (variable, &escapes->function->variables)
        held |= (*variable)->in_memory ? escapes->targets[(*variable)->index] : 0;
    EACH_OBJECT (index, with_contents(escapes, held) & ~escapes->escaped)
        if (may_repeat(escapes, escapes->candidates.items[index].block))
            escapes->escaped |= (Objects)1 << index;
}

static void note_handover(Escapes *escapes, IrInstruction *call, const LiveSet *live)
{
    Handover handover = {.call = call, .objects = all_operands(escapes, call) & ~escapes->escaped};
    for (uint32_t index = 0; index < live->count; index++)
        if (escapes->targets[live->members[index]->index] & handover.objects)
            VECTOR_PUSH_IN(escapes->function->arena, &handover.live, live->members[index]);
    if (handover.objects)
        VECTOR_PUSH_IN(escapes->function->arena, &escapes->handovers, handover);
}

static Objects in_use(const Escapes *escapes, const LiveSet *live)
{
    Objects objects = 0;
    for (uint32_t index = 0; index < live->count; index++)
        objects |= escapes->targets[live->members[index]->index];
    return with_contents(escapes, objects);
}

static void check_block(Escapes *escapes, Liveness *liveness, const IrBlock *block)
{
    InstructionList instructions = {0};
    IR_EACH_INSTRUCTION (instruction, block)
        VECTOR_PUSH_IN(escapes->function->arena, &instructions, instruction);
    const LiveSet *live = liveness_at_end(liveness, block);
    while (instructions.count) {
        IrInstruction *instruction = instructions.items[--instructions.count];
        liveness_step_into(liveness, block, instruction);
        if (instruction->op == IR_NEW_OBJECT || instruction->op == IR_NEW_VECTOR)
            escapes->escaped |= in_use(escapes, live) & made_by(escapes, instruction);
        /* A pointer that may change at any turn would cost a loop more than the allocation does. */
        Objects given =
            is_cold_call(block, instruction) ? all_operands(escapes, instruction) & escapes_kept(escapes) : 0;
        if (given && !instruction->call->never_returns && may_repeat(escapes, block))
            escapes->escaped |= given & in_use(escapes, live);
        liveness_step_back(liveness, instruction);
        if (given)
            note_handover(escapes, instruction, live);
    }
}

static bool may_hold_pointer(const IrVariable *variable)
{
    return storage_is_word(variable->storage);
}

static void check_lifetimes(Escapes *escapes)
{
    check_memory_variables(escapes);
    Liveness *liveness = liveness_compute(escapes->function, may_hold_pointer);
    VECTOR_EACH (block, &escapes->graph.order)
        check_block(escapes, liveness, *block);
    EACH_OBJECT (index, escapes->handed_over) {
        int count = 0;
        VECTOR_EACH (handover, &escapes->handovers)
            count += (int)(handover->objects >> index & 1);
        escapes->escaped |= (Objects)(count > MOST_HANDOVERS) << index;
    }
}

Escapes escapes_find(IrFunction *function)
{
    Escapes escapes = {.function = function,
                       .graph = graph_of(function),
                       .targets = ARENA_ARRAY(function->arena, Objects, function->variables.count),
                       .is_exposed = ARENA_ARRAY(function->arena, bool, function->variables.count)};
    VECTOR_EACH (block, &escapes.graph.order)
        IR_EACH_INSTRUCTION (instruction, *block)
            survey(&escapes, *block, instruction);
    escapes.escaped = OTHER_OBJECTS;
    if (!escapes.candidates.count)
        return escapes;
    VECTOR_EACH (parameter, &function->parameters)
        escapes.targets[(*parameter)->index] = OTHER_OBJECTS;
    follow_all(&escapes);
    if (escapes_kept(&escapes)) {
        check_lifetimes(&escapes);
        follow_all(&escapes);
    }
    return escapes;
}
