/* The optimising back end's contract with the vm and the collector: sites, pads, roots and linking. */
#include "base/check.h"
#include "base/settings.h"
#include "codegen/backend.h"
#include "ir/builder.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

typedef int64_t Function(int64_t a, int64_t b);

static Arena arena;
static const CompiledCode *running;
static IrOperand first, second; /* The parameters. */

static IrBuilder start(Storage first_storage)
{
    IrBuilder builder = ir_start_function(&arena, near_allocate(sizeof(Method)), TIER_OPTIMIZED);
    first = ir_variable(ir_new_variable(builder.function, first_storage));
    second = ir_variable(ir_new_variable(builder.function, STORAGE_I64));
    VECTOR_PUSH_IN(&arena, &builder.function->parameters, first.variable);
    VECTOR_PUSH_IN(&arena, &builder.function->parameters, second.variable);
    builder.function->results[0] = STORAGE_I64;
    return builder;
}

static Function *finish(IrBuilder *builder, IrOperand result)
{
    ir_emit(builder, IR_RETURN, NULL, result, ir_none);
    const char *reason;
    running = optimized_compile(builder->function, &reason);
    if (!running)
        fatal("declined: %s", reason);
    return (Function *)running->start;
}

static Code near_jump_to(const void *function)
{
    uint8_t bytes[14] = {0xFF, 0x25};
    memcpy(bytes + 6, (const void *)&function, sizeof function);
    Code code = near_allocate_code(sizeof bytes, 16);
    memcpy(near_writable(code), bytes, sizeof bytes);
    return code;
}

static IrOperand call(IrBuilder *builder, IrOperand target)
{
    return ir_variable(ir_call(builder, target, STORAGE_I64, NULL, 0)->result);
}

static const CodeSite *site_at(Code return_address)
{
    const CodeSite *site = code_site_at(running, return_address);
    CHECK(site && return_address < running->start + running->size, "a call has no site");
    return site;
}

static int64_t offset_of_caller(void)
{
    return site_at(__builtin_return_address(0))->origin.offset;
}

static void every_kind_of_call_has_its_origin(void **state)
{
    (void)state;
    Code *cell = near_allocate(sizeof(Code));
    *cell = (Code)offset_of_caller;
    IrBuilder builder = start(STORAGE_I64);
    builder.origin.offset = 1;
    IrOperand sum = call(&builder, ir_symbol(near_jump_to(offset_of_caller)));
    builder.origin.offset = 20;
    sum = ir_binary(&builder, IR_ADD, sum, call(&builder, first));
    builder.origin.offset = 300;
    IrOperand third = call(&builder, ir_symbol(cell));
    builder.block->last->call->through_cell = true;
    assert_int_equal(finish(&builder, ir_binary(&builder, IR_ADD, sum, third))((intptr_t)offset_of_caller, 0), 321);
}

static jmp_buf thrown;

static void throw_offset(void)
{
    longjmp(thrown, (int)site_at(__builtin_return_address(0))->origin.offset);
}

static int offset_thrown_by(Function *function, int64_t a, int64_t b)
{
    switch (setjmp(thrown)) {
    case 0: return (int)function(a, b);
    case 1: return 1;
    case 2: return 2;
    default: return -1;
    }
}

static void checks_with_one_thrower_keep_their_origins(void **state)
{
    (void)state;
    Code thrower = near_jump_to(throw_offset);
    IrBuilder builder = start(STORAGE_I64);
    builder.origin.offset = 1;
    ir_check(&builder, IR_EQUAL, first, ir_int64(0), thrower);
    builder.origin.offset = 2;
    ir_check(&builder, IR_EQUAL, second, ir_int64(0), thrower);
    Function *function = finish(&builder, ir_int64(0));
    assert_int_equal(offset_thrown_by(function, 0, 0), 1);
    assert_int_equal(offset_thrown_by(function, 1, 0), 2);
    assert_int_equal(offset_thrown_by(function, 1, 1), 0);
}

/* Lands as C2 says, with every callee-saved register spoiled. */
static void land(void)
{
    void **frame = __builtin_frame_address(0);
    Code pad = running->start + site_at(frame[1])->pad_offset;
    __asm__ volatile("lea 16(%0), %%rsp; mov (%0), %%rbp; mov $-1, %%rbx; mov %%rbx, %%r12; mov %%rbx, %%r13;"
                     "mov %%rbx, %%r14; mov %%rbx, %%r15; jmp *%1" ::"D"(frame),
                     "S"(pad)
                     : "memory");
}

static void a_pad_sees_the_variables_of_the_call_that_threw(void **state)
{
    (void)state;
    IrBuilder builder = start(STORAGE_I64);
    IrBlock *body = ir_new_block(&builder), *pad = ir_new_cold_block(&builder);
    builder.function->regions = &(IrRegion){.kind = CLAUSE_FINALLY, .parent = IR_NO_REGION, .pad = pad};
    builder.function->region_count = 1;
    body->region = 0;
    ir_jump(&builder, body);
    ir_enter_block(&builder, body);
    call(&builder, ir_symbol(near_jump_to(offset_of_caller)));
    ir_move(&builder, first.variable, ir_binary(&builder, IR_MULTIPLY, first, second));
    IrOperand on_the_stack[9] = {first, first, first, first, first, first, first, second, first};
    ir_call(&builder, ir_symbol(near_jump_to(land)), STORAGE_I64, on_the_stack, 9)->result = second.variable;
    ir_emit(&builder, IR_RETURN, NULL, ir_int64(-1), ir_none);
    ir_enter_block(&builder, pad);
    assert_int_equal(finish(&builder, ir_binary(&builder, IR_ADD, first, second))(6, 7), 49);
    assert_int_equal(running->sites[0].region, 0);
}

static int32_t elements[64];
static const void *const *scan_end;
static int scans_that_found;

/* The collector's view of its caller: the callee-saved registers and the frame. */
static __attribute__((noinline)) void scan_words(const void *const *saved, const void *const *frame)
{
    bool found = false;
    for (size_t index = 0; index < 5; index++)
        found |= (uintptr_t)saved[index] - (uintptr_t)elements < sizeof elements;
    for (; frame < scan_end; frame++)
        found |= (uintptr_t)*frame - (uintptr_t)elements < sizeof elements;
    scans_that_found += found;
}

static __attribute__((naked)) void scan(void)
{
    __asm__("push %%rbx; push %%r12; push %%r13; push %%r14; push %%r15; mov %%rsp, %%rdi; lea 48(%%rsp), %%rsi;"
            "mov %%rbp, %0; call %P1; add $40, %%rsp; ret"
            : "=m"(scan_end)
            : "i"(scan_words));
}

/* Sums array[i + second] for i from -second, scanning at each turn. Strength reduction would keep only
 * `array + 4 * second`, which is far outside the array. */
static Function *sum_with_distant_base(IrBuilder *builder, IrOperand array_cell)
{
    int64_t *lowest_cell = near_allocate(sizeof(int64_t));
    *lowest_cell = 1 << 20;
    IrVariable *index = ir_new_variable(builder->function, STORAGE_I64);
    IrVariable *sum = ir_new_variable(builder->function, STORAGE_I64);
    IrBlock *loop = ir_new_block(builder), *done = ir_new_block(builder);
    IrOperand lowest = ir_load(builder, STORAGE_I64, ir_symbol(lowest_cell), ALIAS_ANY);
    ir_move(builder, index, lowest);
    ir_move(builder, sum, ir_int64(0));
    ir_jump(builder, loop);
    ir_enter_block(builder, loop);
    ir_call(builder, ir_symbol(near_jump_to(scan)), STORAGE_VOID, (IrOperand[]){ir_variable(index)}, 1);
    IrOperand array = array_cell.kind ? ir_load(builder, STORAGE_REFERENCE, array_cell, ALIAS_ANY) : first;
    IrOperand address = ir_index(builder, array, ir_binary(builder, IR_ADD, ir_variable(index), second), 4);
    IrOperand element =
        ir_extend(builder, STORAGE_I64, ir_load(builder, STORAGE_I32, address, ALIAS_DATA), STORAGE_I32, 0);
    ir_move(builder, sum, ir_binary(builder, IR_ADD, ir_variable(sum), element));
    ir_move(builder, index, ir_binary(builder, IR_ADD, ir_variable(index), ir_int64(1)));
    ir_branch(builder, IR_LESS, ir_variable(index), ir_int64((1 << 20) + COUNT_OF(elements)), loop, done);
    ir_enter_block(builder, done);
    return finish(builder, ir_variable(sum));
}

/* Calls with no trace of the array in the caller's registers. */
static __attribute__((naked)) int64_t call_clean(__attribute__((unused)) const void *array,
                                                 __attribute__((unused)) int64_t shift,
                                                 __attribute__((unused)) Function *function)
{
    __asm__("push %rbx; push %r12; push %r13; push %r14; push %r15; xor %ebx, %ebx; xor %r12d, %r12d;"
            "xor %r13d, %r13d; xor %r14d, %r14d; xor %r15d, %r15d; call *%rdx;"
            "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; ret");
}

static void assert_array_is_found(Function *function)
{
    for (size_t index = 0; index < COUNT_OF(elements); index++)
        elements[index] = 2;
    scans_that_found = 0;
    assert_int_equal(call_clean(elements, -(1 << 20), function), 2 * COUNT_OF(elements));
    assert_int_equal(scans_that_found, COUNT_OF(elements));
}

static void a_live_reference_stays_visible(void **state)
{
    (void)state;
    IrBuilder builder = start(STORAGE_REFERENCE);
    assert_array_is_found(sum_with_distant_base(&builder, ir_none));
}

static void copy(IrBuilder *builder, IrOperand destination, IrOperand source, Type *type)
{
    ir_emit(builder, IR_COPY, NULL, destination, source)->type = type;
}

static void a_reference_in_a_struct_stays_visible(void **state)
{
    (void)state;
    Type type = {.storage = STORAGE_STRUCT, .size = 24, .alignment = 8, .references = {(uint32_t[]){8}, 1}};
    IrBuilder builder = start(STORAGE_REFERENCE);
    IrOperand original = ir_address_of(ir_new_memory(builder.function, &type));
    IrOperand duplicate = ir_address_of(ir_new_memory(builder.function, &type));
    ir_store(&builder, STORAGE_REFERENCE, ir_displace(&builder, original, 8), first, ALIAS_ANY);
    copy(&builder, duplicate, original, &type);
    assert_array_is_found(sum_with_distant_base(&builder, ir_displace(&builder, duplicate, 8)));
}

static void large_structs_are_copied_and_zeroed_whole(void **state)
{
    (void)state;
    enum { WORDS = 512 };
    static uint32_t offsets[WORDS];
    static int64_t source[WORDS], destination[WORDS + 1];
    for (uint32_t references = 0; references <= WORDS; references += WORDS) {
        for (uint32_t index = 0; index < WORDS; index++)
            source[index] = destination[index + 1] = (offsets[index] = index * 8) + 1;
        Type type = {.storage = STORAGE_STRUCT, .size = sizeof source, .references = {offsets, references}};
        IrBuilder builder = start(STORAGE_BYREF);
        copy(&builder, first, second, &type);
        ir_emit(&builder, IR_ZERO, NULL, second, ir_none)->type = &type;
        finish(&builder, ir_int64(0))((intptr_t)destination, (intptr_t)source);
        for (uint32_t index = 0; index < WORDS; index++) {
            assert_int_equal(destination[index], index * 8 + 1);
            assert_int_equal(source[index], 0);
        }
        assert_int_equal(destination[WORDS], (WORDS - 1) * 8 + 1);
    }
}

static void a_method_calls_itself_directly(void **state)
{
    (void)state;
    IrBuilder builder = start(STORAGE_I64);
    IrBlock *base = ir_new_block(&builder), *recurse = ir_new_block(&builder);
    ir_branch(&builder, IR_EQUAL, first, ir_int64(0), base, recurse);
    ir_enter_block(&builder, base);
    ir_emit(&builder, IR_RETURN, NULL, second, ir_none);
    ir_enter_block(&builder, recurse);
    IrOperand arguments[] = {ir_binary(&builder, IR_SUBTRACT, first, ir_int64(1)), second};
    Method *method = builder.function->method;
    IrInstruction *inner = ir_call(&builder, ir_symbol((const void *)&method->entry), STORAGE_I64, arguments, 2);
    inner->call->through_cell = true; /* The cell stays empty. */
    inner->call->callee = method;
    assert_int_equal(finish(&builder, ir_binary(&builder, IR_MULTIPLY, first, ir_variable(inner->result)))(5, 1), 120);
}

static void stack_allocation_beside_a_region_is_declined(void **state)
{
    (void)state;
    IrBuilder builder = start(STORAGE_I64);
    builder.block->region = 0;
    ir_emit(&builder, IR_RETURN, NULL, ir_unary(&builder, IR_STACK_ALLOCATE, STORAGE_I64, first, 0), ir_none);
    const char *reason;
    assert_null(optimized_compile(builder.function, &reason));
    assert_non_null(strstr(reason, "stackalloc"));
}

int main(void)
{
    Error error = {0};
    if (!near_start(&error))
        return 1;
    settings.verify_ir = true;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_call_has_its_origin),
        cmocka_unit_test(checks_with_one_thrower_keep_their_origins),
        cmocka_unit_test(a_pad_sees_the_variables_of_the_call_that_threw),
        cmocka_unit_test(a_live_reference_stays_visible),
        cmocka_unit_test(a_reference_in_a_struct_stays_visible),
        cmocka_unit_test(large_structs_are_copied_and_zeroed_whole),
        cmocka_unit_test(a_method_calls_itself_directly),
        cmocka_unit_test(stack_allocation_beside_a_region_is_declined),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
