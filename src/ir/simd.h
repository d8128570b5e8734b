/* ir/simd.h: what an IR_SIMD instruction does. See docs/vectors.md.
 *
 * S1  A vector lies in memory, at any alignment. Operand a is the address of the result, or is absent where the result
 *     is a scalar. b and c are the sources: a vector's address, a scalar, or absent. No address is kept or faults.
 * S2  The baseline tier runs the instruction of the row, so it takes no operation without one, nor 64 bytes.
 *     The optimising tier takes every portable operation on every lane that it makes sense for. */
#pragma once

#include "types/type.h"

/* clang-format off */
#define SIMD_OPS(X) \
    X(MACHINE) /* Not portable: whatever the row's instruction does. */ \
    X(ADD) X(SUBTRACT) X(MULTIPLY) X(AND) X(OR) X(XOR) X(ADD_SATURATE) X(SUBTRACT_SATURATE) \
    X(AND_NOT)                       /* ~b & c. */ \
    X(MINIMUM) X(MAXIMUM)            /* c where floats are equal or unordered. */ \
    X(EQUAL) X(GREATER)              /* All ones where it holds. */ \
    X(SHIFT_LEFT) X(SHIFT_RIGHT) X(SHIFT_RIGHT_UNSIGNED) /* By the I32 c, which is below the lane's width. */ \
    X(ABSOLUTE)                      /* Signed integers only. */ \
    /* Floats only. */ \
    X(DIVIDE) X(GREATER_OR_EQUAL) X(UNORDERED) X(SQUARE_ROOT) X(FLOOR) X(CEILING) X(TRUNCATE) X(ROUND) \
    X(MULTIPLY_ADD)                  /* What a holds, times b, plus c, rounded once. */ \
    X(BROADCAST)                     /* The scalar b in every lane. */ \
    X(SIGN_BITS)                     /* An integer with a bit for each lane. */ \
    X(WIDEN)                         /* As many lanes, made wide enough to fill the result. */ \
    X(NARROW)                        /* The low half of each lane of b, and then of c. Integers only. */ \
    X(TO_FLOAT) X(TO_INTEGER)        /* The lane is the integer's. As the scalar conversions do. */ \
    X(LOOK_UP)                       /* The bytes of b that c selects within each 16; zero where c is negative. */ \
    X(PERMUTE)                       /* The lanes of b that c's low bits select. Of 32 bits, unless b has 64 bytes. */ \
    X(PERMUTE_IN_HALVES)             /* The same within each 16 bytes. */
/* clang-format on */

#define SIMD_AS_ENUM(name) SIMD_##name,
typedef enum __attribute__((packed)) { SIMD_OPS(SIMD_AS_ENUM) SIMD_OP_COUNT } SimdOp;
#undef SIMD_AS_ENUM

/* A signed integer and its unsigned twin differ in the lowest bit. */
typedef enum __attribute__((packed)) {
    LANE_I8,
    LANE_U8,
    LANE_I16,
    LANE_U16,
    LANE_I32,
    LANE_U32,
    LANE_I64,
    LANE_U64,
    LANE_F32,
    LANE_F64,
} Lane;

typedef struct {
    uint16_t row; /* In simd_rows, or 0. */
    SimdOp op;
    Lane lane;        /* Of b. */
    uint8_t sizes[3]; /* The bytes at a, b and c; 0 for an operand that is not an address. */
    uint8_t immediate;
} IrSimd;

enum { SIMD_HALF = 16, SIMD_WHOLE = 32, SIMD_WIDE = 64 };

/* An instruction's operands, after its result. */
enum {
    FORM_UNARY = 0,
    FORM_BINARY = 1,
    FORM_ACCUMULATES = 2, /* The result is also the first operand. */
    FORM_IMMEDIATE = 4,   /* A byte that the program chooses. */
    FORM_FIXED = 8,       /* A byte that the row gives. */
    FORM_REVERSED = 16,   /* The encoding names the two sources the other way round. */
    FORM_DIGIT = 32,      /* The row's byte continues the opcode. */
    FORM_LEGACY = 64,     /* It has no VEX form, and changes its first source. */
};

/* An encoding is an opcode byte and these fields of a VEX prefix (Intel SDM volume 2, 2.3.5). */
enum {
    VEX_PREFIX_SHIFT = 8,
    VEX_66 = 1 << VEX_PREFIX_SHIFT,
    VEX_F3 = 2 << VEX_PREFIX_SHIFT,
    VEX_F2 = 3 << VEX_PREFIX_SHIFT,
    VEX_MAP_SHIFT = 10,
    VEX_0F = 1 << VEX_MAP_SHIFT,
    VEX_0F38 = 2 << VEX_MAP_SHIFT,
    VEX_0F3A = 3 << VEX_MAP_SHIFT,
    VEX_WIDE = 1 << 12, /* Implied where the result is an I64. */
    VEX_256 = 1 << 13,  /* Implied by the sizes. */
};

/* An x86 instruction. */
typedef struct {
    const char *method; /* In System.Runtime.Intrinsics.X86, without the 128 or 256 that its name may have. */
    const char *mnemonic;
    uint16_t lanes; /* A bit for each Lane of its first source. */
    uint16_t encoding;
    SimdOp op;
    uint8_t form, byte;
} SimdRow;

extern const SimdRow simd_rows[];

/* The first row that fits, or 0. */
uint16_t simd_row_for_op(SimdOp op, Lane lane);
uint16_t simd_row_for_method(const char *method, Lane lane);

const char *simd_name(IrSimd simd);

static inline bool lane_is_float(Lane lane)
{
    return lane >= LANE_F32;
}

static inline bool lane_is_unsigned(Lane lane)
{
    return !lane_is_float(lane) && lane & 1;
}

static inline uint32_t lane_size(Lane lane)
{
    return lane_is_float(lane) ? 4U << (lane - LANE_F32) : 1U << lane / 2;
}

/* The signed integer that is as wide. */
static inline Lane lane_signed(Lane lane)
{
    return lane == LANE_F32 ? LANE_I32 : lane == LANE_F64 ? LANE_I64 : lane & ~1;
}

static inline Lane lane_unsigned(Lane lane)
{
    return lane_signed(lane) | 1;
}

static inline Storage lane_storage(Lane lane)
{
    static const Storage storages[] = {STORAGE_I8,  STORAGE_U8,  STORAGE_I16, STORAGE_U16, STORAGE_I32,
                                       STORAGE_I32, STORAGE_I64, STORAGE_I64, STORAGE_F32, STORAGE_F64};
    return storages[lane];
}
