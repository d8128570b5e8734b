/* ir/builder.h: making IR. The functions that return an operand fold constants, and may emit nothing.
 * Any operand given to them may be a variable with an offset; it is added up where no address is wanted. */
#pragma once

#include "ir/ir.h"

typedef struct {
    IrFunction *function;
    IrBlock *block; /* Instructions go at its end. */
    IrOrigin origin;
} IrBuilder;

/* Starts a function and its entry block. */
IrBuilder ir_start_function(Arena *arena, Method *method, Tier tier);

IrVariable *ir_new_variable(IrFunction *function, Storage storage);
IrVariable *ir_new_memory(IrFunction *function, Type *type); /* `type` is loaded if it is a value type. */

/* A struct type that exists only for this function's memory variables, COPY and ZERO. */
Type *ir_block_type(IrFunction *function, uint32_t size, OffsetList references);

/* A block like the current one in region and coldness. It joins the function when it is entered. */
IrBlock *ir_new_block(IrBuilder *builder);
IrBlock *ir_new_cold_block(IrBuilder *builder);

/* Places a new block after the current one, and makes it current. */
void ir_enter_block(IrBuilder *builder, IrBlock *block);

IrInstruction *ir_emit(IrBuilder *builder, IrOp op, IrVariable *result, IrOperand a, IrOperand b);
IrOperand ir_add_offset(IrBuilder *builder, IrOperand operand);

/* The same value without a variable's offset. */
static inline IrOperand ir_plain(IrBuilder *builder, IrOperand operand)
{
    return operand.offset && operand.kind == OPERAND_VARIABLE ? ir_add_offset(builder, operand) : operand;
}

void ir_move(IrBuilder *builder, IrVariable *destination, IrOperand value);
IrOperand ir_unary(IrBuilder *builder, IrOp op, Storage result, IrOperand a, uint8_t flags);
IrOperand ir_binary(IrBuilder *builder, IrOp op, IrOperand a, IrOperand b);
IrOperand ir_compare(IrBuilder *builder, IrCondition condition, IrOperand a, IrOperand b);
IrOperand ir_extend(IrBuilder *builder, Storage result, IrOperand a, Storage from, uint8_t flags);
IrOperand ir_index(IrBuilder *builder, IrOperand address, IrOperand index, int64_t scale);
IrOperand ir_displace(IrBuilder *builder, IrOperand address, int64_t offset);

IrOperand ir_load(IrBuilder *builder, Storage storage, IrOperand address, uint32_t alias);
IrInstruction *ir_store(IrBuilder *builder, Storage storage, IrOperand address, IrOperand value, uint32_t alias);

/* Copies the arguments. `result` may be STORAGE_VOID. */
IrInstruction *ir_call(IrBuilder *builder, IrOperand target, Storage result, const IrOperand *arguments,
                       uint32_t count);
IrOperand ir_call_leaf(IrBuilder *builder, Code leaf, Storage result, const IrOperand *arguments, uint32_t count);
void ir_check(IrBuilder *builder, IrCondition throws_if, IrOperand a, IrOperand b, Code thrower);

void ir_jump(IrBuilder *builder, IrBlock *target);
void ir_join(IrBuilder *builder, IrBlock *block); /* Jumps to a new block, and enters it. */
void ir_branch(IrBuilder *builder, IrCondition condition, IrOperand a, IrOperand b, IrBlock *taken, IrBlock *other);
void ir_switch(IrBuilder *builder, IrOperand index, IrBlock *const *targets, uint32_t count); /* The default is last. */

/* Whether the comparison's outcome is known, and if so what it is. */
bool ir_decide(IrCondition condition, IrOperand a, IrOperand b, bool *holds);

static const IrOperand ir_none = {0};

static inline IrOperand ir_integer(Storage storage, int64_t value)
{
    return (IrOperand){OPERAND_INTEGER, storage, .integer = storage == STORAGE_I32 ? (int32_t)value : value};
}

static inline IrOperand ir_int32(int64_t value)
{
    return ir_integer(STORAGE_I32, value);
}

static inline IrOperand ir_int64(int64_t value)
{
    return ir_integer(STORAGE_I64, value);
}

static inline IrOperand ir_null(void)
{
    return ir_integer(STORAGE_REFERENCE, 0);
}

static inline IrOperand ir_float(Storage storage, double value)
{
    return (IrOperand){OPERAND_FLOAT, storage, .real = storage == STORAGE_F32 ? (float)value : value};
}

static inline IrOperand ir_symbol(const void *address)
{
    return (IrOperand){OPERAND_SYMBOL, STORAGE_I64, .symbol = address};
}

static inline IrOperand ir_variable(IrVariable *variable)
{
    return (IrOperand){OPERAND_VARIABLE, variable->storage, .variable = variable};
}

static inline IrOperand ir_address_of(IrVariable *variable)
{
    return (IrOperand){OPERAND_ADDRESS, STORAGE_BYREF, .variable = variable};
}

/* The same variable of whichever thread runs the code, given its address in the calling thread. */
static inline IrOperand ir_thread_local(const void *address)
{
    /* GCC would fold the subtraction into a 32-bit relocation that the linker refuses. */
    __asm__("" : "+r"(address));
    int32_t offset = (int32_t)((intptr_t)address - (intptr_t)__builtin_thread_pointer());
    return (IrOperand){OPERAND_THREAD, STORAGE_I64, .offset = offset};
}

static inline bool ir_is_integer(IrOperand operand, int64_t value)
{
    return operand.kind == OPERAND_INTEGER && operand.integer == value;
}
