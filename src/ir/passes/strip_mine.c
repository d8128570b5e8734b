/* A poll is a call that may change memory, so a loop with one is neither vectorised nor relieved of its field loads.
 *
 *     while (i < n) { poll; body; i++; }     becomes     again: stop = i + STRIP_LENGTH;
 *                                                               while (i < min(n, stop)) { body; i++; }
 *                                                               if (i < n) { poll; goto again; }
 *
 * `n` may change and the body may leave early. Since `i` rises by one at each turn, a strip always ends.
 * Any other inner loop without calls gets a counter of its own, which costs it one instruction a turn. */
#include "ir/builder.h"
#include "ir/passes/graph.h"
#include "ir/passes/passes.h"

typedef struct {
    IrFunction *function;
    Graph *graph;
    const IrBlock **header_of; /* By IrBlock.index: the last loop that was found to hold it. */

    IrBlock *header, *latch;
    BlockList blocks;
    IrOrigin poll;

    bool is_counted; /* Then the rest is known. */
    IrBlock *test;
    uint32_t stay;         /* The target of `test` that is taken if `counter condition bound`. */
    IrCondition condition; /* Less, or less or equal. */
    IrVariable *counter;
    IrOperand bound;
} Loop;

static bool holds(const Loop *loop, const IrBlock *block)
{
    return loop->header_of[block->index] == loop->header;
}

static GraphNode *node_of(const Loop *loop, const IrBlock *block)
{
    return &loop->graph->nodes[block->index];
}

static bool find_only_latch(Loop *loop)
{
    VECTOR_EACH (predecessor, &node_of(loop, loop->header)->predecessors) {
        if (!graph_goes_back(loop->graph, *predecessor, loop->header))
            continue;
        if (loop->latch)
            return false;
        loop->latch = *predecessor;
    }
    return loop->latch != NULL;
}

static void add_block(Loop *loop, IrBlock *block)
{
    if (!holds(loop, block))
        VECTOR_PUSH_IN(loop->function->arena, &loop->blocks, block);
    loop->header_of[block->index] = loop->header;
}

/* False if another loop lies inside, or if there is a way in that avoids the header. */
static bool find_blocks(Loop *loop)
{
    add_block(loop, loop->header);
    add_block(loop, loop->latch);
    for (size_t index = 1; index < loop->blocks.count; index++) {
        IrBlock *block = loop->blocks.items[index];
        if (node_of(loop, block)->is_entered_from_outside || graph_goes_back(loop->graph, loop->header, block))
            return false;
        VECTOR_EACH (predecessor, &node_of(loop, block)->predecessors) {
            if (graph_goes_back(loop->graph, *predecessor, block))
                return false;
            add_block(loop, *predecessor);
        }
    }
    return !node_of(loop, loop->header)->is_entered_from_outside;
}

static bool only_polls_and_checks(Loop *loop)
{
    bool polls = false;
    VECTOR_EACH (block, &loop->blocks) {
        IR_EACH_INSTRUCTION (instruction, *block) {
            if (instruction->op == IR_POLL) {
                polls = true;
                loop->poll = instruction->origin;
            } else if (ir_ops[instruction->op].effects & EFFECT_CALLS && instruction->op != IR_CHECK) {
                return false;
            }
        }
    }
    return polls;
}

/* The last instruction of the block before `user` that assigns the operand, or NULL. */
static const IrInstruction *assignment_before(const IrBlock *block, const IrInstruction *user, IrOperand operand)
{
    const IrInstruction *last = NULL;
    for (const IrInstruction *instruction = block->first; instruction != user; instruction = instruction->next)
        if (operand.kind == OPERAND_VARIABLE && instruction->result == operand.variable)
            last = instruction;
    return last;
}

/* The variable that the operand is at `user`, or is a copy of. NULL for a constant. */
static IrVariable *original_of(const IrBlock *block, const IrInstruction *user, IrOperand operand)
{
    const IrInstruction *copy = assignment_before(block, user, operand);
    if (copy && copy->op == IR_MOVE && copy->a.kind == OPERAND_VARIABLE && !copy->result->is_source &&
        assignment_before(block, user, copy->a) == assignment_before(block, copy, copy->a))
        return copy->a.variable;
    return operand.kind == OPERAND_VARIABLE ? operand.variable : NULL;
}

/* Whether running it a second time changes nothing. */
static bool is_repeatable(IrBlock *block)
{
    IR_EACH_INSTRUCTION (instruction, block) {
        uint8_t effects = ir_ops[instruction->op].effects;
        if (effects & EFFECT_MEMORY && (instruction->op != IR_LOAD || instruction->flags & IR_VOLATILE))
            return false;
        for (uint32_t index = 0; index < ir_operand_count(instruction); index++) {
            IrOperand operand = *ir_operand(instruction, index);
            if (!assignment_before(block, instruction, operand) && assignment_before(block, NULL, operand))
                return false;
        }
    }
    return true;
}

static bool take_test(Loop *loop, IrBlock *block)
{
    const IrInstruction *branch = block->last;
    if (branch->op != IR_BRANCH || holds(loop, block->targets[0]) == holds(loop, block->targets[1]))
        return false;
    bool stays_if_taken = holds(loop, block->targets[0]);
    IrCondition condition = stays_if_taken ? branch->condition : ir_opposite(branch->condition, branch->a.storage);
    if (branch->a.storage != STORAGE_I32 || condition < IR_LESS || condition > IR_LESS_OR_EQUAL)
        return false;
    bool is_counter_first = condition == IR_LESS || condition == IR_LESS_OR_EQUAL;
    loop->condition = condition == IR_LESS || condition == IR_GREATER ? IR_LESS : IR_LESS_OR_EQUAL;
    loop->test = block;
    loop->stay = !stays_if_taken;
    loop->counter = original_of(block, branch, is_counter_first ? branch->a : branch->b);
    loop->bound = is_counter_first ? branch->b : branch->a;
    return loop->counter != NULL;
}

/* Whether every turn passes through it: it is the header, or the only way to the latch. */
static bool runs_at_every_turn(const Loop *loop, const IrBlock *block)
{
    const IrBlock *earlier = loop->latch;
    while (earlier != block && earlier != loop->header && node_of(loop, earlier)->predecessors.count == 1)
        earlier = node_of(loop, earlier)->predecessors.items[0];
    return earlier == block || block == loop->header;
}

static bool adds_one(const IrBlock *block, const IrInstruction *assignment)
{
    const IrInstruction *sum =
        assignment->op == IR_MOVE ? assignment_before(block, assignment, assignment->a) : assignment;
    return sum && sum->op == IR_ADD && ir_is_integer(sum->b, 1) &&
           original_of(block, sum, sum->a) == assignment->result;
}

static bool counts_up_by_one(Loop *loop)
{
    uint32_t assignments = 0;
    VECTOR_EACH (block, &loop->blocks) {
        IR_EACH_INSTRUCTION (instruction, *block) {
            if (instruction->result != loop->counter)
                continue;
            if (!adds_one(*block, instruction) || !runs_at_every_turn(loop, *block))
                return false;
            assignments++;
        }
    }
    return assignments == 1;
}

/* A new strip starts at the header, so the test must come last in a turn, or first and be fit to repeat. */
static bool is_counted(Loop *loop)
{
    const BlockList *before = &node_of(loop, loop->latch)->predecessors;
    bool only_polls =
        loop->latch->first->op == IR_POLL && loop->latch->first->next->op == IR_JUMP && before->count == 1;
    if (take_test(loop, only_polls ? before->items[0] : loop->latch) && counts_up_by_one(loop))
        return true;
    return take_test(loop, loop->header) && is_repeatable(loop->header) && counts_up_by_one(loop);
}

/* a if `a condition b`, else b. LLVM turns the branch into a minimum or maximum. */
static IrOperand choose(IrBuilder *builder, IrCondition condition, IrOperand a, IrOperand b)
{
    IrVariable *result = ir_new_variable(builder->function, STORAGE_I32);
    IrBlock *other = ir_new_block(builder), *done = ir_new_block(builder);
    ir_move(builder, result, a);
    ir_branch(builder, condition, a, b, done, other);
    ir_enter_block(builder, other);
    ir_move(builder, result, b);
    ir_join(builder, done);
    return ir_variable(result);
}

/* Goes through the function, not the graph, since an earlier loop's exit may have moved to a new block. */
static void redirect_entries(const Loop *loop, IrBlock *entry)
{
    IR_EACH_BLOCK (block, loop->function)
        for (uint32_t index = 0; index < block->target_count; index++)
            if (block->targets[index] == loop->header && block != loop->latch)
                block->targets[index] = entry;
}

/* Gives the block that starts a strip. */
static IrBlock *add_entry(const Loop *loop, IrVariable *stop)
{
    IrBuilder builder = {.function = loop->function, .block = loop->header, .origin = loop->poll};
    IrOperand counter = ir_variable(loop->counter);
    IrVariable *initial = ir_new_variable(loop->function, STORAGE_I32);
    IrBlock *entry = ir_new_block(&builder), *strip = ir_new_block(&builder);
    redirect_entries(loop, entry);
    ir_enter_block(&builder, entry);
    ir_move(&builder, initial, counter);
    ir_join(&builder, strip);
    /* This changes nothing, but lets LLVM see that a counter that starts at zero is never negative. */
    ir_move(&builder, loop->counter, choose(&builder, IR_GREATER, counter, ir_variable(initial)));
    IrOperand base = choose(&builder, IR_LESS, counter, ir_int32(INT32_MAX - STRIP_LENGTH));
    ir_move(&builder, stop, ir_binary(&builder, IR_ADD, base, ir_int32(STRIP_LENGTH)));
    ir_jump(&builder, loop->header);
    return strip;
}

static void poll_and_start(IrBuilder *builder, IrBlock *poll, IrBlock *strip)
{
    ir_enter_block(builder, poll);
    poll->region = IR_NO_REGION;
    ir_emit(builder, IR_POLL, NULL, ir_none, ir_none);
    ir_jump(builder, strip);
}

static void count_turns(Loop *loop)
{
    IrBuilder builder = {.function = loop->function, .block = loop->latch, .origin = loop->poll};
    IrVariable *left = ir_new_variable(loop->function, STORAGE_I64);
    IrBlock *strip = ir_new_block(&builder), *count = ir_new_block(&builder), *poll = ir_new_cold_block(&builder);
    redirect_entries(loop, strip);
    for (uint32_t index = 0; index < loop->latch->target_count; index++)
        if (loop->latch->targets[index] == loop->header)
            loop->latch->targets[index] = count;
    ir_enter_block(&builder, count);
    ir_move(&builder, left, ir_binary(&builder, IR_ADD, ir_variable(left), ir_int64(-1)));
    ir_branch(&builder, IR_NOT_EQUAL, ir_variable(left), ir_int64(0), loop->header, poll);
    poll_and_start(&builder, poll, strip);
    ir_enter_block(&builder, strip);
    ir_move(&builder, left, ir_int64(STRIP_LENGTH));
    ir_jump(&builder, loop->header);
}

static void limit_counter(Loop *loop)
{
    IrVariable *stop = ir_new_variable(loop->function, STORAGE_I32);
    IrBlock *strip = add_entry(loop, stop);

    IrBlock *stay = loop->test->targets[loop->stay], *exit = loop->test->targets[!loop->stay];
    block_remove_all(loop->test, IR_BRANCH);
    IrBuilder builder = {.function = loop->function, .block = loop->test, .origin = loop->poll};
    IrOperand counter = ir_variable(loop->counter), limit = choose(&builder, IR_LESS, loop->bound, ir_variable(stop));
    IrBlock *strip_end = ir_new_block(&builder), *poll = ir_new_cold_block(&builder);
    ir_branch(&builder, loop->condition, counter, limit, stay, strip_end);
    ir_enter_block(&builder, strip_end);
    ir_branch(&builder, loop->condition, counter, loop->bound, poll, exit);
    poll_and_start(&builder, poll, strip);
}

/* A loop up to a small constant is short, unless it starts far below zero, and LLVM may unroll it. */
static void strip_mine(Loop *loop)
{
    VECTOR_EACH (block, &loop->blocks)
        block_remove_all(*block, IR_POLL);
    if (!loop->is_counted)
        count_turns(loop);
    else if (loop->bound.kind != OPERAND_INTEGER || loop->bound.integer < 0 || loop->bound.integer > STRIP_LENGTH)
        limit_counter(loop);
}

/* Inner loops share no blocks, so all are found before any is changed. */
void pass_strip_mine(IrFunction *function)
{
    Graph graph = graph_of(function);
    const IrBlock **header_of = ARENA_ARRAY(function->arena, const IrBlock *, function->block_count);
    VECTOR(Loop) loops = {0};
    VECTOR_EACH (header, &graph.order) {
        Loop loop = {.function = function, .graph = &graph, .header_of = header_of, .header = *header};
        if (find_only_latch(&loop) && find_blocks(&loop) && only_polls_and_checks(&loop)) {
            loop.is_counted = is_counted(&loop);
            VECTOR_PUSH_IN(function->arena, &loops, loop);
        }
    }
    VECTOR_EACH (loop, &loops)
        strip_mine(loop);
}
