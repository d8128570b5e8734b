/* Random functions whose every run is defined: no division traps, loops end, and neither an address on the stack nor
 * the bits of a NaN reach anything that is compared. Instructions are emitted raw, so that no constant is folded. */
#include "world.h"

#include "base/check.h"
#include "ir/builder.h"

#include <math.h>
#include <string.h>

enum { POOL_SIZE = 512, MOST_REGIONS = 6, DEEPEST = 3, HALF_AREA = AREA_SIZE / 2, HOLDER_REFERENCES = 3 };

/* The variables that are assigned on every path to the current block. */
typedef struct {
    IrVariable *items[POOL_SIZE];
    uint32_t count;
} Pool;

typedef struct {
    IrBuilder builder;
    unsigned short state[3];
    Pool values, pointers; /* Each pointer is 8-aligned, at most 56 bytes into an area. */
    IrVariable *area, *holder;
    uint32_t depth, call_rarity;
    bool has_regions, allocates_stack;
} Generator;

static const Storage value_storages[] = {STORAGE_I32, STORAGE_I64, STORAGE_F32, STORAGE_F64, STORAGE_REFERENCE};

#define PICK(generator, ...) \
    ((const int64_t[]){__VA_ARGS__})[below(generator, sizeof((const int64_t[]){__VA_ARGS__}) / sizeof(int64_t))]

static uint32_t below(Generator *generator, size_t limit)
{
    return (uint32_t)((size_t)nrand48(generator->state) * limit >> 31);
}

static bool one_in(Generator *generator, uint32_t count)
{
    return below(generator, count) == 0;
}

static Storage any_storage(Generator *generator)
{
    return value_storages[below(generator, COUNT_OF(value_storages))];
}

static Storage integer_storage(Generator *generator)
{
    return PICK(generator, STORAGE_I32, STORAGE_I64);
}

static Storage float_storage(Generator *generator)
{
    return PICK(generator, STORAGE_F32, STORAGE_F64);
}

/* Mostly near a power of two, where encodings and overflows change. */
static int64_t any_integer(Generator *generator)
{
    uint64_t bits = (uint64_t)jrand48(generator->state) << 32;
    if (one_in(generator, 3))
        return (int64_t)(bits ^ (uint32_t)jrand48(generator->state));
    bits = UINT64_C(1) << PICK(generator, 0, 1, 3, 7, 8, 15, 16, 24, 31, 32, 53, 63);
    bits += below(generator, 3) - UINT64_C(1);
    return (int64_t)(one_in(generator, 2) ? bits : -bits);
}

static IrOperand constant(Generator *generator, Storage storage)
{
    static const double special[] = {-0.0, 0.5,      -0.5,      1.5,    2.5,      -0.9,
                                     NAN,  INFINITY, -INFINITY, 0x1p63, 0x1.8p63, 0x1p64};
    if (storage == STORAGE_REFERENCE)
        return ir_null();
    if (!storage_is_float(storage))
        return ir_integer(storage, any_integer(generator));
    if (one_in(generator, 3))
        return ir_float(storage, special[below(generator, COUNT_OF(special))]);
    double whole = (double)any_integer(generator);
    return ir_float(storage, whole / (double)PICK(generator, 1, 1, 2, 1000));
}

static IrVariable *existing(Generator *generator, Storage storage)
{
    const Pool *pool = &generator->values;
    for (uint32_t tries = 0; tries < 12 && pool->count; tries++) {
        uint32_t reach = one_in(generator, 2) && pool->count > 12 ? 12 : pool->count;
        IrVariable *variable = pool->items[pool->count - 1 - below(generator, reach)];
        if (variable->storage == storage)
            return variable;
    }
    return NULL;
}

static IrOperand operand(Generator *generator, Storage storage)
{
    if (storage == STORAGE_I64 && one_in(generator, 20))
        return ir_displace(&generator->builder, ir_symbol(world), below(generator, 100));
    IrVariable *variable = one_in(generator, 5) ? NULL : existing(generator, storage);
    return variable ? ir_variable(variable) : constant(generator, storage);
}

static IrVariable *add_to(Pool *pool, IrVariable *variable)
{
    if (pool->count < POOL_SIZE)
        pool->items[pool->count++] = variable;
    return variable;
}

static IrVariable *temporary(Generator *generator, Storage storage)
{
    return ir_new_variable(generator->builder.function, storage);
}

/* Choose it after the operands. */
static IrVariable *destination(Generator *generator, Storage storage)
{
    IrVariable *variable = one_in(generator, 3) ? existing(generator, storage) : NULL;
    return variable ? variable : add_to(&generator->values, temporary(generator, storage));
}

static IrInstruction *emit(Generator *generator, IrOp op, Storage result, IrOperand a, IrOperand b)
{
    return ir_emit(&generator->builder, op, result == STORAGE_VOID ? NULL : destination(generator, result), a, b);
}

static IrInstruction *emit_random(Generator *generator, IrOp op, Storage result, Storage a, Storage b)
{
    IrOperand first = operand(generator, a);
    return emit(generator, op, result, first, b == STORAGE_VOID ? ir_none : operand(generator, b));
}

static IrOperand divisor(Generator *generator, Storage storage)
{
    IrOperand even = ir_binary(&generator->builder, IR_AND, operand(generator, storage), ir_integer(storage, -4));
    return ir_binary(&generator->builder, IR_OR, even, ir_integer(storage, PICK(generator, 1, 2)));
}

static void integer_statement(Generator *generator)
{
    Storage storage = integer_storage(generator);
    IrOp op = IR_ADD + below(generator, IR_MULTIPLY_OVERFLOWS - IR_ADD + 1);
    if (op >= IR_DIVIDE && op <= IR_REMAINDER_UNSIGNED) {
        IrOperand right = divisor(generator, storage);
        emit(generator, op, storage, operand(generator, storage), right);
    } else if (op == IR_MULTIPLY_HIGH_UNSIGNED) {
        emit_random(generator, op, STORAGE_I64, STORAGE_I64, STORAGE_I64);
    } else if (op >= IR_SHIFT_LEFT && op <= IR_SHIFT_RIGHT_UNSIGNED) {
        emit_random(generator, op, storage, storage, STORAGE_I32);
    } else if (op >= IR_ADD_OVERFLOWS) {
        emit_random(generator, op, STORAGE_I32, storage, storage)->flags = PICK(generator, 0, IR_UNSIGNED);
    } else {
        emit_random(generator, op, storage, storage, ir_ops[op].operand_count == 2 ? storage : STORAGE_VOID);
    }
}

static void float_statement(Generator *generator)
{
    Storage storage = float_storage(generator);
    IrOp op = PICK(generator, IR_ADD, IR_SUBTRACT, IR_MULTIPLY, IR_DIVIDE, IR_NEGATE, IR_SQUARE_ROOT, IR_ABSOLUTE,
                   IR_FLOOR, IR_CEILING, IR_TRUNCATE, IR_ROUND);
    emit_random(generator, op, storage, storage, ir_ops[op].operand_count == 2 ? storage : STORAGE_VOID);
}

/* An operand whose bits are the same however it was computed. */
static IrOperand exact_operand(Generator *generator, Storage storage)
{
    IrOperand value = operand(generator, storage);
    if (!storage_is_float(storage) || (value.kind == OPERAND_FLOAT && !isnan(value.real)))
        return value;
    IrVariable *number = temporary(generator, storage);
    ir_emit(&generator->builder, IR_INTEGER_TO_FLOAT, number, operand(generator, STORAGE_I64), ir_none);
    return ir_variable(number);
}

static void conversion_statement(Generator *generator)
{
    Storage integer = integer_storage(generator), real = float_storage(generator);
    Storage twin = real == STORAGE_F32 ? STORAGE_I32 : STORAGE_I64;
    uint8_t flags = PICK(generator, 0, IR_UNSIGNED);
    switch (below(generator, 7)) {
    case 0: emit_random(generator, IR_INTEGER_TO_FLOAT, real, integer, STORAGE_VOID)->flags = flags; break;
    case 1: emit_random(generator, IR_FLOAT_TO_INTEGER, integer, real, STORAGE_VOID)->flags = flags; break;
    case 2: emit_random(generator, IR_FLOAT_TO_FLOAT, STORAGE_F32 + STORAGE_F64 - real, real, STORAGE_VOID); break;
    case 3: emit_random(generator, IR_REINTERPRET, real, twin, STORAGE_VOID); break;
    case 4: emit(generator, IR_REINTERPRET, twin, exact_operand(generator, real), ir_none); break;
    default: {
        IrInstruction *extend = emit_random(generator, IR_EXTEND, integer_storage(generator), integer, STORAGE_VOID);
        extend->storage = STORAGE_I8 + below(generator, STORAGE_I32 - STORAGE_I8 + 1);
        extend->flags = extend->storage == STORAGE_I32 ? flags : 0;
    }
    }
}

typedef struct {
    IrCondition condition;
    IrOperand a, b;
} Comparison;

static Comparison comparison(Generator *generator)
{
    Storage storage = any_storage(generator);
    IrOperand left = operand(generator, storage), right = one_in(generator, 8) ? left : operand(generator, storage);
    return (Comparison){below(generator, storage == STORAGE_REFERENCE ? IR_LESS : IR_BELOW_OR_EQUAL + 1), left, right};
}

static void compare_statement(Generator *generator)
{
    Comparison test = comparison(generator);
    emit(generator, IR_COMPARE, STORAGE_I32, test.a, test.b)->condition = test.condition;
}

static void move_statement(Generator *generator)
{
    Storage storage = any_storage(generator);
    emit_random(generator, IR_MOVE, storage, storage, STORAGE_VOID);
}

static IrOperand area_start(Generator *generator)
{
    return one_in(generator, 2) ? ir_symbol(world->area) : ir_address_of(generator->area);
}

static IrOperand address(Generator *generator, uint32_t offset)
{
    const Pool *pool = &generator->pointers;
    IrOperand base = pool->count && one_in(generator, 2) ? ir_variable(pool->items[below(generator, pool->count)])
                                                         : area_start(generator);
    return ir_displace(&generator->builder, base, offset);
}

static Type *struct_of_size(Generator *generator, uint32_t size)
{
    Type *type = ARENA_NEW(generator->builder.function->arena, Type);
    *type = (Type){.storage = STORAGE_STRUCT, .is_value_type = true, .size = size, .alignment = 8};
    return type;
}

static void stack_statement(Generator *generator)
{
    IrBuilder *builder = &generator->builder;
    IrOperand extra = ir_binary(builder, IR_AND, operand(generator, STORAGE_I64), ir_int64(0x2FFF));
    IrVariable *pointer = add_to(&generator->pointers, temporary(generator, STORAGE_I64));
    ir_emit(builder, IR_STACK_ALLOCATE, pointer, ir_binary(builder, IR_ADD, extra, ir_int64(AREA_SIZE)), ir_none);
    emit(generator, IR_ZERO, STORAGE_VOID, ir_variable(pointer), ir_none)->type = struct_of_size(generator, AREA_SIZE);
}

static void pointer_statement(Generator *generator)
{
    IrBuilder *builder = &generator->builder;
    IrOperand start = area_start(generator);
    int64_t scale = PICK(generator, 1, 2, 4, 8, 24, 56, -8, INT64_C(1) << 61);
    int64_t mask = scale < 0 || scale > 56 ? 0 : scale > 8 ? 1 : 56 / scale;
    IrOperand index = ir_binary(builder, IR_AND, operand(generator, STORAGE_I64), ir_int64(mask));
    IrVariable *pointer = add_to(&generator->pointers, temporary(generator, start.storage));
    if (one_in(generator, 4))
        ir_move(builder, pointer, start);
    else
        ir_emit(builder, IR_INDEX, pointer, start, index)->scale = scale;
    if (one_in(generator, 2))
        emit(generator, IR_SUBTRACT, STORAGE_I64, ir_displace(builder, start, 100), ir_variable(pointer));
    if (one_in(generator, 4))
        emit_random(generator, IR_INDEX, STORAGE_I64, STORAGE_I64, STORAGE_I64)->scale = scale;
}

static void access_statement(Generator *generator)
{
    Storage storage = STORAGE_I8 + below(generator, STORAGE_F64 - STORAGE_I8 + 1), value = storage_widened(storage);
    IrOperand place = one_in(generator, 6) ? ir_thread_local(thread_area + below(generator, THREAD_AREA_SIZE - 8))
                                           : address(generator, below(generator, 200));
    IrInstruction *access = one_in(generator, 2)
                                ? emit(generator, IR_LOAD, value, place, ir_none)
                                : emit(generator, IR_STORE, STORAGE_VOID, place, exact_operand(generator, value));
    access->storage = storage;
}

static void atomic_statement(Generator *generator)
{
    IrOp op = PICK(generator, IR_ATOMIC_EXCHANGE, IR_ATOMIC_ADD, IR_ATOMIC_COMPARE_EXCHANGE);
    Storage storage = STORAGE_I8 + below(generator, STORAGE_I64 - STORAGE_I8 + 1), value = storage_widened(storage);
    IrOperand place = address(generator, 8 * below(generator, 20));
    IrOperand expected =
        one_in(generator, 2) ? operand(generator, value) : ir_load(&generator->builder, storage, place, ALIAS_ANY);
    IrInstruction *atomic = emit(generator, op, value, place, operand(generator, value));
    atomic->storage = storage;
    atomic->c = op == IR_ATOMIC_COMPARE_EXCHANGE ? expected : ir_none;
    emit(generator, IR_FENCE, STORAGE_VOID, ir_none, ir_none)->flags = PICK(generator, 0, IR_VOLATILE);
}

static void struct_statement(Generator *generator)
{
    uint32_t half = PICK(generator, 0, HALF_AREA), size = 1 + below(generator, PICK(generator, 20, 70, 330));
    IrOperand target = address(generator, half + below(generator, 100));
    IrOperand source = one_in(generator, 8) ? target : address(generator, HALF_AREA - half + below(generator, 100));
    bool copies = !one_in(generator, 3);
    emit(generator, copies ? IR_COPY : IR_ZERO, STORAGE_VOID, target, copies ? source : ir_none)->type =
        struct_of_size(generator, size);
}

static void reference_statement(Generator *generator)
{
    uint32_t offset = generator->holder->type->references.offsets[below(generator, HOLDER_REFERENCES)];
    IrOperand field = ir_displace(&generator->builder, ir_address_of(generator->holder), offset);
    IrOperand reference = operand(generator, STORAGE_REFERENCE);
    switch (below(generator, 3)) {
    case 0: emit(generator, IR_LOAD, STORAGE_REFERENCE, field, ir_none)->storage = STORAGE_REFERENCE; break;
    case 1: ir_store(&generator->builder, STORAGE_REFERENCE, field, reference, ALIAS_ANY); break;
    default: emit(generator, IR_KEEP_ALIVE, STORAGE_VOID, reference, ir_none);
    }
}

static IrOperand call_target(Generator *generator, bool through_cell)
{
    IrOperand target = through_cell ? ir_symbol(world_callee) : ir_symbol(*world_callee);
    if (one_in(generator, 2)) {
        IrVariable *variable = temporary(generator, STORAGE_I64);
        ir_move(&generator->builder, variable, target);
        target = ir_variable(variable);
    }
    return through_cell ? ir_displace(&generator->builder, target, PICK(generator, 0, sizeof(Code))) : target;
}

/* Passes arguments[1] to arguments[count], and fills in arguments[0]. */
static IrInstruction *call(Generator *generator, CallShape shape, IrOperand *arguments, uint32_t count)
{
    for (uint32_t index = 0; index < count; index++)
        shape.bits |= (uint64_t)(arguments[index + 1].storage - STORAGE_U16) << 3 * index;
    arguments[0] = ir_int64((int64_t)shape.bits);
    bool through_cell = one_in(generator, 2);
    IrOperand target = call_target(generator, through_cell);
    IrInstruction *instruction = ir_call(&generator->builder, target, STORAGE_VOID, arguments, count + 1);
    instruction->call->through_cell = through_cell;
    instruction->call->is_leaf = shape.is_leaf;
    return instruction;
}

static void call_statement(Generator *generator)
{
    if (!one_in(generator, generator->call_rarity))
        return;
    IrOperand arguments[MOST_ARGUMENTS + 1];
    uint32_t count = below(generator, PICK(generator, 3, 8, MOST_ARGUMENTS + 1));
    bool mostly_floats = one_in(generator, 4);
    for (uint32_t index = 1; index <= count; index++)
        arguments[index] = operand(generator, mostly_floats ? float_storage(generator) : any_storage(generator));
    Storage first = one_in(generator, 3) ? STORAGE_REFERENCE : any_storage(generator);
    CallShape shape = {.is_leaf = one_in(generator, 6),
                       .gives_reference = first == STORAGE_REFERENCE,
                       .first_is_float = storage_is_float(first)};
    shape.may_throw = !shape.is_leaf && generator->builder.block->region != IR_NO_REGION;
    IrInstruction *instruction = call(generator, shape, arguments, count);
    if (one_in(generator, 6))
        return;
    instruction->result = destination(generator, first);
    IrVariable *second = destination(generator, STORAGE_I32 + below(generator, 4));
    instruction->call->second_result = second == instruction->result ? NULL : second;
}

static void check_statement(Generator *generator)
{
    const IrBlock *block = generator->builder.block;
    if (block->in_filter || (block->region == IR_NO_REGION && !one_in(generator, 40)))
        return;
    Comparison test = comparison(generator);
    ir_check(&generator->builder, test.condition, test.a, test.b, world_thrower);
}

/* Passes some of the values from `first` on to a call, so that they are live until here and their bits count. */
static void observe(Generator *generator, uint32_t first)
{
    IrOperand arguments[MOST_ARGUMENTS + 1];
    for (uint32_t index = first, count = 0; index < generator->values.count; index++) {
        if (!one_in(generator, 4))
            arguments[++count] = ir_variable(generator->values.items[index]);
        if (count == MOST_ARGUMENTS || (count && index + 1 == generator->values.count)) {
            call(generator, (CallShape){0}, arguments, count);
            count = 0;
        }
    }
}

static void statements(Generator *generator, uint32_t count);

/* Fills a block that does not dominate what follows, and leaves it for `next`. */
static void arm(Generator *generator, IrBlock *block, IrBlock *next)
{
    uint32_t value_count = generator->values.count, pointer_count = generator->pointers.count;
    ir_enter_block(&generator->builder, block);
    generator->depth++;
    statements(generator, below(generator, 10));
    if (one_in(generator, 2))
        observe(generator, value_count);
    generator->depth--;
    ir_jump(&generator->builder, next);
    generator->values.count = value_count;
    generator->pointers.count = pointer_count;
}

static IrBlock *new_block(Generator *generator)
{
    IrBlock *block = ir_new_block(&generator->builder);
    block->is_cold = one_in(generator, 4);
    return block;
}

static void choice_statement(Generator *generator)
{
    IrBuilder *builder = &generator->builder;
    IrBlock *join = new_block(generator), *targets[8];
    bool is_branch = !one_in(generator, 3);
    uint32_t count = is_branch ? 2 : 1 + below(generator, COUNT_OF(targets));
    for (uint32_t index = 0; index < count; index++)
        targets[index] = one_in(generator, 3) ? join : new_block(generator);
    if (is_branch) {
        Comparison test = comparison(generator);
        ir_branch(builder, test.condition, test.a, test.b, targets[0], targets[1]);
    } else {
        IrOperand mask = ir_int32(PICK(generator, 3, 7, 7, INT32_MIN + 1));
        ir_switch(builder, ir_binary(builder, IR_AND, operand(generator, STORAGE_I32), mask), targets, count);
    }
    for (uint32_t index = 0, first = below(generator, count); index < count; index++)
        if (targets[(first + index) % count] != join)
            arm(generator, targets[(first + index) % count], join);
    if (one_in(generator, 8))
        arm(generator, new_block(generator), join); /* Unreachable. */
    ir_enter_block(builder, join);
}

static void loop_statement(Generator *generator)
{
    IrBuilder *builder = &generator->builder;
    IrBlock *head = new_block(generator), *body = new_block(generator), *exit = new_block(generator);
    IrVariable *counter = temporary(generator, STORAGE_I32);
    ir_move(builder, counter, ir_int32(1 + below(generator, 4)));
    ir_jump(builder, head);
    arm(generator, body, head);
    ir_enter_block(builder, head);
    ir_emit(builder, IR_SUBTRACT, counter, ir_variable(counter), ir_int32(1));
    ir_branch(builder, IR_GREATER, ir_variable(counter), ir_int32(0), body, exit);
    ir_enter_block(builder, exit);
}

/* It sees only the source variables. */
static IrBlock *filter(Generator *generator)
{
    Generator inner = *generator;
    inner.values.count = inner.pointers.count = 0;
    inner.has_regions = false;
    for (uint32_t index = 0; index < generator->values.count; index++)
        if (generator->values.items[index]->is_source)
            add_to(&inner.values, generator->values.items[index]);
    add_to(&inner.values, temporary(&inner, STORAGE_REFERENCE)); /* Read before it is assigned. */
    IrBlock *entry = new_block(&inner);
    entry->region = IR_NO_REGION;
    entry->in_filter = true;
    ir_enter_block(&inner.builder, entry);
    statements(&inner, below(&inner, 20));
    observe(&inner, 0);
    emit_random(&inner, IR_END_FILTER, STORAGE_VOID, STORAGE_I32, STORAGE_VOID);
    return entry;
}

static void try_statement(Generator *generator)
{
    IrBuilder *builder = &generator->builder;
    IrFunction *function = builder->function;
    if (!generator->has_regions || function->region_count == MOST_REGIONS)
        return;
    IrBlock *body = new_block(generator), *join = new_block(generator);
    body->region = (int32_t)function->region_count++;
    IrRegion *region = &function->regions[body->region];
    *region = (IrRegion){.kind = CLAUSE_CATCH, .parent = builder->block->region, .pad = new_block(generator)};
    ir_jump(builder, body);
    if (function->tier == TIER_BASELINE && one_in(generator, 2)) {
        region->kind = CLAUSE_FILTER;
        region->filter = filter(generator);
    }
    arm(generator, body, join);
    arm(generator, region->pad, join);
    ir_enter_block(builder, join);
}

static void statements(Generator *generator, uint32_t count)
{
    static void (*const simple[])(Generator *) = {
        integer_statement,    integer_statement, integer_statement, integer_statement,   float_statement,
        float_statement,      compare_statement, move_statement,    move_statement,      conversion_statement,
        conversion_statement, pointer_statement, access_statement,  access_statement,    atomic_statement,
        struct_statement,     call_statement,    call_statement,    reference_statement, check_statement,
    };
    static void (*const compound[])(Generator *) = {choice_statement, loop_statement, try_statement};
    while (count--) {
        if (generator->depth < DEEPEST && one_in(generator, 5 * generator->call_rarity))
            compound[below(generator, COUNT_OF(compound))](generator);
        else if (generator->allocates_stack && one_in(generator, 30))
            stack_statement(generator);
        else
            simple[below(generator, COUNT_OF(simple))](generator);
    }
}

static void declare_memory(Generator *generator)
{
    static const uint32_t references[HOLDER_REFERENCES] = {0, 16, 24};
    IrFunction *function = generator->builder.function;
    generator->holder = ir_new_memory(function, struct_of_size(generator, 32));
    generator->holder->type->references = (OffsetList){references, HOLDER_REFERENCES};
    generator->holder->is_pinned = one_in(generator, 4);
    generator->area = ir_new_memory(function, struct_of_size(generator, PICK(generator, AREA_SIZE, AREA_SIZE, 9001)));
    generator->area->type->alignment = 16;
    generator->area->starts_zeroed = true;
    emit(generator, IR_AND, STORAGE_I64, ir_address_of(generator->area), ir_int64(15));
}

static void declare_variables(Generator *generator, uint64_t *arguments)
{
    IrFunction *function = generator->builder.function;
    uint32_t parameter_count = below(generator, PICK(generator, 4, MOST_ARGUMENTS + 1));
    for (uint32_t index = 0, count = parameter_count + below(generator, 10); index < count; index++) {
        IrVariable *variable = add_to(&generator->values, temporary(generator, any_storage(generator)));
        variable->is_source = one_in(generator, 2);
        variable->starts_zeroed = index >= parameter_count && variable->storage != STORAGE_REFERENCE;
        if (index >= parameter_count)
            continue;
        VECTOR_PUSH_IN(function->arena, &function->parameters, variable);
        arguments[index] =
            variable->storage == STORAGE_REFERENCE ? world_reference(index) : (uint64_t)any_integer(generator);
    }
}

static void finish(Generator *generator)
{
    IrFunction *function = generator->builder.function;
    IrOperand results[2] = {0};
    observe(generator, 0);
    emit(generator, IR_COPY, STORAGE_VOID, ir_symbol(world->frame_area), ir_address_of(generator->area))->type =
        struct_of_size(generator, AREA_SIZE);
    for (uint32_t index = 0, count = below(generator, 3); index < count; index++) {
        function->results[index] = any_storage(generator);
        results[index] = operand(generator, function->results[index]);
    }
    emit(generator, IR_RETURN, STORAGE_VOID, results[0], results[1]);
}

IrFunction *generate_function(Arena *arena, uint64_t seed, Tier tier, uint64_t arguments[MOST_ARGUMENTS])
{
    Generator generator = {.builder = ir_start_function(arena, NULL, tier)};
    seed *= 0x9E3779B97F4A7C15U;
    memcpy(generator.state, &seed, sizeof(generator.state));
    generator.call_rarity = PICK(&generator, 1, 2, 10);
    generator.has_regions = one_in(&generator, 2);
    generator.allocates_stack = one_in(&generator, 3) && (tier == TIER_BASELINE || !generator.has_regions);
    generator.builder.function->regions = ARENA_ARRAY(arena, IrRegion, MOST_REGIONS);
    declare_variables(&generator, arguments);
    declare_memory(&generator);
    statements(&generator, below(&generator, PICK(&generator, 10, 40, 120)));
    finish(&generator);
    return generator.builder.function;
}
