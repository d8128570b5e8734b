#include "ir/fold.h"

#include "ir/builder.h"

static uint64_t as_unsigned(IrOperand operand)
{
    return operand.storage == STORAGE_I32 ? (uint32_t)operand.integer : (uint64_t)operand.integer;
}

int64_t fold_extend(int64_t value, Storage from, uint8_t flags)
{
    switch (from) {
    case STORAGE_I8: return (int8_t)value;
    case STORAGE_U8: return (uint8_t)value;
    case STORAGE_I16: return (int16_t)value;
    case STORAGE_U16: return (uint16_t)value;
    default: return flags & IR_UNSIGNED ? (int64_t)(uint32_t)value : (int32_t)value;
    }
}

IrOperand fold_unary(IrOp op, Storage result, IrOperand a, uint8_t flags)
{
    if (a.kind == OPERAND_FLOAT && op == IR_FLOAT_TO_FLOAT)
        return ir_float(result, a.real);
    if (a.kind != OPERAND_INTEGER)
        return ir_none;
    if (op == IR_NEGATE)
        return ir_integer(result, (int64_t)-(uint64_t)a.integer);
    /* A double holds any I32 exactly, so this rounds once. */
    if (op == IR_INTEGER_TO_FLOAT && a.storage == STORAGE_I32)
        return ir_float(result, (double)fold_extend(a.integer, STORAGE_I32, flags));
    return ir_none;
}

IrOperand fold_binary(IrOp op, Storage result, IrOperand a, IrOperand b)
{
    if (a.kind != OPERAND_INTEGER || b.kind != OPERAND_INTEGER)
        return ir_none;
    uint64_t left = as_unsigned(a), right = as_unsigned(b);
    uint64_t shift = right & (storage_size(result) * 8 - 1);
    bool divides = b.integer > 0;
    switch (op) {
    case IR_ADD: return ir_integer(result, (int64_t)(left + right));
    case IR_SUBTRACT: return ir_integer(result, (int64_t)(left - right));
    case IR_MULTIPLY: return ir_integer(result, (int64_t)(left * right));
    case IR_DIVIDE: return divides ? ir_integer(result, a.integer / b.integer) : ir_none;
    case IR_REMAINDER: return divides ? ir_integer(result, a.integer % b.integer) : ir_none;
    case IR_DIVIDE_UNSIGNED: return divides ? ir_integer(result, (int64_t)(left / right)) : ir_none;
    case IR_REMAINDER_UNSIGNED: return divides ? ir_integer(result, (int64_t)(left % right)) : ir_none;
    case IR_AND: return ir_integer(result, (int64_t)(left & right));
    case IR_OR: return ir_integer(result, (int64_t)(left | right));
    case IR_XOR: return ir_integer(result, (int64_t)(left ^ right));
    case IR_SHIFT_LEFT: return ir_integer(result, (int64_t)(left << shift));
    case IR_SHIFT_RIGHT: return ir_integer(result, a.integer >> shift);
    case IR_SHIFT_RIGHT_UNSIGNED: return ir_integer(result, (int64_t)(left >> shift));
    default: return ir_none;
    }
}

static bool integers_compare(IrCondition condition, IrOperand a, IrOperand b)
{
    bool is_opposite = condition & 1;
    switch (condition & ~1) {
    case IR_EQUAL: return (a.integer == b.integer) != is_opposite;
    case IR_LESS: return (a.integer < b.integer) != is_opposite;
    case IR_GREATER: return (a.integer > b.integer) != is_opposite;
    case IR_BELOW: return (as_unsigned(a) < as_unsigned(b)) != is_opposite;
    default: return (as_unsigned(a) > as_unsigned(b)) != is_opposite;
    }
}

bool ir_decide(IrCondition condition, IrOperand a, IrOperand b, bool *holds)
{
    bool is_equality = condition == IR_EQUAL || condition == IR_NOT_EQUAL;
    if (a.kind == OPERAND_INTEGER && b.kind == OPERAND_INTEGER)
        *holds = integers_compare(condition, a, b);
    else if ((a.kind == OPERAND_SYMBOL || a.kind == OPERAND_ADDRESS) && ir_is_integer(b, 0))
        *holds = integers_compare(condition, ir_int64(1), b);
    else if (a.kind == OPERAND_SYMBOL && b.kind == OPERAND_SYMBOL && is_equality && a.offset == b.offset)
        *holds = (a.symbol == b.symbol) == (condition == IR_EQUAL);
    else
        return false;
    return true;
}
