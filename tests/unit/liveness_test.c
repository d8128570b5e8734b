/* Liveness on random flow graphs, against a search forwards from each point for a read. */
#include "ir/builder.h"
#include "ir/liveness.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum { BLOCKS = 9, VARIABLES = 6, UNTRACKED = 0, LONGEST_BLOCK = 5 };

static uint32_t below(uint32_t limit)
{
    return (uint32_t)lrand48() % limit;
}

static bool is_tracked(const IrVariable *variable)
{
    return variable->index != UNTRACKED;
}

static IrVariable *any_variable(const IrBuilder *builder)
{
    return builder->function->variables.items[below(VARIABLES)];
}

static void add_instruction(IrBuilder *builder)
{
    IrOperand value = below(2) ? ir_variable(any_variable(builder)) : ir_int64(0);
    if (below(3)) {
        ir_move(builder, any_variable(builder), value);
        return;
    }
    IrInstruction *call = ir_call(builder, ir_int64(0), STORAGE_VOID, &value, 1);
    call->result = any_variable(builder);
    call->call->second_result = below(2) ? any_variable(builder) : NULL;
    call->call->is_leaf = below(4) == 0;
}

static IrFunction *random_function(Arena *arena)
{
    IrBuilder builder = ir_start_function(arena, NULL, TIER_BASELINE);
    IrBlock *blocks[BLOCKS] = {builder.block};
    for (int index = 0; index < VARIABLES; index++)
        ir_new_variable(builder.function, STORAGE_I64);
    for (int index = 1; index < BLOCKS; index++)
        blocks[index] = ir_new_block(&builder);
    builder.function->regions = ARENA_ARRAY(arena, IrRegion, 2);
    builder.function->region_count = 2;
    for (int index = 0; index < 2; index++)
        builder.function->regions[index].pad = blocks[1 + below(BLOCKS - 1)];
    for (int index = 0; index < BLOCKS; index++) {
        if (index)
            ir_enter_block(&builder, blocks[index]);
        builder.block->region = (int32_t)below(3) - 1;
        for (uint32_t count = below(LONGEST_BLOCK); count; count--)
            add_instruction(&builder);
        IrBlock *targets[] = {blocks[1 + below(BLOCKS - 1)], blocks[1 + below(BLOCKS - 1)]};
        if (below(4))
            ir_switch(&builder, ir_int32(0), targets, 1 + below(2));
        else
            ir_emit(&builder, IR_RETURN, NULL, ir_variable(any_variable(&builder)), ir_none);
    }
    return builder.function;
}

typedef struct {
    const IrFunction *function;
    const IrVariable *variable;
    bool is_visited[BLOCKS];
} Search;

static bool is_read_from(Search *search, const IrBlock *block, IrInstruction *instruction);

static bool is_read_in(Search *search, const IrBlock *block)
{
    if (!block || search->is_visited[block->index])
        return false;
    search->is_visited[block->index] = true;
    return is_read_from(search, block, block->first);
}

static bool is_read_from(Search *search, const IrBlock *block, IrInstruction *instruction)
{
    for (; instruction; instruction = instruction->next) {
        for (uint32_t index = 0; index < ir_operand_count(instruction); index++)
            if (ir_operand(instruction, index)->variable == search->variable)
                return true;
        if (ir_is_safepoint(instruction) && is_read_in(search, ir_pad_of(search->function, block)))
            return true;
        if (instruction->result == search->variable ||
            (instruction->op == IR_CALL && instruction->call->second_result == search->variable))
            return false;
    }
    for (uint32_t index = 0; index < block->target_count; index++)
        if (is_read_in(search, block->targets[index]))
            return true;
    return false;
}

static void check_set(const IrFunction *function, const LiveSet *set, const IrBlock *block, IrInstruction *before)
{
    VECTOR_EACH (variable, &function->variables) {
        bool is_live = is_tracked(*variable) && is_read_from(&(Search){function, *variable, {0}}, block, before);
        assert_int_equal(live_set_contains(set, *variable), is_live);
    }
}

/* Gives the working set, stepped back to just before the instruction. */
static const LiveSet *check_from(const IrFunction *function, Liveness *liveness, const IrBlock *block,
                                 IrInstruction *instruction)
{
    const LiveSet *set =
        instruction ? check_from(function, liveness, block, instruction->next) : liveness_at_end(liveness, block);
    if (instruction) {
        liveness_step_into(liveness, block, instruction);
        liveness_step_back(liveness, instruction);
    }
    check_set(function, set, block, instruction);
    return set;
}

static void random_graphs_agree_with_a_search(void **state)
{
    (void)state;
    enum { SEED = 1, COUNT = 3000 };
    print_message("seed %d\n", SEED);
    srand48(SEED);
    for (int round = 0; round < COUNT; round++) {
        Arena arena = {0};
        IrFunction *function = random_function(&arena);
        Liveness *liveness = liveness_compute(function, is_tracked);
        IR_EACH_BLOCK (block, function) {
            check_set(function, liveness_at_start(liveness, block), block, block->first);
            check_from(function, liveness, block, block->first);
        }
        arena_free(&arena);
    }
}

/* A bit for each block and variable would take 5 GB here. */
static void a_long_chain_has_one_variable_live_at_a_time(void **state)
{
    (void)state;
    Arena arena = {0};
    IrBuilder builder = ir_start_function(&arena, NULL, TIER_BASELINE);
    IrOperand value = ir_variable(ir_new_variable(builder.function, STORAGE_I64));
    for (int index = 0; index < 200000; index++) {
        IrBlock *next = ir_new_block(&builder);
        value = ir_binary(&builder, IR_ADD, value, value);
        ir_jump(&builder, next);
        ir_enter_block(&builder, next);
    }
    ir_emit(&builder, IR_RETURN, NULL, value, ir_none);
    Liveness *liveness = liveness_compute(builder.function, is_tracked);
    for (const IrBlock *block = builder.function->first_block->next; block; block = block->next) {
        const LiveSet *set = liveness_at_start(liveness, block);
        assert_int_equal(set->count, 1);
        assert_ptr_equal(set->members[0], block->first->a.variable);
    }
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_graphs_agree_with_a_search),
        cmocka_unit_test(a_long_chain_has_one_variable_live_at_a_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
