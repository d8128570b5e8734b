/* What each pass of ir/passes removes, and what it must leave. */
#include "gc/heap.h"
#include "ir/builder.h"
#include "ir/passes/passes.h"
#include "ir/verify.h"

#include <setjmp.h>
#include <stdarg.h>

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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(unused_results_and_unreachable_blocks_go, start),
        cmocka_unit_test_setup(a_pad_stays_only_if_a_safepoint_leads_to_it, start),
        cmocka_unit_test_setup(a_new_object_needs_no_barrier_until_a_safepoint, start),
        cmocka_unit_test_setup(reassigned_older_and_large_objects_keep_their_barriers, start),
        cmocka_unit_test_setup(what_lies_outside_the_heap_needs_no_barrier, start),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
