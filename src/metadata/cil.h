/* metadata/cil.h: decoding CIL (ECMA-335 III). Opcodes that differ only in encoding, type or condition are one CilOp.
 */
#pragma once

#include "metadata/token.h"

#include <stdbool.h>

/* clang-format off */
typedef enum __attribute__((packed)) {
    CIL_NOP, CIL_LOAD_ARGUMENT, CIL_LOAD_LOCAL, CIL_STORE_LOCAL, CIL_ARGUMENT_ADDRESS, CIL_STORE_ARGUMENT,
    CIL_LOCAL_ADDRESS, CIL_NULL, CIL_INT32, CIL_INT64, CIL_FLOAT32, CIL_FLOAT64, CIL_DUPLICATE, CIL_POP,
    CIL_JUMP_TO_METHOD, CIL_CALL, CIL_CALL_INDIRECT, CIL_RETURN, CIL_BRANCH, CIL_BRANCH_ON_ZERO, CIL_BRANCH_ON_COMPARE,
    CIL_SWITCH, CIL_LOAD_INDIRECT, CIL_STORE_INDIRECT, CIL_ADD, CIL_SUBTRACT, CIL_MULTIPLY, CIL_DIVIDE, CIL_REMAINDER,
    CIL_AND, CIL_OR, CIL_XOR, CIL_SHIFT_LEFT, CIL_SHIFT_RIGHT, CIL_NEGATE, CIL_NOT, CIL_CONVERT, CIL_CALL_VIRTUAL,
    CIL_COPY_VALUE, CIL_STRING, CIL_NEW_OBJECT, CIL_CAST, CIL_TEST_TYPE, CIL_UNBOX, CIL_THROW, CIL_LOAD_FIELD,
    CIL_FIELD_ADDRESS, CIL_STORE_FIELD, CIL_LOAD_STATIC, CIL_STATIC_ADDRESS, CIL_STORE_STATIC, CIL_BOX, CIL_NEW_VECTOR,
    CIL_LENGTH, CIL_ELEMENT_ADDRESS, CIL_LOAD_ELEMENT, CIL_STORE_ELEMENT, CIL_UNBOX_VALUE, CIL_TYPED_REFERENCE_VALUE,
    CIL_CHECK_FINITE, CIL_TYPED_REFERENCE, CIL_LOAD_TOKEN, CIL_END_FINALLY, CIL_LEAVE, CIL_ARGUMENT_LIST, CIL_COMPARE,
    CIL_METHOD_ADDRESS, CIL_VIRTUAL_METHOD_ADDRESS, CIL_STACK_ALLOCATE, CIL_END_FILTER, CIL_HINT, CIL_VOLATILE,
    CIL_ZERO_VALUE, CIL_CONSTRAINED, CIL_COPY_BYTES, CIL_FILL_BYTES, CIL_RETHROW, CIL_SIZE_OF, CIL_TYPED_REFERENCE_TYPE,
    CIL_READONLY, CIL_TAIL, CIL_OP_COUNT,
} CilOp;

/* An opcode's detail is one of these two, with the flags below, or else the operand that its name implies. */
typedef enum {
    CIL_BY_TOKEN, CIL_I1, CIL_U1, CIL_I2, CIL_U2, CIL_I4, CIL_U4, CIL_I8, CIL_U8, CIL_I, CIL_U, CIL_R4, CIL_R8, CIL_REF,
} CilPrimitive;

typedef enum { CIL_EQUAL, CIL_NOT_EQUAL, CIL_LESS, CIL_LESS_OR_EQUAL, CIL_GREATER, CIL_GREATER_OR_EQUAL } CilCondition;
/* clang-format on */

enum { CIL_DETAIL_MASK = 0xF, CIL_UNSIGNED = 0x10, CIL_CHECKED = 0x20 };

typedef enum __attribute__((packed)) {
    CIL_OPERAND_NONE,
    CIL_OPERAND_INT8,
    CIL_OPERAND_UINT8,
    CIL_OPERAND_UINT16,
    CIL_OPERAND_INT32,
    CIL_OPERAND_INT64,
    CIL_OPERAND_FLOAT32,
    CIL_OPERAND_FLOAT64,
    CIL_OPERAND_TOKEN,
    CIL_OPERAND_TARGET8,
    CIL_OPERAND_TARGET32,
    CIL_OPERAND_TARGETS,
} CilOperand;

typedef struct {
    const char *name; /* NULL where there is no such opcode. */
    CilOperand operand;
    CilOp op;
    int8_t detail;
} CilOpcode;

/* The opcodes that start with 0xFE follow the one-byte ones. */
enum { CIL_OPCODE_COUNT = 0x120 };
extern const CilOpcode cil_opcodes[CIL_OPCODE_COUNT];
extern const uint8_t cil_operand_sizes[]; /* By CilOperand. A switch's targets come on top. */

typedef struct {
    const CilOpcode *opcode;
    CilOp op;
    int8_t detail;
    uint32_t offset, next;
    union {
        int64_t integer; /* A constant or a variable's number. */
        double real;
        Token token;
    };
    uint32_t target_count;
} CilInstruction;

/* False for an unknown opcode, or an instruction that runs past the end of the code. */
bool cil_decode(Blob code, uint32_t offset, CilInstruction *instruction);

/* A branch's or switch's target, which may lie outside the code. */
int64_t cil_target(Blob code, const CilInstruction *instruction, uint32_t index);

/* Whether the next instruction can follow it. */
static inline bool cil_falls_through(CilOp op)
{
    return op != CIL_BRANCH && op != CIL_LEAVE && op != CIL_RETURN && op != CIL_JUMP_TO_METHOD && op != CIL_THROW &&
           op != CIL_RETHROW && op != CIL_END_FINALLY && op != CIL_END_FILTER;
}
