/* IR_SIMD: the sources go to the scratch registers, the row's instruction runs, and its result goes back to memory. */
#include "codegen/x64/compiler.h"

#include "base/check.h"

enum {
    VMOVUPS_LOAD = VEX_0F | 0x10,
    VMOVUPS_STORE = VEX_0F | 0x11,
    VMOVQ_FROM_GENERAL = VEX_66 | VEX_0F | VEX_WIDE | 0x6E,
    VMOVD_FROM_GENERAL = VEX_66 | VEX_0F | 0x6E,
    UNUSED = RAX, /* How a VEX prefix names no register. */
};

/* `opcode` is one of the two moves. A scalar prefix makes it move 4 or 8 bytes. */
static void move_vector(Compiler *compiler, uint32_t opcode, Register reg, Place place, uint32_t size)
{
    opcode |= size == SIMD_WHOLE ? VEX_256 : size == SIMD_HALF ? 0 : size == sizeof(double) ? VEX_F2 : VEX_F3;
    x64_vex(&compiler->assembler, opcode, reg, (Register)UNUSED, place);
}

static Register fetch_source(Compiler *compiler, const IrOperand *operand, uint32_t size, Register scratch)
{
    if (size) {
        move_vector(compiler, VMOVUPS_LOAD, scratch, fetch_address(compiler, operand), size);
        return scratch;
    }
    Register reg = fetch_register(compiler, operand);
    if (is_vector_register(reg))
        return reg;
    x64_vex(&compiler->assembler, operand->storage == STORAGE_I32 ? VMOVD_FROM_GENERAL : VMOVQ_FROM_GENERAL, scratch,
            (Register)UNUSED, in_register(reg));
    return scratch;
}

static Register emit_general(Compiler *compiler, const IrInstruction *instruction, const SimdRow *row)
{
    Opcode width = width_of(instruction->result->storage);
    Register second = fetch_register(compiler, &instruction->c), first = fetch_writable(compiler, &instruction->b);
    uint32_t encoding = row->encoding | (width ? VEX_WIDE : 0);
    if (row->form & FORM_LEGACY)
        x64_between(&compiler->assembler, DOUBLE | ESCAPE_38 | width | (uint8_t)encoding, first, second);
    else if (row->form & FORM_REVERSED)
        x64_vex(&compiler->assembler, encoding, first, second, in_register(first));
    else
        x64_vex(&compiler->assembler, encoding, first, first, in_register(second));
    return first;
}

/* Gives the register of the result. */
static Register emit_operation(Compiler *compiler, const IrInstruction *instruction, uint32_t encoding)
{
    Assembler *assembler = &compiler->assembler;
    const uint8_t *sizes = instruction->simd.sizes;
    const SimdRow *row = &simd_rows[instruction->simd.row];
    Register first = fetch_source(compiler, &instruction->b, sizes[1], XMM15), result = XMM14;
    if (row->form & FORM_ACCUMULATES) {
        fetch_source(compiler, &instruction->a, sizes[0], result);
        Place addend = sizes[2] ? fetch_address(compiler, &instruction->c)
                                : in_register(fetch_register(compiler, &instruction->c));
        x64_vex(assembler, encoding, result, first, addend);
    } else if (row->form & FORM_BINARY) {
        Register second = fetch_source(compiler, &instruction->c, sizes[2], XMM14);
        bool is_reversed = row->form & FORM_REVERSED;
        x64_vex(assembler, encoding, result, is_reversed ? second : first, in_register(is_reversed ? first : second));
    } else if (row->form & FORM_DIGIT) {
        x64_vex(assembler, encoding, row->byte, result, in_register(first));
    } else {
        if (instruction->result) {
            result = registers_for_result(compiler);
            encoding |= width_of(instruction->result->storage) ? VEX_WIDE : 0;
        }
        x64_vex(assembler, encoding, result, (Register)UNUSED, in_register(first));
    }
    if (row->form & (FORM_IMMEDIATE | FORM_FIXED))
        x64_immediate(assembler, instruction->simd.immediate, 1);
    return result;
}

/* The rest of this tier uses SSE encodings, which Intel's processors run slowly while any upper half is in use. */
static void release_upper_halves(Compiler *compiler)
{
    enum { VZEROUPPER = 0x77F8C5 };
    x64_plain(&compiler->assembler, (uint8_t)VZEROUPPER, RAX);
    x64_immediate(&compiler->assembler, VZEROUPPER >> 8, 2);
}

Register emit_simd(Compiler *compiler, const IrInstruction *instruction)
{
    const uint8_t *sizes = instruction->simd.sizes;
    const SimdRow *row = &simd_rows[instruction->simd.row];
    CHECK(instruction->simd.row, "the baseline tier was given a vector operation that no instruction does");
    if (instruction->result && row->form & FORM_BINARY)
        return emit_general(compiler, instruction, row);
    bool is_whole = sizes[0] == SIMD_WHOLE || sizes[1] == SIMD_WHOLE;
    Register result = emit_operation(compiler, instruction, row->encoding | (is_whole ? VEX_256 : 0));
    if (!instruction->result)
        move_vector(compiler, VMOVUPS_STORE, result, fetch_address(compiler, &instruction->a), sizes[0]);
    if (is_whole)
        release_upper_halves(compiler);
    return instruction->result ? result : NO_REGISTER;
}

/* A vector is moved whole, since a load of what was just stored in pieces stalls. */
bool copy_vector(Compiler *compiler, const Type *type, Place destination, Place source)
{
    if (type->lane_storage == STORAGE_VOID || type->size < SIMD_HALF)
        return false;
    uint32_t piece = type->size == SIMD_HALF ? SIMD_HALF : SIMD_WHOLE;
    for (uint32_t done = 0; done < type->size; done += piece) {
        move_vector(compiler, VMOVUPS_LOAD, XMM15, source, piece);
        move_vector(compiler, VMOVUPS_STORE, XMM15, destination, piece);
        source.displacement += SIMD_WHOLE;
        destination.displacement += SIMD_WHOLE;
    }
    if (piece == SIMD_WHOLE)
        release_upper_halves(compiler);
    return true;
}
