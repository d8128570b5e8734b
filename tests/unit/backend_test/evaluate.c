/* The meaning of IR, written as plainly as possible. Every value is a word of bits; an I32's upper half is zero. */
#include "world.h"

#include "base/check.h"

#include <math.h>
#include <string.h>

typedef struct {
    const IrFunction *function;
    uint64_t *values; /* By IrVariable.index. A memory variable's is its address. */
} Machine;

typedef union {
    uint64_t bits;
    float single;
    double real;
} Bits;

static double to_real(Storage storage, uint64_t bits)
{
    return storage == STORAGE_F32 ? (Bits){bits}.single : (Bits){bits}.real;
}

/* A double has more than twice a float's digits, so rounding its sum, product, quotient or root again is exact. */
static uint64_t from_real(Storage storage, long double value)
{
    return storage == STORAGE_F32 ? (uint32_t)(Bits){.single = (float)value}.bits : (Bits){.real = (double)value}.bits;
}

static __int128 to_integer(Storage storage, uint64_t bits, bool is_unsigned)
{
    uint32_t unused = 64 - 8 * storage_size(storage);
    if (is_unsigned || storage == STORAGE_U8 || storage == STORAGE_U16)
        return bits << unused >> unused;
    return (int64_t)(bits << unused) >> unused;
}

static uint64_t value_of(const Machine *machine, IrOperand operand)
{
    switch (operand.kind) {
    case OPERAND_VARIABLE:
    case OPERAND_ADDRESS: return machine->values[operand.variable->index] + operand.offset;
    case OPERAND_INTEGER: return (uint64_t)to_integer(operand.storage, operand.integer, true);
    case OPERAND_FLOAT: return from_real(operand.storage, operand.real);
    case OPERAND_SYMBOL: return (uintptr_t)operand.symbol + operand.offset;
    case OPERAND_THREAD: return (uintptr_t)__builtin_thread_pointer() + operand.offset;
    default: return 0;
    }
}

static void assign(const Machine *machine, const IrVariable *variable, uint64_t bits)
{
    if (variable)
        machine->values[variable->index] = (uint64_t)to_integer(variable->storage, bits, true);
}

static bool holds(const Machine *machine, const IrInstruction *instruction)
{
    Storage storage = instruction->a.storage;
    IrCondition condition = instruction->condition;
    uint64_t a = value_of(machine, instruction->a), b = value_of(machine, instruction->b);
    bool is_unsigned = condition >= IR_BELOW, is_float = storage_is_float(storage);
    long double left = is_float ? to_real(storage, a) : (long double)to_integer(storage, a, is_unsigned);
    long double right = is_float ? to_real(storage, b) : (long double)to_integer(storage, b, is_unsigned);
    if (isnan(left) || isnan(right))
        return is_unsigned || condition == IR_NOT_EQUAL;
    switch (is_unsigned ? condition - IR_BELOW + IR_LESS : condition) {
    case IR_EQUAL: return left == right;
    case IR_NOT_EQUAL: return left != right;
    case IR_LESS: return left < right;
    case IR_LESS_OR_EQUAL: return left <= right;
    case IR_GREATER: return left > right;
    default: return left >= right;
    }
}

static uint64_t saturate(double value, Storage storage, bool is_unsigned)
{
    __int128 most = ((__int128)1 << (8 * storage_size(storage) - !is_unsigned)) - 1,
             least = is_unsigned ? 0 : -most - 1;
    if (isnan(value))
        return 0;
    return (uint64_t)(value >= (long double)most ? most : value <= (long double)least ? least : (__int128)value);
}

static uint64_t compute_float(const IrInstruction *instruction, double a, double b)
{
    Storage storage = instruction->result->storage;
    switch (instruction->op) {
    case IR_ADD: return from_real(storage, a + b);
    case IR_SUBTRACT: return from_real(storage, a - b);
    case IR_MULTIPLY: return from_real(storage, a * b);
    case IR_DIVIDE: return from_real(storage, a / b);
    case IR_NEGATE: return from_real(storage, -a);
    case IR_SQUARE_ROOT: return from_real(storage, sqrt(a));
    case IR_ABSOLUTE: return from_real(storage, fabs(a));
    case IR_FLOOR: return from_real(storage, floor(a));
    case IR_CEILING: return from_real(storage, ceil(a));
    case IR_TRUNCATE: return from_real(storage, trunc(a));
    case IR_ROUND: return from_real(storage, nearbyint(a));
    case IR_FLOAT_TO_FLOAT: return from_real(storage, a);
    case IR_FLOAT_TO_INTEGER: return saturate(a, storage, instruction->flags & IR_UNSIGNED);
    default: fatal("%s takes no float", ir_ops[instruction->op].name);
    }
}

static uint64_t compute_integer(const IrInstruction *instruction, uint64_t a, uint64_t b)
{
    Storage storage = instruction->a.storage;
    bool is_unsigned = instruction->flags & IR_UNSIGNED;
    uint32_t width = 8 * storage_size(storage);
    __int128 left = to_integer(storage, a, is_unsigned), right = to_integer(storage, b, is_unsigned);
    CHECK(b || instruction->op < IR_DIVIDE || instruction->op > IR_REMAINDER_UNSIGNED, "a divisor is zero");
    switch (instruction->op) {
    case IR_ADD: return a + b;
    case IR_SUBTRACT: return a - b;
    case IR_MULTIPLY: return a * b;
    case IR_DIVIDE: return (uint64_t)(left / right);
    case IR_REMAINDER: return (uint64_t)(left % right);
    case IR_DIVIDE_UNSIGNED: return a / b;
    case IR_REMAINDER_UNSIGNED: return a % b;
    case IR_MULTIPLY_HIGH_UNSIGNED: return (uint64_t)((unsigned __int128)a * b >> 64);
    case IR_AND: return a & b;
    case IR_OR: return a | b;
    case IR_XOR: return a ^ b;
    case IR_SHIFT_LEFT: return a << b % width;
    case IR_SHIFT_RIGHT: return (uint64_t)(left >> b % width);
    case IR_SHIFT_RIGHT_UNSIGNED: return a >> b % width;
    case IR_NEGATE: return -a;
    case IR_POPULATION_COUNT: return __builtin_popcountll(a);
    case IR_LEADING_ZEROS: return a ? __builtin_clzll(a) - (64 - width) : width;
    case IR_TRAILING_ZEROS: return a ? (uint32_t)__builtin_ctzll(a) : width;
    case IR_BYTE_SWAP: return __builtin_bswap64(a) >> (64 - width);
    case IR_ADD_OVERFLOWS: return left + right != to_integer(storage, a + b, is_unsigned);
    case IR_SUBTRACT_OVERFLOWS: return left - right != to_integer(storage, a - b, is_unsigned);
    case IR_MULTIPLY_OVERFLOWS:
        return __builtin_mul_overflow(left, right, &left) || left != to_integer(storage, a * b, is_unsigned);
    case IR_EXTEND: return (uint64_t)to_integer(instruction->storage, a, is_unsigned);
    case IR_INTEGER_TO_FLOAT: return from_real(instruction->result->storage, (long double)left);
    case IR_INDEX: return a + b * (uint64_t)instruction->scale;
    default: fatal("%s takes no integer", ir_ops[instruction->op].name);
    }
}

static void *pointer(uint64_t address)
{
    CHECK(address, "an address is null");
    return (void *)address;
}

static uint64_t allocate(const Machine *machine, size_t size)
{
    return align_up((uintptr_t)arena_allocate(machine->function->arena, size + 8), 16);
}

/* Gives the old value. */
static uint64_t access_memory(const Machine *machine, const IrInstruction *instruction, void *address, uint64_t value)
{
    uint64_t old = 0;
    uint32_t size = storage_size(instruction->storage);
    memcpy(&old, address, size);
    bool is_refused = instruction->op == IR_ATOMIC_COMPARE_EXCHANGE &&
                      old != to_integer(instruction->storage, value_of(machine, instruction->c), true);
    value += instruction->op == IR_ATOMIC_ADD ? old : 0;
    if (instruction->op != IR_LOAD && !is_refused)
        memcpy(address, &value, size);
    return (uint64_t)to_integer(instruction->storage, old, false);
}

static uint64_t compute(const Machine *machine, const IrInstruction *instruction)
{
    uint64_t a = value_of(machine, instruction->a), b = value_of(machine, instruction->b);
    Storage storage = instruction->a.storage;
    switch (instruction->op) {
    case IR_MOVE:
    case IR_REINTERPRET:
    case IR_FENCE:
    case IR_KEEP_ALIVE: return a;
    case IR_COMPARE: return holds(machine, instruction);
    case IR_COPY: return (uintptr_t)memmove(pointer(a), pointer(b), instruction->type->size);
    case IR_ZERO: return (uintptr_t)memset(pointer(a), 0, instruction->type->size);
    case IR_STACK_ALLOCATE: return allocate(machine, a);
    default:
        if (ir_ops[instruction->op].effects & EFFECT_MEMORY)
            return access_memory(machine, instruction, pointer(a), b);
        if (storage_is_float(storage))
            return compute_float(instruction, to_real(storage, a), to_real(storage, b));
        return compute_integer(instruction, a, b);
    }
}

static bool call_returns(const Machine *machine, const IrInstruction *instruction)
{
    uint64_t arguments[MOST_ARGUMENTS + 1] = {0}, results[2];
    for (uint32_t index = 0; index < instruction->call->argument_count; index++)
        arguments[index] = value_of(machine, instruction->call->arguments[index]);
    if (!world_call((CallShape){.bits = arguments[0]}, arguments + 1, results))
        return false;
    assign(machine, instruction->result, results[0]);
    assign(machine, instruction->call->second_result, results[1]);
    return true;
}

static void run_from(const Machine *machine, const IrBlock *block);

/* Its temporaries start afresh each time. */
static void run_filter(const Machine *machine, const IrBlock *filter)
{
    const IrFunction *function = machine->function;
    Machine inner = {function, memory_duplicate(machine->values, function->variables.count * sizeof(uint64_t))};
    run_from(&inner, filter);
    VECTOR_EACH (variable, &function->variables)
        if ((*variable)->is_source)
            machine->values[(*variable)->index] = inner.values[(*variable)->index];
    free(inner.values);
}

static const IrBlock *unwind(const Machine *machine, const IrBlock *block)
{
    if (block->region == IR_NO_REGION)
        world->has_thrown = true;
    else
        run_filter(machine, machine->function->regions[block->region].filter);
    return ir_pad_of(machine->function, block);
}

static const IrBlock *leave_block(const Machine *machine, const IrBlock *block)
{
    const IrInstruction *last = block->last;
    uint64_t a = value_of(machine, last->a);
    switch (last->op) {
    case IR_JUMP: return block->targets[0];
    case IR_BRANCH: return block->targets[!holds(machine, last)];
    case IR_SWITCH: return block->targets[a < block->target_count ? a : block->target_count - 1];
    case IR_END_FILTER: world_note(a); return NULL;
    case IR_RETURN:
        world->results[0] = world_canonical(machine->function->results[0], a);
        world->results[1] = world_canonical(machine->function->results[1], value_of(machine, last->b));
        return NULL;
    default: fatal("the evaluator reached %s", ir_ops[last->op].name);
    }
}

static const IrBlock *run_block(const Machine *machine, const IrBlock *block)
{
    for (const IrInstruction *instruction = block->first; instruction != block->last; instruction = instruction->next) {
        if (!(ir_ops[instruction->op].effects & EFFECT_CALLS))
            assign(machine, instruction->result, compute(machine, instruction));
        else if (instruction->op == IR_CHECK ? holds(machine, instruction) : !call_returns(machine, instruction))
            return unwind(machine, block);
    }
    return leave_block(machine, block);
}

static void run_from(const Machine *machine, const IrBlock *block)
{
    while (block)
        block = run_block(machine, block);
}

void evaluate_function(const IrFunction *function, const uint64_t *arguments)
{
    Machine machine = {function, ARENA_ARRAY(function->arena, uint64_t, function->variables.count)};
    VECTOR_EACH (variable, &function->variables)
        if ((*variable)->in_memory)
            machine.values[(*variable)->index] = allocate(&machine, (*variable)->type->size);
    for (size_t index = 0; index < function->parameters.count; index++)
        assign(&machine, function->parameters.items[index], arguments[index]);
    run_from(&machine, function->first_block);
}
