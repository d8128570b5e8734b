/* Both back ends, on random functions against an evaluator, and on the cases that chance does not reach.
 * In the environment, SEED and COUNT choose other random functions, and FILTER is a glob over the tests. */
#include "backend_test/world.h"

#include "codegen/backend.h"
#include "ir/builder.h"
#include "ir/print.h"
#include "ir/verify.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

static uint64_t setting(const char *name, uint64_t fallback)
{
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, 0) : fallback;
}

static CompiledCode *compile(IrFunction *function)
{
    const IrBlock *where;
    const char *reason = ir_verify(function, &where);
    CompiledCode *code = NULL;
    if (!reason)
        code = function->tier == TIER_BASELINE ? baseline_compile(function) : optimized_compile(function, &reason);
    if (!code)
        fail_msg("not compiled: %s", reason);
    return code;
}

static void take_world(World *copy)
{
    memcpy(world->thread_area, thread_area, THREAD_AREA_SIZE);
    memcpy(copy, world, sizeof(World));
}

static void check_random_function(uint64_t seed, Tier tier)
{
    Arena arena = {0};
    uint64_t arguments[MOST_ARGUMENTS];
    IrFunction *function = generate_function(&arena, seed, tier, arguments);
    World expected, actual;
    world_reset();
    evaluate_function(function, arguments);
    take_world(&expected);
    world_reset();
    uint32_t wrong_roots = world_run(function, compile(function), arguments);
    take_world(&actual);
    if (wrong_roots || memcmp((void *)&expected, (void *)&actual, sizeof(World)) != 0) {
        Text text = {0};
        ir_print(&text, function);
        fputs(text.bytes, stderr);
        fail_msg("SEED=%lu COUNT=1: %s", seed, wrong_roots ? "wrong roots" : "wrong results");
    }
    arena_free(&arena);
}

static void check_random_functions(Tier tier, uint64_t count)
{
    uint64_t seed = setting("SEED", 1);
    print_message("SEED=%lu\n", seed);
    for (uint64_t index = 0; index < setting("COUNT", count); index++)
        check_random_function(seed + index, tier);
}

static void random_baseline_code_agrees_with_the_evaluator(void **state)
{
    (void)state;
    check_random_functions(TIER_BASELINE, 4000);
}

static void random_optimized_code_agrees_with_the_evaluator(void **state)
{
    (void)state;
    check_random_functions(TIER_OPTIMIZED, 100);
}

static IrOperand add_parameter(IrBuilder *builder, Storage storage)
{
    IrVariable *parameter = ir_new_variable(builder->function, storage);
    VECTOR_PUSH_IN(builder->function->arena, &builder->function->parameters, parameter);
    return ir_variable(parameter);
}

static CompiledCode *compile_returning(IrBuilder *builder, IrOperand result)
{
    builder->function->results[0] = result.storage;
    ir_emit(builder, IR_RETURN, NULL, result, ir_none);
    CompiledCode *code = compile(builder->function);
    arena_free(builder->function->arena);
    return code;
}

static int64_t call(const CompiledCode *code, int64_t argument)
{
    return ((int64_t (*)(int64_t))code->start)(argument);
}

static void source_variables_lie_at_their_offsets(void **state)
{
    (void)state;
    Arena arena = {0};
    IrBuilder builder = ir_start_function(&arena, NULL, TIER_BASELINE);
    IrOperand offset = add_parameter(&builder, STORAGE_I64);
    for (int64_t value = 10; value < 13; value++) {
        IrVariable *variable = ir_new_variable(builder.function, STORAGE_I64);
        variable->is_source = true;
        ir_move(&builder, variable, ir_int64(value));
    }
    IrOperand frame = ir_unary(&builder, IR_FRAME_ADDRESS, STORAGE_I64, ir_none, 0);
    IrOperand value = ir_load(&builder, STORAGE_I64, ir_index(&builder, frame, offset, 1), ALIAS_ANY);
    const CompiledCode *code = compile_returning(&builder, value);
    for (int index = 0; index < 3; index++)
        assert_int_equal(call(code, code->variable_offsets[index]), 10 + index);
}

static void roots_have_the_kinds_of_their_variables(void **state)
{
    (void)state;
    static const uint32_t at_0[] = {0}, at_16[] = {16};
    Type span = {.storage = STORAGE_STRUCT, .size = 24, .alignment = 8, .references = {at_16, 1}, .byrefs = {at_0, 1}};
    Type byref = {.storage = STORAGE_BYREF};
    Arena arena = {0};
    IrBuilder builder = ir_start_function(&arena, NULL, TIER_BASELINE);
    ir_new_memory(builder.function, &span)->is_source = true;
    IrVariable *pinned = ir_new_memory(builder.function, &byref);
    pinned->is_source = pinned->is_pinned = true;
    const CompiledCode *code = compile_returning(&builder, ir_int64(0));
    const FrameRoot expected[] = {{code->variable_offsets[0] + 16, ROOT_REFERENCE},
                                  {code->variable_offsets[0], ROOT_BYREF},
                                  {code->variable_offsets[1], ROOT_PINNED}};
    assert_int_equal(code->roots.count, 3);
    assert_memory_equal(code->roots.items, expected, sizeof(expected));
}

static void a_last_call_returns_inside_the_code(void **state)
{
    (void)state;
    Arena arena = {0};
    IrBuilder builder = ir_start_function(&arena, NULL, TIER_BASELINE);
    ir_call(&builder, ir_symbol(world_thrower), STORAGE_VOID, NULL, 0)->call->never_returns = true;
    ir_emit(&builder, IR_UNREACHABLE, NULL, ir_none, ir_none);
    world_reset();
    assert_int_equal(world_run(builder.function, compile(builder.function), NULL), 0);
    assert_true(world->has_thrown);
    arena_free(&arena);
}

static void dead_and_unreachable_code_takes_no_room(void **state)
{
    (void)state;
    uint32_t sizes[2];
    for (int has_waste = 0; has_waste < 2; has_waste++) {
        Arena arena = {0};
        IrBuilder builder = ir_start_function(&arena, NULL, TIER_BASELINE);
        IrOperand parameter = add_parameter(&builder, STORAGE_I64);
        if (has_waste) {
            ir_binary(&builder, IR_MULTIPLY, ir_binary(&builder, IR_ADD, parameter, parameter), parameter);
            IrBlock *end = ir_new_block(&builder);
            ir_jump(&builder, end);
            ir_enter_block(&builder, ir_new_block(&builder));
            ir_store(&builder, STORAGE_I64, ir_symbol(world), parameter, ALIAS_ANY);
            ir_jump(&builder, end);
            ir_enter_block(&builder, end);
        }
        sizes[has_waste] = compile_returning(&builder, ir_int64(1))->size;
    }
    assert_int_equal(sizes[0], sizes[1]);
}

/* Were its temporaries not to share slots, its frame would take 400 KB. */
static void a_huge_function_has_a_small_frame(void **state)
{
    (void)state;
    enum { LENGTH = 50000 };
    Arena arena = {0};
    IrBuilder builder = ir_start_function(&arena, NULL, TIER_BASELINE);
    IrOperand sum = add_parameter(&builder, STORAGE_I64);
    for (int index = 0; index < LENGTH; index++) {
        IrBlock *next = ir_new_block(&builder);
        sum = ir_binary(&builder, IR_ADD, sum, ir_int64(1));
        ir_branch(&builder, IR_EQUAL, sum, ir_int64(0), next, next);
        ir_enter_block(&builder, next);
    }
    IrOperand frame = ir_unary(&builder, IR_FRAME_ADDRESS, STORAGE_I64, ir_none, 0);
    IrOperand bottom = ir_unary(&builder, IR_STACK_ALLOCATE, STORAGE_I64, ir_int64(0), 0);
    ir_store(&builder, STORAGE_I64, ir_symbol(&world->results[0]), sum, ALIAS_ANY);
    assert_in_range(call(compile_returning(&builder, ir_binary(&builder, IR_SUBTRACT, frame, bottom)), 5), 0, 64);
    assert_int_equal(world->results[0], 5 + LENGTH);
}

static void *call_on_thread(void *code)
{
    return (void *)call(code, 1 << 20);
}

/* Below the small stack's guard page lies more writable memory, which code that jumped the guard would land in. */
static bool faults_on_a_small_stack(CompiledCode *code)
{
    enum { PAGE = 4096, BELOW = 2 << 20, STACK = 256 << 10 };
    pid_t child = fork();
    if (child == 0) {
        uint8_t *memory = mmap(NULL, BELOW + STACK, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        mprotect(memory + BELOW - PAGE, PAGE, PROT_NONE);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        pthread_attr_t attributes;
        pthread_attr_init(&attributes);
        pthread_attr_setstack(&attributes, memory + BELOW, STACK);
        pthread_t thread;
        _exit(pthread_create(&thread, &attributes, call_on_thread, code) || pthread_join(thread, NULL));
    }
    int status;
    return waitpid(child, &status, 0) == child && WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV;
}

static void the_guard_page_cannot_be_jumped(void **state)
{
    (void)state;
    Arena arena = {0};
    IrBuilder builder = ir_start_function(&arena, NULL, TIER_BASELINE);
    IrOperand size = add_parameter(&builder, STORAGE_I64);
    assert_true(faults_on_a_small_stack(
        compile_returning(&builder, ir_unary(&builder, IR_STACK_ALLOCATE, STORAGE_I64, size, 0))));
    for (uint32_t frame_size = 1 << 16; frame_size <= 1 << 20; frame_size <<= 4) {
        Type large = {.storage = STORAGE_STRUCT, .size = frame_size, .alignment = 8};
        builder = ir_start_function(&arena, NULL, TIER_BASELINE);
        CompiledCode *code = compile_returning(&builder, ir_address_of(ir_new_memory(builder.function, &large)));
        assert_int_equal(faults_on_a_small_stack(code), frame_size == 1 << 20);
    }
}

static int start(void **state)
{
    (void)state;
    Error error = {0};
    if (!near_start(&error))
        return 1;
    world_start();
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_baseline_code_agrees_with_the_evaluator),
        cmocka_unit_test(source_variables_lie_at_their_offsets),
        cmocka_unit_test(roots_have_the_kinds_of_their_variables),
        cmocka_unit_test(a_last_call_returns_inside_the_code),
        cmocka_unit_test(dead_and_unreachable_code_takes_no_room),
        cmocka_unit_test(a_huge_function_has_a_small_frame),
        cmocka_unit_test(the_guard_page_cannot_be_jumped),
        cmocka_unit_test(random_optimized_code_agrees_with_the_evaluator),
    };
    cmocka_set_test_filter(getenv("FILTER"));
    return cmocka_run_group_tests(tests, start, NULL);
}
