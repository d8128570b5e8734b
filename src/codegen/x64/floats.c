/* Floating-point arithmetic, comparison and conversion. */
#include "codegen/x64/compiler.h"

Register emit_float_arithmetic(Compiler *compiler, const IrInstruction *instruction)
{
    static const Opcode opcodes[] = {
        [IR_ADD] = X64_FLOAT_ADD,
        [IR_SUBTRACT] = X64_FLOAT_SUB,
        [IR_MULTIPLY] = X64_FLOAT_MUL,
        [IR_DIVIDE] = X64_FLOAT_DIV,
    };
    Place source = fetch_place(compiler, &instruction->b);
    Register result = fetch_writable(compiler, &instruction->a);
    x64_emit(&compiler->assembler, opcodes[instruction->op] | precision_of(instruction->a.storage), result, source);
    return result;
}

/* NEGATE and ABSOLUTE. */
Register emit_float_sign(Compiler *compiler, const IrInstruction *instruction)
{
    int64_t sign = float_bits(instruction->a.storage, -0.0);
    Register result = fetch_writable(compiler, &instruction->a);
    x64_set(&compiler->assembler, XMM15, instruction->op == IR_NEGATE ? sign : ~sign);
    x64_between(&compiler->assembler, instruction->op == IR_NEGATE ? X64_XORPS : X64_ANDPS, result, XMM15);
    return result;
}

/* Working in place spares the wait for whatever last wrote the rest of the destination. */
static Register transform(Compiler *compiler, const IrInstruction *instruction, Opcode opcode)
{
    Register result = fetch_writable(compiler, &instruction->a);
    x64_between(&compiler->assembler, opcode, result, result);
    return result;
}

Register emit_square_root(Compiler *compiler, const IrInstruction *instruction)
{
    return transform(compiler, instruction, X64_SQRT | precision_of(instruction->a.storage));
}

Register emit_round(Compiler *compiler, const IrInstruction *instruction)
{
    enum { QUIETLY = 8 };
    static const uint8_t modes[] = {[IR_ROUND] = 0, [IR_FLOOR] = 1, [IR_CEILING] = 2, [IR_TRUNCATE] = 3};
    Register result =
        transform(compiler, instruction, instruction->a.storage == STORAGE_F32 ? X64_ROUNDSS : X64_ROUNDSD);
    x64_immediate(&compiler->assembler, modes[instruction->op] | QUIETLY, 1);
    return result;
}

Register emit_float_to_float(Compiler *compiler, const IrInstruction *instruction)
{
    if (instruction->a.storage == instruction->result->storage)
        return fetch_writable(compiler, &instruction->a);
    return transform(compiler, instruction, X64_CVT_PRECISION | precision_of(instruction->a.storage));
}

Register emit_reinterpret(Compiler *compiler, const IrInstruction *instruction)
{
    Opcode width = width_of(instruction->a.storage);
    Register source = fetch_register(compiler, &instruction->a), result = registers_for_result(compiler);
    if (is_vector_register(result))
        x64_between(&compiler->assembler, X64_MOVD_TO_VECTOR | width, result, source);
    else
        x64_between(&compiler->assembler, X64_MOVD_FROM_VECTOR | width, source, result);
    return result;
}

/* Converts r11. From 2^63 up it converts half the number, keeping the lost bit so as to round once, and doubles it. */
static void convert_unsigned_word(Assembler *assembler, Register result, Opcode precision)
{
    x64_between(assembler, X64_CVT_FROM_INTEGER | precision | WIDE, result, R11);
    x64_between(assembler, X64_TEST | WIDE, R11, R11);
    uint32_t is_small = x64_skip(assembler, IF_NO_SIGN);
    x64_move(assembler, R10, R11);
    x64_shift_by(assembler, X64_SHR | WIDE, R11, 1);
    x64_with_immediate(assembler, X64_AND, in_register(R10), 1);
    x64_between(assembler, X64_OR | WIDE, R11, R10);
    x64_between(assembler, X64_CVT_FROM_INTEGER | precision | WIDE, result, R11);
    x64_between(assembler, X64_FLOAT_ADD | precision, result, result);
    x64_end_skip(assembler, is_small);
}

Register emit_integer_to_float(Compiler *compiler, const IrInstruction *instruction)
{
    Assembler *assembler = &compiler->assembler;
    Opcode width = width_of(instruction->a.storage), precision = precision_of(instruction->result->storage);
    Place source = fetch_place(compiler, &instruction->a);
    Register result = registers_for_result(compiler);
    x64_set(assembler, result, 0);
    if (!(instruction->flags & IR_UNSIGNED)) {
        x64_emit(assembler, X64_CVT_FROM_INTEGER | precision | width, result, source);
        return result;
    }
    x64_emit(assembler, X64_LOAD | width, R11, source);
    if (width)
        convert_unsigned_word(assembler, result, precision);
    else
        x64_between(assembler, X64_CVT_FROM_INTEGER | precision | WIDE, result, R11);
    return result;
}

/* These two convert the double in xmm15. The processor gives the least signed integer for NaN and for all that is out
 * of range, and that is the one number from which subtracting 1 overflows. */
static void saturate_signed(Assembler *assembler, Register result, Opcode width)
{
    x64_between(assembler, X64_CVT_TO_INTEGER | DOUBLE | width, result, XMM15);
    x64_with_immediate(assembler, X64_CMP | width, in_register(result), 1);
    uint32_t is_in_range = x64_skip(assembler, IF_NO_OVERFLOW);
    x64_set(assembler, R10, 0);
    x64_set(assembler, XMM14, 0);
    x64_between(assembler, X64_UCOMISD, XMM15, XMM14);
    x64_between(assembler, (X64_CMOV + IF_PARITY) | width, result, R10);
    uint32_t is_not_positive = x64_skip(assembler, IF_BELOW_OR_EQUAL);
    x64_unary(assembler, X64_NOT | width, in_register(result));
    x64_end_skip(assembler, is_not_positive);
    x64_end_skip(assembler, is_in_range);
}

static void saturate_unsigned(Assembler *assembler, Register result, Opcode width)
{
    x64_set(assembler, XMM14, 0);
    x64_between(assembler, X64_FLOAT_MAX | DOUBLE, XMM15, XMM14); /* Of NaN, the second operand. */
    if (!width) {
        x64_set(assembler, XMM14, float_bits(STORAGE_F64, UINT32_MAX));
        x64_between(assembler, X64_FLOAT_MIN | DOUBLE, XMM15, XMM14);
    }
    x64_between(assembler, X64_CVT_TO_INTEGER | DOUBLE | WIDE, result, XMM15);
    if (!width)
        return;
    x64_between(assembler, X64_TEST | WIDE, result, result);
    uint32_t is_small = x64_skip(assembler, IF_NO_SIGN);
    /* The result is 2^63 so far. Add the rest, or set every bit if that too is out of range. */
    x64_set(assembler, XMM14, float_bits(STORAGE_F64, 0x1p63));
    x64_between(assembler, X64_FLOAT_SUB | DOUBLE, XMM15, XMM14);
    x64_between(assembler, X64_CVT_TO_INTEGER | DOUBLE | WIDE, R10, XMM15);
    x64_between(assembler, X64_OR | WIDE, result, R10);
    x64_shift_by(assembler, X64_SAR | WIDE, R10, 63);
    x64_between(assembler, X64_OR | WIDE, result, R10);
    x64_end_skip(assembler, is_small);
}

Register emit_float_to_integer(Compiler *compiler, const IrInstruction *instruction)
{
    Assembler *assembler = &compiler->assembler;
    fetch_into(compiler, XMM15, &instruction->a);
    if (instruction->a.storage == STORAGE_F32)
        x64_between(assembler, X64_CVT_PRECISION | SINGLE, XMM15, XMM15);
    Register result = registers_for_result(compiler);
    if (instruction->flags & IR_UNSIGNED)
        saturate_unsigned(assembler, result, width_of(instruction->result->storage));
    else
        saturate_signed(assembler, result, width_of(instruction->result->storage));
    return result;
}

/* After ucomisd no single condition tells equal from unordered, so equality goes through a mask. */
static Condition compare_for_equality(Compiler *compiler, const IrInstruction *instruction)
{
    enum { PREDICATE_EQUAL = 0 };
    Assembler *assembler = &compiler->assembler;
    Place right = fetch_place(compiler, &instruction->b);
    fetch_into(compiler, XMM15, &instruction->a);
    x64_emit(assembler, X64_FLOAT_CMP | precision_of(instruction->a.storage), XMM15, right);
    x64_immediate(assembler, PREDICATE_EQUAL, 1);
    x64_between(assembler, X64_MOVD_FROM_VECTOR, XMM15, R10);
    x64_between(assembler, X64_TEST, R10, R10);
    return instruction->condition == IR_EQUAL ? IF_NOT_EQUAL : IF_EQUAL;
}

Condition emit_float_comparison(Compiler *compiler, const IrInstruction *instruction)
{
    /* Unordered operands set the flags of "below", so the operands go in whichever order gives NaN its due. */
    static const struct {
        Condition condition;
        bool swaps;
    } tests[] = {
        [IR_LESS] = {IF_ABOVE, true},     [IR_LESS_OR_EQUAL] = {IF_ABOVE_OR_EQUAL, true},
        [IR_GREATER] = {IF_ABOVE, false}, [IR_GREATER_OR_EQUAL] = {IF_ABOVE_OR_EQUAL, false},
        [IR_BELOW] = {IF_BELOW, false},   [IR_BELOW_OR_EQUAL] = {IF_BELOW_OR_EQUAL, false},
        [IR_ABOVE] = {IF_BELOW, true},    [IR_ABOVE_OR_EQUAL] = {IF_BELOW_OR_EQUAL, true},
    };
    if (instruction->condition == IR_EQUAL || instruction->condition == IR_NOT_EQUAL)
        return compare_for_equality(compiler, instruction);
    bool swaps = tests[instruction->condition].swaps;
    Register left = fetch_register(compiler, swaps ? &instruction->b : &instruction->a);
    Place right = fetch_place(compiler, swaps ? &instruction->a : &instruction->b);
    x64_emit(&compiler->assembler, instruction->a.storage == STORAGE_F32 ? X64_UCOMISS : X64_UCOMISD, left, right);
    return tests[instruction->condition].condition;
}
