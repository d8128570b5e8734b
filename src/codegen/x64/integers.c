/* Integer arithmetic and comparison. */
#include "codegen/x64/compiler.h"

static const Opcode opcodes[IR_OP_COUNT] = {
    [IR_ADD] = X64_ADD,
    [IR_SUBTRACT] = X64_SUB,
    [IR_MULTIPLY] = X64_IMUL,
    [IR_AND] = X64_AND,
    [IR_OR] = X64_OR,
    [IR_XOR] = X64_XOR,
    [IR_SHIFT_LEFT] = X64_SHL,
    [IR_SHIFT_RIGHT] = X64_SAR,
    [IR_SHIFT_RIGHT_UNSIGNED] = X64_SHR,
    [IR_ADD_OVERFLOWS] = X64_ADD,
    [IR_SUBTRACT_OVERFLOWS] = X64_SUB,
    [IR_MULTIPLY_OVERFLOWS] = X64_IMUL,
};

static uint8_t bit_width(Storage storage)
{
    return width_of(storage) ? 64 : 32;
}

/* Leaves the operation's flags set. */
static Register combine(Compiler *compiler, const IrInstruction *instruction)
{
    Assembler *assembler = &compiler->assembler;
    Opcode opcode = opcodes[instruction->op], width = width_of(instruction->a.storage);
    bool swaps = opcode != X64_SUB && instruction->a.kind != OPERAND_VARIABLE;
    const IrOperand *left = swaps ? &instruction->b : &instruction->a,
                    *right = swaps ? &instruction->a : &instruction->b;
    int32_t immediate;
    if (!as_immediate(right, &immediate)) {
        Place source = fetch_place(compiler, right);
        Register result = fetch_writable(compiler, left);
        x64_emit(assembler, opcode | width, result, source);
        return result;
    }
    Register result = fetch_writable(compiler, left);
    if (opcode == X64_IMUL) {
        x64_between(assembler, X64_IMUL_IMMEDIATE | width, result, result);
        x64_immediate(assembler, immediate, 4);
    } else {
        x64_with_immediate(assembler, opcode | width, in_register(result), immediate);
    }
    return result;
}

Register emit_arithmetic(Compiler *compiler, const IrInstruction *instruction)
{
    if (storage_is_float(instruction->result->storage))
        return emit_float_arithmetic(compiler, instruction);
    return combine(compiler, instruction);
}

/* For the instructions that work on rdx:rax. Puts a in rax, and gives b. */
static Place fetch_for_accumulator(Compiler *compiler, const IrInstruction *instruction)
{
    registers_claim(compiler, RAX);
    registers_claim(compiler, RDX);
    fetch_into(compiler, RAX, &instruction->a);
    return fetch_place(compiler, &instruction->b);
}

static void multiply_unsigned(Compiler *compiler, const IrInstruction *instruction)
{
    Place factor = fetch_for_accumulator(compiler, instruction);
    x64_unary(&compiler->assembler, X64_MUL | width_of(instruction->a.storage), factor);
}

Register emit_multiply_high(Compiler *compiler, const IrInstruction *instruction)
{
    multiply_unsigned(compiler, instruction);
    return RDX;
}

Register emit_divide(Compiler *compiler, const IrInstruction *instruction)
{
    if (storage_is_float(instruction->result->storage))
        return emit_float_arithmetic(compiler, instruction);
    Assembler *assembler = &compiler->assembler;
    Opcode width = width_of(instruction->a.storage);
    Place divisor = fetch_for_accumulator(compiler, instruction);
    if (instruction->op == IR_DIVIDE || instruction->op == IR_REMAINDER) {
        x64_plain(assembler, X64_CDQ | width, RAX);
        x64_unary(assembler, X64_IDIV | width, divisor);
    } else {
        x64_set(assembler, RDX, 0);
        x64_unary(assembler, X64_DIV | width, divisor);
    }
    return instruction->op == IR_DIVIDE || instruction->op == IR_DIVIDE_UNSIGNED ? RAX : RDX;
}

Register emit_shift(Compiler *compiler, const IrInstruction *instruction)
{
    Opcode opcode = opcodes[instruction->op] | width_of(instruction->a.storage);
    if (instruction->b.kind == OPERAND_INTEGER) {
        Register result = fetch_writable(compiler, &instruction->a);
        x64_shift_by(&compiler->assembler, opcode, result, (uint8_t)instruction->b.integer);
        return result;
    }
    registers_claim(compiler, RCX);
    fetch_into(compiler, RCX, &instruction->b);
    Register result = fetch_writable(compiler, &instruction->a);
    x64_unary(&compiler->assembler, opcode, in_register(result));
    return result;
}

Register emit_negate(Compiler *compiler, const IrInstruction *instruction)
{
    if (storage_is_float(instruction->result->storage))
        return emit_float_sign(compiler, instruction);
    Register result = fetch_writable(compiler, &instruction->a);
    x64_unary(&compiler->assembler, X64_NEG | width_of(instruction->a.storage), in_register(result));
    return result;
}

/* bsf and bsr give a bit's position, and for zero set only the zero flag. A position p from the top is p ^ (bits - 1)
 * from the bottom. */
Register emit_count_bits(Compiler *compiler, const IrInstruction *instruction)
{
    Assembler *assembler = &compiler->assembler;
    Opcode width = width_of(instruction->a.storage);
    Place source = fetch_place(compiler, &instruction->a);
    Register result = registers_for_result(compiler);
    if (instruction->op == IR_POPULATION_COUNT) {
        x64_emit(assembler, X64_POPCNT | width, result, source);
        return result;
    }
    uint8_t bits = bit_width(instruction->a.storage), mirror = instruction->op == IR_LEADING_ZEROS ? bits - 1 : 0;
    x64_set(assembler, R10, bits ^ mirror);
    x64_emit(assembler, (mirror ? X64_BSR : X64_BSF) | width, result, source);
    x64_between(assembler, X64_CMOV + IF_EQUAL, result, R10);
    if (mirror)
        x64_with_immediate(assembler, X64_XOR, in_register(result), mirror);
    return result;
}

Register emit_byte_swap(Compiler *compiler, const IrInstruction *instruction)
{
    Register result = fetch_writable(compiler, &instruction->a);
    x64_plain(&compiler->assembler, X64_BSWAP | width_of(instruction->a.storage), result);
    return result;
}

static Register set_if(Compiler *compiler, Condition condition, Register result)
{
    x64_unary(&compiler->assembler, X64_SET + condition, in_register(result));
    x64_between(&compiler->assembler, X64_MOVZX_8, result, result);
    return result;
}

Register emit_overflows(Compiler *compiler, const IrInstruction *instruction)
{
    if (!(instruction->flags & IR_UNSIGNED))
        return set_if(compiler, IF_OVERFLOW, combine(compiler, instruction));
    if (instruction->op != IR_MULTIPLY_OVERFLOWS)
        return set_if(compiler, IF_BELOW, combine(compiler, instruction));
    multiply_unsigned(compiler, instruction);
    return set_if(compiler, IF_OVERFLOW, RAX);
}

Register emit_extend(Compiler *compiler, const IrInstruction *instruction)
{
    Opcode width = width_of(instruction->result->storage), opcode;
    switch (instruction->storage) {
    case STORAGE_I8: opcode = X64_MOVSX_8 | width; break;
    case STORAGE_U8: opcode = X64_MOVZX_8; break;
    case STORAGE_I16: opcode = X64_MOVSX_16 | width; break;
    case STORAGE_U16: opcode = X64_MOVZX_16; break;
    default: opcode = width && !(instruction->flags & IR_UNSIGNED) ? X64_MOVSXD : X64_LOAD;
    }
    Place source = fetch_place(compiler, &instruction->a);
    Register result = registers_for_result(compiler);
    x64_emit(&compiler->assembler, opcode, result, source);
    return result;
}

/* Sets the flags, and gives the test of them that means `a condition b`. */
Condition emit_comparison(Compiler *compiler, const IrInstruction *instruction)
{
    static const Condition conditions[] = {
        [IR_EQUAL] = IF_EQUAL, [IR_LESS] = IF_LESS,   [IR_GREATER] = IF_GREATER,
        [IR_BELOW] = IF_BELOW, [IR_ABOVE] = IF_ABOVE,
    };
    if (storage_is_float(instruction->a.storage))
        return emit_float_comparison(compiler, instruction);
    Assembler *assembler = &compiler->assembler;
    Opcode width = width_of(instruction->a.storage);
    int32_t immediate;
    if (as_immediate(&instruction->b, &immediate)) {
        Place left = fetch_place(compiler, &instruction->a);
        if (immediate == 0 && left.kind == PLACE_REGISTER)
            x64_emit(assembler, X64_TEST | width, left.base, left);
        else
            x64_with_immediate(assembler, X64_CMP | width, left, immediate);
    } else {
        Register left = fetch_register(compiler, &instruction->a);
        x64_emit(assembler, X64_CMP | width, left, fetch_place(compiler, &instruction->b));
    }
    return conditions[instruction->condition & ~1] ^ (instruction->condition & 1);
}

Register emit_compare(Compiler *compiler, const IrInstruction *instruction)
{
    Condition condition = emit_comparison(compiler, instruction);
    return set_if(compiler, condition, registers_for_result(compiler));
}
