/* codegen/x64/assembler.h: encodes x86-64 instructions into a growing buffer (Intel SDM volume 2, chapter 2).
 * The code is position-independent apart from direct calls, which x64_install() resolves. */
#pragma once

#include "base/near.h"
#include "base/vector.h"

/* clang-format off */
typedef enum __attribute__((packed)) {
    RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15,
    XMM0, XMM1, XMM7 = XMM0 + 7, XMM14 = XMM0 + 14, XMM15,
    NO_REGISTER,
    REGISTER_COUNT = NO_REGISTER,
} Register;

/* Numbered as they are encoded, so that opposites differ in the lowest bit. */
typedef enum {
    IF_OVERFLOW, IF_NO_OVERFLOW, IF_BELOW, IF_ABOVE_OR_EQUAL, IF_EQUAL, IF_NOT_EQUAL, IF_BELOW_OR_EQUAL, IF_ABOVE,
    IF_SIGN, IF_NO_SIGN, IF_PARITY, IF_NO_PARITY, IF_LESS, IF_GREATER_OR_EQUAL, IF_LESS_OR_EQUAL, IF_GREATER,
    ALWAYS,
} Condition;
/* clang-format on */

/* An Opcode is one of the X64_ instructions, with any of the modifiers that it does not already have. */
typedef uint32_t Opcode;

enum {
    /* Modifiers. */
    ESCAPE = 1 << 8,
    ESCAPE_3A = ESCAPE | 1 << 9,
    WIDE = 1 << 10,
    BYTE_REGISTERS = 1 << 11,
    LOCK = 1 << 12,
    ESCAPE_38 = ESCAPE | 1 << 13,
    PREFIX_SHIFT = 16,
    PREFIX_66 = 0x66 << PREFIX_SHIFT,
    SINGLE = 0xF3 << PREFIX_SHIFT,
    DOUBLE = 0xF2 << PREFIX_SHIFT,
    /* Some instructions have no register operand, and continue their opcode in its place. */
    DIGIT_SHIFT = 24,
};

#define X64_DIGIT(opcode, digit) ((opcode) | (digit) << DIGIT_SHIFT)

enum {
    /* Register, place. The first six also go with x64_with_immediate(). */
    X64_ADD = 0x03,
    X64_OR = 0x0B,
    X64_AND = 0x23,
    X64_SUB = 0x2B,
    X64_XOR = 0x33,
    X64_CMP = 0x3B,
    X64_MOVSXD = 0x63 | WIDE,
    X64_IMUL_IMMEDIATE = 0x69,
    X64_TEST = 0x85,
    X64_LOAD = 0x8B,
    X64_LEA = 0x8D | WIDE,
    X64_CMOV = ESCAPE | 0x40, /* Plus a Condition. */
    X64_IMUL = ESCAPE | 0xAF,
    X64_MOVZX_8 = ESCAPE | 0xB6 | BYTE_REGISTERS,
    X64_MOVZX_16 = ESCAPE | 0xB7,
    X64_POPCNT = SINGLE | ESCAPE | 0xB8,
    X64_BSF = ESCAPE | 0xBC,
    X64_BSR = ESCAPE | 0xBD,
    X64_MOVSX_8 = ESCAPE | 0xBE | BYTE_REGISTERS,
    X64_MOVSX_16 = ESCAPE | 0xBF,

    /* Place, register. Their byte forms lack the lowest bit. */
    X64_XCHG = 0x87,
    X64_STORE = 0x89,
    X64_STORE_IMMEDIATE = 0xC7,
    X64_CMPXCHG = ESCAPE | 0xB1,
    X64_XADD = ESCAPE | 0xC1,

    /* A place alone. Shifts are by cl, or with TO_IMMEDIATE_SHIFT by a byte that follows. */
    X64_SHL = X64_DIGIT(0xD3, 4),
    X64_SHR = X64_DIGIT(0xD3, 5),
    X64_SAR = X64_DIGIT(0xD3, 7),
    TO_IMMEDIATE_SHIFT = 0xC1 - 0xD3,
    X64_NOT = X64_DIGIT(0xF7, 2),
    X64_NEG = X64_DIGIT(0xF7, 3),
    X64_MUL = X64_DIGIT(0xF7, 4),
    X64_DIV = X64_DIGIT(0xF7, 6),
    X64_IDIV = X64_DIGIT(0xF7, 7),
    X64_INC = X64_DIGIT(0xFF, 0),
    X64_DEC = X64_DIGIT(0xFF, 1),
    X64_CALL = X64_DIGIT(0xFF, 2),
    X64_JMP = X64_DIGIT(0xFF, 4),
    X64_SET = ESCAPE | 0x90 | BYTE_REGISTERS, /* Plus a Condition. */

    /* SSE. With SINGLE or DOUBLE they are scalar, and otherwise take all 16 bytes. */
    X64_VECTOR_LOAD = ESCAPE | 0x10,
    X64_VECTOR_STORE = ESCAPE | 0x11,
    X64_MOVAPS = ESCAPE | 0x28,
    X64_CVT_FROM_INTEGER = ESCAPE | 0x2A,
    X64_CVT_TO_INTEGER = ESCAPE | 0x2C,
    X64_UCOMISS = ESCAPE | 0x2E,
    X64_UCOMISD = PREFIX_66 | X64_UCOMISS,
    X64_SQRT = ESCAPE | 0x51,
    X64_ANDPS = ESCAPE | 0x54,
    X64_XORPS = ESCAPE | 0x57,
    X64_FLOAT_ADD = ESCAPE | 0x58,
    X64_FLOAT_MUL = ESCAPE | 0x59,
    X64_CVT_PRECISION = ESCAPE | 0x5A,
    X64_FLOAT_SUB = ESCAPE | 0x5C,
    X64_FLOAT_MIN = ESCAPE | 0x5D,
    X64_FLOAT_DIV = ESCAPE | 0x5E,
    X64_FLOAT_MAX = ESCAPE | 0x5F,
    X64_MOVD_TO_VECTOR = PREFIX_66 | ESCAPE | 0x6E,
    X64_MOVD_FROM_VECTOR = PREFIX_66 | ESCAPE | 0x7E,
    X64_FLOAT_CMP = ESCAPE | 0xC2,
    X64_ROUNDSS = PREFIX_66 | ESCAPE_3A | 0x0A,
    X64_ROUNDSD = PREFIX_66 | ESCAPE_3A | 0x0B,

    /* For x64_plain(): no operand, or a register within the opcode. */
    X64_PUSH = 0x50,
    X64_CDQ = 0x99,
    X64_MOV_IMMEDIATE = 0xB8,
    X64_RET = 0xC3,
    X64_LEAVE = 0xC9,
    X64_INT3 = 0xCC,
    X64_UD2 = ESCAPE | 0x0B,
    X64_BSWAP = ESCAPE | 0xC8,
};

typedef enum __attribute__((packed)) { PLACE_REGISTER, PLACE_MEMORY, PLACE_THREAD } PlaceKind;

/* A register or memory operand. */
typedef struct {
    int32_t displacement;
    PlaceKind kind;
    Register base, index; /* Memory may lack either. */
    uint8_t index_shift;
} Place;

/* A zeroed Label is unbound and unused. */
typedef struct {
    uint32_t offset; /* Once bound, its own. Until then, the end of the latest jump to it, which links to the rest. */
    bool is_bound;
} Label;

typedef struct {
    Arena *arena;
    uint8_t *bytes;
    uint32_t size, capacity;
    VECTOR(uint32_t) call_ends;
} Assembler;

static inline Place in_register(Register reg)
{
    return (Place){.kind = PLACE_REGISTER, .base = reg, .index = NO_REGISTER};
}

static inline Place in_memory(Register base, int32_t displacement)
{
    return (Place){.displacement = displacement, .kind = PLACE_MEMORY, .base = base, .index = NO_REGISTER};
}

static inline bool is_vector_register(Register reg)
{
    return reg >= XMM0;
}

static inline bool fits_int32(int64_t value)
{
    return value == (int32_t)value;
}

void x64_emit(Assembler *assembler, Opcode opcode, Register reg, Place place);
void x64_plain(Assembler *assembler, Opcode opcode, Register reg);    /* RAX where there is no register. */
void x64_immediate(Assembler *assembler, int64_t value, size_t size); /* Ends the instruction just emitted. */

/* `encoding` is as in ir/simd.h. `second` is the register that the prefix names. */
void x64_vex(Assembler *assembler, uint32_t encoding, Register reg, Register second, Place place);

static inline void x64_unary(Assembler *assembler, Opcode opcode, Place place)
{
    x64_emit(assembler, opcode, opcode >> DIGIT_SHIFT, place);
}

static inline void x64_between(Assembler *assembler, Opcode opcode, Register reg, Register other)
{
    x64_emit(assembler, opcode, reg, in_register(other));
}

void x64_with_immediate(Assembler *assembler, Opcode opcode, Place place, int32_t value);
void x64_shift_by(Assembler *assembler, Opcode opcode, Register reg, uint8_t count);
void x64_move(Assembler *assembler, Register destination, Register source); /* Whole registers of one class. */
void x64_set(Assembler *assembler, Register reg, int64_t bits);             /* May change the flags and r10. */

void x64_call(Assembler *assembler, Code target);                          /* A near address. */
void x64_leave_if(Assembler *assembler, Condition condition, Code target); /* Likewise. */
void x64_jump(Assembler *assembler, Condition condition, Label *label);
void x64_bind(Assembler *assembler, Label *label);

/* A short jump over the few instructions that come before x64_end_skip(). */
uint32_t x64_skip(Assembler *assembler, Condition condition);
void x64_end_skip(Assembler *assembler, uint32_t skip);

/* Copies the code to executable memory. What follows `body_size` is a head, and goes first. */
Code x64_install(const Assembler *assembler, uint32_t body_size);
