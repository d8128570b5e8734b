#include "metadata/cil.h"

#include <string.h>

enum { TWO_BYTE_PREFIX = 0xFE, TWO_BYTE_BASE = 0x100 };

const uint8_t cil_operand_sizes[] = {
    [CIL_OPERAND_INT8] = 1,    [CIL_OPERAND_UINT8] = 1,    [CIL_OPERAND_UINT16] = 2,  [CIL_OPERAND_INT32] = 4,
    [CIL_OPERAND_INT64] = 8,   [CIL_OPERAND_FLOAT32] = 4,  [CIL_OPERAND_FLOAT64] = 8, [CIL_OPERAND_TOKEN] = 4,
    [CIL_OPERAND_TARGET8] = 1, [CIL_OPERAND_TARGET32] = 4, [CIL_OPERAND_TARGETS] = 4,
};

#define READ(T, bytes) (*(T *)memcpy(&(T){0}, bytes, sizeof(T)))

static void read_operand(const uint8_t *bytes, CilInstruction *instruction)
{
    CilOperand operand = instruction->opcode->operand;
    switch (operand) {
    case CIL_OPERAND_NONE: instruction->integer = (int64_t)instruction->detail; break;
    case CIL_OPERAND_INT8:
    case CIL_OPERAND_TARGET8: instruction->integer = (int64_t)READ(int8_t, bytes); break;
    case CIL_OPERAND_UINT8: instruction->integer = *bytes; break;
    case CIL_OPERAND_UINT16: instruction->integer = READ(uint16_t, bytes); break;
    case CIL_OPERAND_INT32:
    case CIL_OPERAND_TARGET32: instruction->integer = READ(int32_t, bytes); break;
    case CIL_OPERAND_INT64: instruction->integer = READ(int64_t, bytes); break;
    case CIL_OPERAND_FLOAT32: instruction->real = READ(float, bytes); break;
    case CIL_OPERAND_FLOAT64: instruction->real = READ(double, bytes); break;
    case CIL_OPERAND_TOKEN: instruction->token = READ(uint32_t, bytes); break;
    case CIL_OPERAND_TARGETS: instruction->target_count = READ(uint32_t, bytes); return;
    }
    instruction->target_count = operand == CIL_OPERAND_TARGET8 || operand == CIL_OPERAND_TARGET32;
}

bool cil_decode(Blob code, uint32_t offset, CilInstruction *instruction)
{
    if (offset >= code.size)
        return false;
    size_t position = offset;
    uint32_t number = code.bytes[position++];
    if (number == TWO_BYTE_PREFIX && position < code.size)
        number = TWO_BYTE_BASE + code.bytes[position++];
    if (number >= CIL_OPCODE_COUNT || !cil_opcodes[number].name)
        return false;
    const CilOpcode *opcode = &cil_opcodes[number];
    size_t next = position + cil_operand_sizes[opcode->operand];
    if (next > code.size)
        return false;
    *instruction = (CilInstruction){.opcode = opcode, .op = opcode->op, .detail = opcode->detail, .offset = offset};
    read_operand(code.bytes + position, instruction);
    if (opcode->operand == CIL_OPERAND_TARGETS)
        next += (size_t)instruction->target_count * sizeof(int32_t);
    instruction->next = (uint32_t)next;
    return next <= code.size;
}

int64_t cil_target(Blob code, const CilInstruction *instruction, uint32_t index)
{
    if (instruction->op != CIL_SWITCH)
        return instruction->next + instruction->integer;
    const uint8_t *entry = code.bytes + instruction->next - (instruction->target_count - index) * sizeof(int32_t);
    return (int64_t)instruction->next + READ(int32_t, entry);
}
