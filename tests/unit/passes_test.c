/* What each pass of ir/passes removes, and what it must leave. */
#include "codegen/backend.h"
#include "gc/heap.h"
#include "ir/host.h"
#include "ir/lower.h"
#include "ir/passes/passes.h"
#include "ir/verify.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static Arena arena;
static IrBuilder builder;
static IrOperand parameter;
static Type small_class = {.base_size = 32, .storage = STORAGE_REFERENCE, .size = 8};
static Type vector = {.flags = TYPE_HAS_COMPONENTS | 8, .base_size = 24};
#define SOME_SYMBOL ir_symbol((const void *)0x1000)

static int start(void **state)
{
    (void)state;
    builder = ir_start_function(&arena, NULL, TIER_OPTIMIZED);
    parameter = ir_variable(ir_new_variable(builder.function, STORAGE_REFERENCE));
    VECTOR_PUSH_IN(&arena, &builder.function->parameters, parameter.variable);
    return 0;
}

static void finish_and_run(void (*pass)(IrFunction *function))
{
    ir_emit(&builder, IR_RETURN, NULL, ir_none, ir_none);
    pass(builder.function);
    const IrBlock *where;
    assert_null(ir_verify(builder.function, &where));
}

static int count_of(IrOp op)
{
    int count = 0;
    IR_EACH_BLOCK (block, builder.function)
        IR_EACH_INSTRUCTION (instruction, block)
            count += instruction->op == op;
    return count;
}

static IrOperand allocate(Type *type, IrOperand length)
{
    IrVariable *object = ir_new_variable(builder.function, STORAGE_REFERENCE);
    ir_emit(&builder, length.kind ? IR_NEW_VECTOR : IR_NEW_OBJECT, object, length, ir_none)->type = type;
    return ir_variable(object);
}

static const IrInstruction *store(IrOperand object, IrOperand value)
{
    IrInstruction *instruction = ir_store(&builder, STORAGE_REFERENCE, ir_displace(&builder, object, 8), value, 0);
    instruction->flags = IR_BARRIER;
    return instruction;
}

static IrOperand copy_of(IrOperand value)
{
    IrVariable *variable = ir_new_variable(builder.function, value.storage);
    ir_move(&builder, variable, value);
    return ir_variable(variable);
}

/* Starts a block that runs only sometimes, and gives the one after it. */
static IrBlock *begin_if(void)
{
    IrBlock *then = ir_new_block(&builder), *after = ir_new_block(&builder);
    ir_branch(&builder, IR_EQUAL, parameter, ir_null(), then, after);
    ir_enter_block(&builder, then);
    return after;
}

static void continue_in(IrBlock *block)
{
    ir_jump(&builder, block);
    ir_enter_block(&builder, block);
}

static void unused_results_and_unreachable_blocks_go(void **state)
{
    (void)state;
    IrOperand loaded = ir_load(&builder, STORAGE_I64, parameter, ALIAS_ANY);
    ir_binary(&builder, IR_ADD, ir_binary(&builder, IR_ADD, loaded, loaded), loaded);
    store(parameter, ir_binary(&builder, IR_XOR, loaded, ir_int64(1)));
    IrBlock *end = ir_new_block(&builder);
    ir_jump(&builder, end);
    ir_enter_block(&builder, ir_new_block(&builder));
    ir_call(&builder, SOME_SYMBOL, STORAGE_VOID, NULL, 0);
    continue_in(end);
    finish_and_run(pass_remove_dead_code);
    assert_int_equal(count_of(IR_ADD) + count_of(IR_CALL), 0);
    assert_int_equal(count_of(IR_XOR) + count_of(IR_LOAD), 2);
}

static void a_pad_stays_only_if_a_safepoint_leads_to_it(void **state)
{
    (void)state;
    IrRegion regions[2];
    builder.function->regions = regions;
    builder.function->region_count = 2;
    for (int32_t region = 0; region < 2; region++) {
        IrBlock *body = ir_new_block(&builder), *pad = ir_new_block(&builder), *after = ir_new_block(&builder);
        regions[region] = (IrRegion){.parent = IR_NO_REGION, .pad = pad};
        body->region = region;
        continue_in(body);
        if (region == 0)
            ir_call(&builder, SOME_SYMBOL, STORAGE_VOID, NULL, 0);
        ir_jump(&builder, after);
        ir_enter_block(&builder, pad);
        store(parameter, parameter);
        continue_in(after);
    }
    finish_and_run(pass_remove_dead_code);
    assert_int_equal(count_of(IR_STORE), 1);
}

static void a_new_object_needs_no_barrier_until_a_safepoint(void **state)
{
    (void)state;
    IrOperand object = allocate(&small_class, ir_none), this = copy_of(object);
    ir_check(&builder, IR_EQUAL, parameter, ir_null(), (Code)0x1000);
    IrBlock *after = begin_if();
    const IrInstruction *in_branch = store(this, parameter);
    continue_in(after);
    const IrInstruction *after_branch = store(object, parameter), *into_other = store(parameter, object);
    after = begin_if();
    ir_call(&builder, SOME_SYMBOL, STORAGE_VOID, NULL, 0);
    continue_in(after);
    const IrInstruction *after_call = store(object, parameter);
    finish_and_run(pass_remove_barriers);
    assert_false(in_branch->flags | after_branch->flags);
    assert_true(into_other->flags & after_call->flags);
}

static void reassigned_older_and_large_objects_keep_their_barriers(void **state)
{
    (void)state;
    IrOperand older = allocate(&small_class, ir_none), object = allocate(&vector, ir_int64(4));
    const IrInstruction *into_small = store(object, parameter), *into_older = store(older, parameter);
    IrBlock *loop = ir_new_block(&builder), *after = ir_new_block(&builder);
    continue_in(loop);
    const IrInstruction *in_loop = store(object, parameter);
    ir_move(&builder, object.variable, parameter);
    ir_branch(&builder, IR_EQUAL, parameter, ir_null(), loop, after);
    ir_enter_block(&builder, after);
    const IrInstruction *into_large = store(allocate(&vector, ir_int64(GC_LARGE_OBJECT_SIZE / 8)), parameter);
    finish_and_run(pass_remove_barriers);
    assert_false(into_small->flags);
    assert_true(into_older->flags & in_loop->flags & into_large->flags);
}

static void what_lies_outside_the_heap_needs_no_barrier(void **state)
{
    (void)state;
    IrOperand local = ir_address_of(ir_new_memory(builder.function, &small_class)), either = copy_of(local);
    const IrInstruction *into_local = store(copy_of(local), parameter), *into_either = store(either, parameter);
    const IrInstruction *of_null = store(parameter, copy_of(ir_null())), *of_literal = store(parameter, SOME_SYMBOL);
    ir_move(&builder, either.variable, parameter);
    finish_and_run(pass_remove_barriers);
    assert_false(into_local->flags | of_null->flags | of_literal->flags);
    assert_true(into_either->flags);
}

static int64_t polls;

static void count_poll(void)
{
    polls++;
}

/* Makes every poll stop, and count itself. */
static void start_host(void)
{
    Error error = {0};
    assert_true(near_start(&error));
    uint8_t jump[14] = {0xFF, 0x25};
    memcpy(jump + 6, &(uintptr_t){(uintptr_t)count_poll}, sizeof(uintptr_t));
    ir_host.helpers[HELPER_POLL] = near_allocate_code(sizeof jump, 16);
    memcpy(near_writable(ir_host.helpers[HELPER_POLL]), jump, sizeof jump);
    ir_host.safepoint_requested = memset(near_allocate(sizeof(uint32_t)), 1, sizeof(uint32_t));
}

typedef int32_t Sum(int32_t start, int32_t end);

/* for (i = start; i < end; i += step) sum += i; or the same as a do loop. */
static Sum *compile_sum(bool tests_first, int32_t step)
{
    builder = ir_start_function(&arena, NULL, TIER_OPTIMIZED);
    IrFunction *function = builder.function;
    IrVariable *counter = ir_new_variable(function, STORAGE_I32), *end = ir_new_variable(function, STORAGE_I32);
    IrVariable *sum = ir_new_variable(function, STORAGE_I32);
    VECTOR_PUSH_IN(&arena, &function->parameters, counter);
    VECTOR_PUSH_IN(&arena, &function->parameters, end);
    function->results[0] = STORAGE_I32;
    IrBlock *body = ir_new_block(&builder), *test = ir_new_block(&builder), *done = ir_new_block(&builder);
    ir_move(&builder, sum, ir_int32(0));
    ir_jump(&builder, tests_first ? test : body);
    ir_enter_block(&builder, body);
    ir_emit(&builder, IR_POLL, NULL, ir_none, ir_none);
    ir_move(&builder, sum, ir_binary(&builder, IR_ADD, ir_variable(sum), ir_variable(counter)));
    ir_move(&builder, counter, ir_binary(&builder, IR_ADD, ir_variable(counter), ir_int32(step)));
    continue_in(test);
    ir_branch(&builder, IR_LESS, ir_variable(counter), ir_variable(end), body, done);
    ir_enter_block(&builder, done);
    ir_emit(&builder, IR_RETURN, NULL, ir_variable(sum), ir_none);
    pass_strip_mine(function);
    ir_lower(function);
    const char *reason;
    const CompiledCode *code = optimized_compile(function, &reason);
    assert_non_null(code);
    return (Sum *)code->start;
}

static void a_counted_loop_polls_once_in_a_strip(void **state)
{
    (void)state;
    start_host();
    const int32_t starts[] = {0, -5, INT32_MIN, INT32_MAX - 3 * STRIP_LENGTH - 1};
    const int32_t lengths[] = {1, 7, STRIP_LENGTH, STRIP_LENGTH + 1, 3 * STRIP_LENGTH + 1};
    for (int tests_first = 0; tests_first < 2; tests_first++) {
        Sum *sum = compile_sum(tests_first, 1);
        assert_int_equal(sum(9, 2), tests_first ? 0 : 9);
        for (size_t index = 0; index < COUNT_OF(starts) * COUNT_OF(lengths); index++) {
            int64_t start = starts[index % COUNT_OF(starts)], length = lengths[index / COUNT_OF(starts)];
            polls = 0;
            assert_int_equal(sum(start, start + length), (int32_t)(start * length + length * (length - 1) / 2));
            assert_int_equal(polls, (length - 1) / STRIP_LENGTH);
        }
    }
}

/* It could step over the bound, wrap and never end. */
static void a_loop_with_another_step_counts_its_turns(void **state)
{
    (void)state;
    start_host();
    polls = 0;
    assert_int_equal(compile_sum(true, 2)(0, 6 * STRIP_LENGTH + 2),
                     (int32_t)(3LL * STRIP_LENGTH * (3 * STRIP_LENGTH + 1)));
    assert_int_equal(polls, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(unused_results_and_unreachable_blocks_go, start),
        cmocka_unit_test_setup(a_pad_stays_only_if_a_safepoint_leads_to_it, start),
        cmocka_unit_test_setup(a_new_object_needs_no_barrier_until_a_safepoint, start),
        cmocka_unit_test_setup(reassigned_older_and_large_objects_keep_their_barriers, start),
        cmocka_unit_test_setup(what_lies_outside_the_heap_needs_no_barrier, start),
        cmocka_unit_test(a_counted_loop_polls_once_in_a_strip),
        cmocka_unit_test(a_loop_with_another_step_counts_its_turns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
