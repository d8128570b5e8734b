/* The x86 instructions that IR_SIMD stands for: the method that names each, what it means, and how it is encoded. */
#include "ir/simd.h"

#include "base/check.h"

#include <string.h>

/* clang-format off */
enum {
    I8 = 1 << LANE_I8, U8 = 1 << LANE_U8, I16 = 1 << LANE_I16, U16 = 1 << LANE_U16, I32 = 1 << LANE_I32,
    U32 = 1 << LANE_U32, I64 = 1 << LANE_I64, U64 = 1 << LANE_U64, F32 = 1 << LANE_F32, F64 = 1 << LANE_F64,
    BYTES = I8 | U8, SHORTS = I16 | U16, INTS = I32 | U32, LONGS = I64 | U64,
    ALL = BYTES | SHORTS | INTS | LONGS | F32 | F64,
};

enum { UNARY = FORM_UNARY, BINARY = FORM_BINARY, UNARY_BYTE = FORM_IMMEDIATE, BINARY_BYTE = BINARY | FORM_IMMEDIATE };

/* The opcode maps, with the prefix that most of their instructions have. */
enum { MAP1 = VEX_66 | VEX_0F, MAP2 = VEX_66 | VEX_0F38, MAP3 = VEX_66 | VEX_0F3A };

#define WITH_BYTE(method, op, form, lanes, mnemonic, encoding, byte) \
    {method, mnemonic, lanes, encoding, SIMD_##op, form, byte}
#define ROW(method, op, form, lanes, mnemonic, encoding) WITH_BYTE(method, op, form, lanes, mnemonic, encoding, 0)

/* Families, whose members differ in the mnemonic's last letters. */
#define SMALL(method, op, form, stem, bytes, shorts, ints) \
    ROW(method, op, form, BYTES, stem "b", bytes), ROW(method, op, form, SHORTS, stem "w", shorts), \
    ROW(method, op, form, INTS, stem "d", ints)
#define INTEGERS(method, op, form, stem, bytes, shorts, ints, longs) \
    SMALL(method, op, form, stem, bytes, shorts, ints), ROW(method, op, form, LONGS, stem "q", longs)
#define SATURATING(method, op, stem, code) \
    ROW(method, op, BINARY, I8, stem "sb", MAP1 | (code)), ROW(method, op, BINARY, I16, stem "sw", MAP1 | ((code) + 1)), \
    ROW(method, op, BINARY, U8, stem "usb", MAP1 | ((code) - 0x10)), \
    ROW(method, op, BINARY, U16, stem "usw", MAP1 | ((code) - 0x0F))
#define SHIFTS(method, op, stem, code) \
    ROW(method, op, BINARY, SHORTS, stem "w", MAP1 | (code)), ROW(method, op, BINARY, INTS, stem "d", MAP1 | ((code) + 1))
#define WIDENING(method, lane, sizes, code) \
    ROW(method, WIDEN, UNARY, lane, "vpmovsx" sizes, MAP2 | (code)), \
    ROW(method, WIDEN, UNARY, (lane) << 1, "vpmovzx" sizes, MAP2 | ((code) + 0x10))
#define PACKED_WITH(method, op, form, stem, code, byte) \
    WITH_BYTE(method, op, form, F32, stem "ps", VEX_0F | (code), byte), \
    WITH_BYTE(method, op, form, F64, stem "pd", MAP1 | (code), byte)
#define PACKED(method, op, form, stem, code) PACKED_WITH(method, op, form, stem, code, 0)
#define SCALAR(method, form, stem, code) \
    ROW(method, MACHINE, form, F32, stem "ss", VEX_F3 | VEX_0F | (code)), \
    ROW(method, MACHINE, form, F64, stem "sd", VEX_F2 | VEX_0F | (code))
#define FLOATS(method, op, form, stem, code) \
    PACKED(method, op, form, stem, code), SCALAR(method "Scalar", (form) | BINARY, stem, code)
#define ACROSS(method, stem, code) \
    ROW(method, MACHINE, BINARY, F32, stem "ps", VEX_F2 | VEX_0F | (code)), \
    ROW(method, MACHINE, BINARY, F64, stem "pd", MAP1 | (code))
#define PAIR(method, form, stem, encoding) \
    ROW(method, MACHINE, form, F32, stem "ps", encoding), ROW(method, MACHINE, form, F64, stem "pd", (encoding) + 1)
#define ROUNDING(method, op, mode) \
    WITH_BYTE(method, op, FORM_FIXED, F32, "vroundps", MAP3 | 0x08, mode), \
    WITH_BYTE(method, op, FORM_FIXED, F64, "vroundpd", MAP3 | 0x09, mode), \
    WITH_BYTE(method "Scalar", MACHINE, BINARY | FORM_FIXED, F32, "vroundss", MAP3 | 0x0A, mode), \
    WITH_BYTE(method "Scalar", MACHINE, BINARY | FORM_FIXED, F64, "vroundsd", MAP3 | 0x0B, mode)
#define FUSED(method, op, stem, code) \
    ROW(method, op, BINARY | FORM_ACCUMULATES, F32, stem "s", MAP2 | (code)), \
    ROW(method, op, BINARY | FORM_ACCUMULATES, F64, stem "d", MAP2 | VEX_WIDE | (code))
#define FUSED_AND_SCALAR(method, op, stem, code) \
    FUSED(method, op, stem "p", code), FUSED(method "Scalar", MACHINE, stem "s", (code) + 1)

const SimdRow simd_rows[] = {
    {0},
    ROW("And", AND, BINARY, ALL, "vpand", MAP1 | 0xDB),
    ROW("AndNot", AND_NOT, BINARY, ALL, "vpandn", MAP1 | 0xDF),
    ROW("Or", OR, BINARY, ALL, "vpor", MAP1 | 0xEB),
    ROW("Xor", XOR, BINARY, ALL, "vpxor", MAP1 | 0xEF),
    INTEGERS("", BROADCAST, UNARY, "vpbroadcast", MAP2 | 0x78, MAP2 | 0x79, MAP2 | 0x58, MAP2 | 0x59),
    ROW("", BROADCAST, UNARY, F32, "vpbroadcastd", MAP2 | 0x58),
    ROW("", BROADCAST, UNARY, F64, "vpbroadcastq", MAP2 | 0x59),
    ROW("MoveMask", SIGN_BITS, UNARY, BYTES, "vpmovmskb", MAP1 | 0xD7),
    ROW("MoveMask", SIGN_BITS, UNARY, INTS | F32, "vmovmskps", VEX_0F | 0x50),
    ROW("MoveMask", SIGN_BITS, UNARY, LONGS | F64, "vmovmskpd", MAP1 | 0x50),

    /* Integers. */
    INTEGERS("", EQUAL, BINARY, "vpcmpeq", MAP1 | 0x74, MAP1 | 0x75, MAP1 | 0x76, MAP2 | 0x29),
    ROW("", GREATER, BINARY, I8, "vpcmpgtb", MAP1 | 0x64),
    ROW("", GREATER, BINARY, I16, "vpcmpgtw", MAP1 | 0x65),
    ROW("", GREATER, BINARY, I32, "vpcmpgtd", MAP1 | 0x66),
    ROW("", GREATER, BINARY, I64, "vpcmpgtq", MAP2 | 0x37),
    INTEGERS("Add", ADD, BINARY, "vpadd", MAP1 | 0xFC, MAP1 | 0xFD, MAP1 | 0xFE, MAP1 | 0xD4),
    INTEGERS("Subtract", SUBTRACT, BINARY, "vpsub", MAP1 | 0xF8, MAP1 | 0xF9, MAP1 | 0xFA, MAP1 | 0xFB),
    SATURATING("AddSaturate", ADD_SATURATE, "vpadd", 0xEC),
    SATURATING("SubtractSaturate", SUBTRACT_SATURATE, "vpsub", 0xE8),
    ROW("MultiplyLow", MULTIPLY, BINARY, SHORTS, "vpmullw", MAP1 | 0xD5),
    ROW("MultiplyLow", MULTIPLY, BINARY, INTS, "vpmulld", MAP2 | 0x40),
    ROW("Multiply", MACHINE, BINARY, I32, "vpmuldq", MAP2 | 0x28),
    ROW("Multiply", MACHINE, BINARY, U32, "vpmuludq", MAP1 | 0xF4),
    ROW("MultiplyHigh", MACHINE, BINARY, I16, "vpmulhw", MAP1 | 0xE5),
    ROW("MultiplyHigh", MACHINE, BINARY, U16, "vpmulhuw", MAP1 | 0xE4),
    ROW("MultiplyHighRoundScale", MACHINE, BINARY, I16, "vpmulhrsw", MAP2 | 0x0B),
    ROW("MultiplyAddAdjacent", MACHINE, BINARY, U8, "vpmaddubsw", MAP2 | 0x04),
    ROW("MultiplyAddAdjacent", MACHINE, BINARY, I16, "vpmaddwd", MAP1 | 0xF5),
    ROW("Min", MINIMUM, BINARY, I8, "vpminsb", MAP2 | 0x38),
    ROW("Min", MINIMUM, BINARY, U8, "vpminub", MAP1 | 0xDA),
    ROW("Min", MINIMUM, BINARY, I16, "vpminsw", MAP1 | 0xEA),
    ROW("Min", MINIMUM, BINARY, U16, "vpminuw", MAP2 | 0x3A),
    ROW("Min", MINIMUM, BINARY, I32, "vpminsd", MAP2 | 0x39),
    ROW("Min", MINIMUM, BINARY, U32, "vpminud", MAP2 | 0x3B),
    ROW("Max", MAXIMUM, BINARY, I8, "vpmaxsb", MAP2 | 0x3C),
    ROW("Max", MAXIMUM, BINARY, U8, "vpmaxub", MAP1 | 0xDE),
    ROW("Max", MAXIMUM, BINARY, I16, "vpmaxsw", MAP1 | 0xEE),
    ROW("Max", MAXIMUM, BINARY, U16, "vpmaxuw", MAP2 | 0x3E),
    ROW("Max", MAXIMUM, BINARY, I32, "vpmaxsd", MAP2 | 0x3D),
    ROW("Max", MAXIMUM, BINARY, U32, "vpmaxud", MAP2 | 0x3F),
    ROW("MinHorizontal", MACHINE, UNARY, U16, "vphminposuw", MAP2 | 0x41),
    SMALL("Abs", ABSOLUTE, UNARY, "vpabs", MAP2 | 0x1C, MAP2 | 0x1D, MAP2 | 0x1E),
    SMALL("Sign", MACHINE, BINARY, "vpsign", MAP2 | 0x08, MAP2 | 0x09, MAP2 | 0x0A),
    ROW("Average", MACHINE, BINARY, U8, "vpavgb", MAP1 | 0xE0),
    ROW("Average", MACHINE, BINARY, U16, "vpavgw", MAP1 | 0xE3),
    ROW("SumAbsoluteDifferences", MACHINE, BINARY, U8, "vpsadbw", MAP1 | 0xF6),
    ROW("MultipleSumAbsoluteDifferences", MACHINE, BINARY_BYTE, U8, "vmpsadbw", MAP3 | 0x42),
    ROW("HorizontalAdd", MACHINE, BINARY, I16, "vphaddw", MAP2 | 0x01),
    ROW("HorizontalAdd", MACHINE, BINARY, I32, "vphaddd", MAP2 | 0x02),
    ROW("HorizontalAddSaturate", MACHINE, BINARY, I16, "vphaddsw", MAP2 | 0x03),
    ROW("HorizontalSubtract", MACHINE, BINARY, I16, "vphsubw", MAP2 | 0x05),
    ROW("HorizontalSubtract", MACHINE, BINARY, I32, "vphsubd", MAP2 | 0x06),
    ROW("HorizontalSubtractSaturate", MACHINE, BINARY, I16, "vphsubsw", MAP2 | 0x07),
    SHIFTS("ShiftLeftLogical", SHIFT_LEFT, "vpsll", 0xF1),
    ROW("ShiftLeftLogical", SHIFT_LEFT, BINARY, LONGS, "vpsllq", MAP1 | 0xF3),
    SHIFTS("ShiftRightLogical", SHIFT_RIGHT_UNSIGNED, "vpsrl", 0xD1),
    ROW("ShiftRightLogical", SHIFT_RIGHT_UNSIGNED, BINARY, LONGS, "vpsrlq", MAP1 | 0xD3),
    SHIFTS("ShiftRightArithmetic", SHIFT_RIGHT, "vpsra", 0xE1),
    ROW("ShiftLeftLogicalVariable", MACHINE, BINARY, INTS, "vpsllvd", MAP2 | 0x47),
    ROW("ShiftLeftLogicalVariable", MACHINE, BINARY, LONGS, "vpsllvq", MAP2 | VEX_WIDE | 0x47),
    ROW("ShiftRightLogicalVariable", MACHINE, BINARY, INTS, "vpsrlvd", MAP2 | 0x45),
    ROW("ShiftRightLogicalVariable", MACHINE, BINARY, LONGS, "vpsrlvq", MAP2 | VEX_WIDE | 0x45),
    ROW("ShiftRightArithmeticVariable", MACHINE, BINARY, I32, "vpsravd", MAP2 | 0x46),

    /* Rearrangements. */
    ROW("Shuffle", LOOK_UP, BINARY, BYTES, "vpshufb", MAP2 | 0x00),
    ROW("Shuffle", MACHINE, UNARY_BYTE, INTS, "vpshufd", MAP1 | 0x70),
    PACKED("Shuffle", MACHINE, BINARY_BYTE, "vshuf", 0xC6),
    ROW("ShuffleHigh", MACHINE, UNARY_BYTE, SHORTS, "vpshufhw", VEX_F3 | VEX_0F | 0x70),
    ROW("ShuffleLow", MACHINE, UNARY_BYTE, SHORTS, "vpshuflw", VEX_F2 | VEX_0F | 0x70),
    ROW("PackSignedSaturate", MACHINE, BINARY, SHORTS, "vpacksswb", MAP1 | 0x63),
    ROW("PackSignedSaturate", MACHINE, BINARY, INTS, "vpackssdw", MAP1 | 0x6B),
    ROW("PackUnsignedSaturate", MACHINE, BINARY, SHORTS, "vpackuswb", MAP1 | 0x67),
    ROW("PackUnsignedSaturate", MACHINE, BINARY, INTS, "vpackusdw", MAP2 | 0x2B),
    ROW("UnpackLow", MACHINE, BINARY, BYTES, "vpunpcklbw", MAP1 | 0x60),
    ROW("UnpackLow", MACHINE, BINARY, SHORTS, "vpunpcklwd", MAP1 | 0x61),
    ROW("UnpackLow", MACHINE, BINARY, INTS, "vpunpckldq", MAP1 | 0x62),
    ROW("UnpackLow", MACHINE, BINARY, LONGS, "vpunpcklqdq", MAP1 | 0x6C),
    PACKED("UnpackLow", MACHINE, BINARY, "vunpckl", 0x14),
    ROW("UnpackHigh", MACHINE, BINARY, BYTES, "vpunpckhbw", MAP1 | 0x68),
    ROW("UnpackHigh", MACHINE, BINARY, SHORTS, "vpunpckhwd", MAP1 | 0x69),
    ROW("UnpackHigh", MACHINE, BINARY, INTS, "vpunpckhdq", MAP1 | 0x6A),
    ROW("UnpackHigh", MACHINE, BINARY, LONGS, "vpunpckhqdq", MAP1 | 0x6D),
    PACKED("UnpackHigh", MACHINE, BINARY, "vunpckh", 0x15),
    ROW("AlignRight", MACHINE, BINARY_BYTE, ALL, "vpalignr", MAP3 | 0x0F),
    WITH_BYTE("ShiftLeftLogicalBitLane", MACHINE, UNARY_BYTE | FORM_DIGIT, ALL, "vpslldq", MAP1 | 0x73, 7),
    WITH_BYTE("ShiftRightLogicalBitLane", MACHINE, UNARY_BYTE | FORM_DIGIT, ALL, "vpsrldq", MAP1 | 0x73, 3),
    ROW("Blend", MACHINE, BINARY_BYTE, SHORTS, "vpblendw", MAP3 | 0x0E),
    ROW("Blend", MACHINE, BINARY_BYTE, INTS, "vpblendd", MAP3 | 0x02),
    PAIR("Blend", BINARY_BYTE, "vblend", MAP3 | 0x0C),
    ROW("Insert", MACHINE, BINARY_BYTE, F32, "vinsertps", MAP3 | 0x21),
    PAIR("Permute", UNARY_BYTE, "vpermil", MAP3 | 0x04),
    ROW("PermuteVar", PERMUTE_IN_HALVES, BINARY, INTS | F32, "vpermilps", MAP2 | 0x0C),
    ROW("PermuteVar", MACHINE, BINARY, F64, "vpermilpd", MAP2 | 0x0D),
    ROW("PermuteVar8x32", PERMUTE, BINARY | FORM_REVERSED, INTS | F32, "vpermd", MAP2 | 0x36),
    ROW("Permute2x", MACHINE, BINARY_BYTE, ALL, "vperm2i128", MAP3 | 0x46),
    ROW("Permute4x64", MACHINE, UNARY_BYTE, ALL, "vpermq", MAP3 | VEX_WIDE | 0x00),
    ROW("MoveHighToLow", MACHINE, BINARY, F32, "vmovhlps", VEX_0F | 0x12),
    ROW("MoveLowToHigh", MACHINE, BINARY, F32, "vmovlhps", VEX_0F | 0x16),
    ROW("MoveLowAndDuplicate", MACHINE, UNARY, F32, "vmovsldup", VEX_F3 | VEX_0F | 0x12),
    ROW("DuplicateEvenIndexed", MACHINE, UNARY, F32, "vmovsldup", VEX_F3 | VEX_0F | 0x12),
    ROW("MoveHighAndDuplicate", MACHINE, UNARY, F32, "vmovshdup", VEX_F3 | VEX_0F | 0x16),
    ROW("DuplicateOddIndexed", MACHINE, UNARY, F32, "vmovshdup", VEX_F3 | VEX_0F | 0x16),
    ROW("MoveAndDuplicate", MACHINE, UNARY, F64, "vmovddup", VEX_F2 | VEX_0F | 0x12),
    ROW("DuplicateEvenIndexed", MACHINE, UNARY, F64, "vmovddup", VEX_F2 | VEX_0F | 0x12),

    /* Conversions. A lane's first widening is the one that doubles it. */
    WIDENING("ConvertToVectorInt16", I8, "bw", 0x20),
    WIDENING("ConvertToVectorInt32", I8, "bd", 0x21),
    WIDENING("ConvertToVectorInt64", I8, "bq", 0x22),
    WIDENING("ConvertToVectorInt32", I16, "wd", 0x23),
    WIDENING("ConvertToVectorInt64", I16, "wq", 0x24),
    WIDENING("ConvertToVectorInt64", I32, "dq", 0x25),
    ROW("ConvertToVectorDouble", WIDEN, UNARY, F32, "vcvtps2pd", VEX_0F | 0x5A),
    ROW("ConvertToVectorDouble", MACHINE, UNARY, I32, "vcvtdq2pd", VEX_F3 | VEX_0F | 0xE6),
    ROW("ConvertToVectorSingle", TO_FLOAT, UNARY, I32, "vcvtdq2ps", VEX_0F | 0x5B),
    ROW("ConvertToVectorSingle", MACHINE, UNARY, F64, "vcvtpd2ps", MAP1 | 0x5A),
    ROW("ConvertToVectorInt32", MACHINE, UNARY, F32, "vcvtps2dq", MAP1 | 0x5B),
    ROW("ConvertToVectorInt32", MACHINE, UNARY, F64, "vcvtpd2dq", VEX_F2 | VEX_0F | 0xE6),
    ROW("ConvertToVectorInt32WithTruncation", MACHINE, UNARY, F32, "vcvttps2dq", VEX_F3 | VEX_0F | 0x5B),
    ROW("ConvertToVectorInt32WithTruncation", MACHINE, UNARY, F64, "vcvttpd2dq", MAP1 | 0xE6),
    ROW("ConvertToInt", MACHINE, UNARY, F32, "vcvtss2si", VEX_F3 | VEX_0F | 0x2D),
    ROW("ConvertToInt", MACHINE, UNARY, F64, "vcvtsd2si", VEX_F2 | VEX_0F | 0x2D),
    ROW("ConvertToIntWithTruncation", MACHINE, UNARY, F32, "vcvttss2si", VEX_F3 | VEX_0F | 0x2C),
    ROW("ConvertToIntWithTruncation", MACHINE, UNARY, F64, "vcvttsd2si", VEX_F2 | VEX_0F | 0x2C),

    /* Floats. */
    FLOATS("Add", ADD, BINARY, "vadd", 0x58),
    FLOATS("Subtract", SUBTRACT, BINARY, "vsub", 0x5C),
    FLOATS("Multiply", MULTIPLY, BINARY, "vmul", 0x59),
    FLOATS("Divide", DIVIDE, BINARY, "vdiv", 0x5E),
    FLOATS("Min", MINIMUM, BINARY, "vmin", 0x5D),
    FLOATS("Max", MAXIMUM, BINARY, "vmax", 0x5F),
    FLOATS("Sqrt", SQUARE_ROOT, UNARY, "vsqrt", 0x51),
    FLOATS("Compare", MACHINE, BINARY_BYTE, "vcmp", 0xC2),
    PACKED_WITH("", EQUAL, BINARY | FORM_FIXED, "vcmp", 0xC2, 0),
    PACKED_WITH("", UNORDERED, BINARY | FORM_FIXED, "vcmp", 0xC2, 3),
    PACKED_WITH("", GREATER_OR_EQUAL, BINARY | FORM_FIXED, "vcmp", 0xC2, 13),
    PACKED_WITH("", GREATER, BINARY | FORM_FIXED, "vcmp", 0xC2, 14),
    ROW("Reciprocal", MACHINE, UNARY, F32, "vrcpps", VEX_0F | 0x53),
    ROW("ReciprocalScalar", MACHINE, BINARY, F32, "vrcpss", VEX_F3 | VEX_0F | 0x53),
    ROW("ReciprocalSqrt", MACHINE, UNARY, F32, "vrsqrtps", VEX_0F | 0x52),
    ROW("ReciprocalSqrtScalar", MACHINE, BINARY, F32, "vrsqrtss", VEX_F3 | VEX_0F | 0x52),
    ACROSS("AddSubtract", "vaddsub", 0xD0),
    ACROSS("HorizontalAdd", "vhadd", 0x7C),
    ACROSS("HorizontalSubtract", "vhsub", 0x7D),
    PAIR("DotProduct", BINARY_BYTE, "vdp", MAP3 | 0x40),
    ROUNDING("RoundToNearestInteger", ROUND, 8),
    ROUNDING("RoundCurrentDirection", ROUND, 4),
    ROUNDING("RoundToNegativeInfinity", FLOOR, 9),
    ROUNDING("Floor", FLOOR, 9),
    ROUNDING("RoundToPositiveInfinity", CEILING, 10),
    ROUNDING("Ceiling", CEILING, 10),
    ROUNDING("RoundToZero", TRUNCATE, 11),
    FUSED_AND_SCALAR("MultiplyAdd", MULTIPLY_ADD, "vfmadd213", 0xA8),
    FUSED_AND_SCALAR("MultiplySubtract", MACHINE, "vfmsub213", 0xAA),
    FUSED_AND_SCALAR("MultiplyAddNegated", MACHINE, "vfnmadd213", 0xAC),
    FUSED_AND_SCALAR("MultiplySubtractNegated", MACHINE, "vfnmsub213", 0xAE),
    FUSED("MultiplyAddSubtract", MACHINE, "vfmaddsub213p", 0xA6),
    FUSED("MultiplySubtractAdd", MACHINE, "vfmsubadd213p", 0xA7),

    /* Ciphers and checksums. */
    ROW("Encrypt", MACHINE, BINARY, U8, "vaesenc", MAP2 | 0xDC),
    ROW("EncryptLast", MACHINE, BINARY, U8, "vaesenclast", MAP2 | 0xDD),
    ROW("Decrypt", MACHINE, BINARY, U8, "vaesdec", MAP2 | 0xDE),
    ROW("DecryptLast", MACHINE, BINARY, U8, "vaesdeclast", MAP2 | 0xDF),
    ROW("InverseMixColumns", MACHINE, UNARY, U8, "vaesimc", MAP2 | 0xDB),
    ROW("KeygenAssist", MACHINE, UNARY_BYTE, U8, "vaeskeygenassist", MAP3 | 0xDF),
    ROW("CarrylessMultiply", MACHINE, BINARY_BYTE, LONGS, "vpclmulqdq", MAP3 | 0x44),

    /* On general registers: the sources and the result are scalars of one width. */
    ROW("Crc32", MACHINE, BINARY | FORM_LEGACY, ALL, "crc32", VEX_F2 | VEX_0F38 | 0xF1),
    ROW("ParallelBitDeposit", MACHINE, BINARY, ALL, "pdep", VEX_F2 | VEX_0F38 | 0xF5),
    ROW("ParallelBitExtract", MACHINE, BINARY, ALL, "pext", VEX_F3 | VEX_0F38 | 0xF5),
    ROW("ZeroHighBits", MACHINE, BINARY | FORM_REVERSED, ALL, "bzhi", VEX_0F38 | 0xF5),
    ROW("BitFieldExtract", MACHINE, BINARY | FORM_REVERSED, ALL, "bextr", VEX_0F38 | 0xF7),
};
/* clang-format on */

uint16_t simd_row_for_op(SimdOp op, Lane lane)
{
    for (size_t index = 1; index < COUNT_OF(simd_rows); index++)
        if (simd_rows[index].op == op && simd_rows[index].lanes & 1 << lane)
            return (uint16_t)index;
    return 0;
}

uint16_t simd_row_for_method(const char *method, Lane lane)
{
    for (size_t index = 1; index < COUNT_OF(simd_rows); index++) {
        const SimdRow *row = &simd_rows[index];
        if (row->lanes & 1 << lane && *row->method == *method && !strcmp(row->method, method))
            return (uint16_t)index;
    }
    return 0;
}

const char *simd_name(IrSimd simd)
{
#define SIMD_AS_NAME(name) #name,
    static const char *const names[] = {SIMD_OPS(SIMD_AS_NAME)};
#undef SIMD_AS_NAME
    return simd.row ? simd_rows[simd.row].mnemonic : names[simd.op];
}
