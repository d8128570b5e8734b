/* The methods of System.Runtime.Intrinsics.X86 that take no vectors. */
#include "ir/import/vectors/simd_call.h"

static IrOperand argument(const SimdCall *call, uint32_t index)
{
    return call->arguments[index].operand;
}

static Lanes expand_count_bits(SimdCall *call)
{
    return scalar_lanes(ir_unary(call->builder, call->detail, argument(call, 0).storage, argument(call, 0), 0));
}

static Lanes expand_highest_bit(SimdCall *call)
{
    IrOperand zeros = expand_count_bits(call).operand;
    return scalar_lanes(
        ir_binary(call->builder, IR_XOR, zeros, ir_integer(zeros.storage, storage_size(zeros.storage) * 8 - 1)));
}

static Lanes expand_and_not(SimdCall *call)
{
    IrOperand inverse = ir_binary(call->builder, IR_XOR, argument(call, 0), ir_integer(argument(call, 0).storage, -1));
    return scalar_lanes(ir_binary(call->builder, IR_AND, inverse, argument(call, 1)));
}

static Lanes expand_lowest_bit(SimdCall *call)
{
    IrOperand value = argument(call, 0);
    return scalar_lanes(
        ir_binary(call->builder, IR_AND, value, ir_unary(call->builder, IR_NEGATE, value.storage, value, 0)));
}

static Lanes expand_with_predecessor(SimdCall *call)
{
    IrOperand value = argument(call, 0);
    IrOperand predecessor = ir_binary(call->builder, IR_SUBTRACT, value, ir_integer(value.storage, 1));
    return scalar_lanes(ir_binary(call->builder, call->detail, value, predecessor));
}

static IrOperand run_instruction(SimdCall *call, IrOperand first, IrOperand second)
{
    Lanes result = simd_new_scalar(call, first.storage);
    simd_emit(call, (IrSimd){.row = simd_row_for_method(call->name, LANE_U64)}, result, scalar_lanes(first),
              scalar_lanes(convert_implicitly(call->importer, second, first.storage)));
    return result.operand;
}

static Lanes expand_instruction(SimdCall *call)
{
    return scalar_lanes(run_instruction(call, argument(call, 0), argument(call, 1)));
}

/* Leading zero bytes leave a checksum of zero as it is, so the four-byte instruction serves for fewer. */
static Lanes expand_checksum(SimdCall *call)
{
    IrBuilder *builder = call->builder;
    int64_t bits = lane_size(call->arguments[1].lane) * 8LL;
    if (bits >= 32)
        return expand_instruction(call);
    IrOperand mixed = ir_binary(builder, IR_XOR, argument(call, 0), argument(call, 1));
    IrOperand sum = run_instruction(call, ir_int32(0), ir_binary(builder, IR_SHIFT_LEFT, mixed, ir_int32(32 - bits)));
    IrOperand rest = ir_binary(builder, IR_SHIFT_RIGHT_UNSIGNED, argument(call, 0), ir_int32(bits));
    return scalar_lanes(ir_binary(builder, IR_XOR, sum, rest));
}

static IrOperand as_word(SimdCall *call, uint32_t index)
{
    Lanes value = call->arguments[index];
    if (value.operand.storage == STORAGE_I64)
        return value.operand;
    return ir_extend(call->builder, STORAGE_I64, value.operand, STORAGE_I32,
                     lane_is_unsigned(value.lane) ? IR_UNSIGNED : 0);
}

static Lanes expand_wide_multiply(SimdCall *call)
{
    IrBuilder *builder = call->builder;
    IrOperand left = as_word(call, 0), right = as_word(call, 1), low = ir_binary(builder, IR_MULTIPLY, left, right);
    if (call->count == 3)
        simd_set(call, simd_referent(call, call->arguments[2], 0), ir_int32(0),
                 convert_implicitly(call->importer, low, argument(call, 0).storage));
    if (call->result.lane == LANE_U32)
        return scalar_lanes(ir_binary(builder, IR_SHIFT_RIGHT_UNSIGNED, low, ir_int32(32)));
    return scalar_lanes(ir_binary(builder, IR_MULTIPLY_HIGH_UNSIGNED, left, right));
}

/* A tuple of two numbers of one lane. */
static Lanes pair_of(SimdCall *call, Lane lane, IrOperand first, IrOperand second)
{
    Lanes tuple = {new_struct(call->importer, signature_of(call->importer, call->method)->result).operand, lane, 0};
    simd_set(call, tuple, ir_int32(0), first);
    simd_set(call, tuple, ir_int32(1), second);
    return tuple;
}

/* Read as unsigned, a negative factor is 2^64 too great, which adds the other to the product's upper half. */
static IrOperand excess_of(IrBuilder *builder, IrOperand factor, IrOperand other)
{
    return ir_binary(builder, IR_AND, ir_binary(builder, IR_SHIFT_RIGHT, factor, ir_int32(63)), other);
}

static Lanes expand_whole_product(SimdCall *call)
{
    IrBuilder *builder = call->builder;
    IrOperand left = argument(call, 0), right = argument(call, 1);
    IrOperand upper = ir_binary(builder, IR_MULTIPLY_HIGH_UNSIGNED, left, right);
    if (!lane_is_unsigned(call->arguments[0].lane)) {
        upper = ir_binary(builder, IR_SUBTRACT, upper, excess_of(builder, left, right));
        upper = ir_binary(builder, IR_SUBTRACT, upper, excess_of(builder, right, left));
    }
    return pair_of(call, LANE_U64, ir_binary(builder, IR_MULTIPLY, left, right), upper);
}

static IrOperand wide_quotient(SimdCall *call, Lane lane)
{
    IrBuilder *builder = call->builder;
    IrOperand lower = as_word(call, 0), upper = as_word(call, 1), divisor = as_word(call, 2);
    check(call->importer, IR_EQUAL, divisor, ir_int64(0), HELPER_THROW_DIVIDE_BY_ZERO);
    if (!lane_is_unsigned(lane))
        return IR_CALL_HELPER(builder, HELPER_DIVIDE_WIDE_SIGNED, STORAGE_I64, lower, upper, divisor,
                              ir_int32(lane_size(lane) * 8LL));
    check(call->importer, IR_ABOVE_OR_EQUAL, upper, divisor, HELPER_THROW_OVERFLOW);
    if (lane == LANE_U64)
        return IR_CALL_HELPER(builder, HELPER_DIVIDE_WIDE, STORAGE_I64, lower, upper, divisor);
    IrOperand dividend = ir_binary(builder, IR_OR, ir_binary(builder, IR_SHIFT_LEFT, upper, ir_int32(32)), lower);
    return ir_binary(builder, IR_DIVIDE_UNSIGNED, dividend, divisor);
}

/* (lower, upper, divisor) gives a tuple of the quotient and the remainder. */
static Lanes expand_wide_divide(SimdCall *call)
{
    Importer *importer = call->importer;
    Lane lane = call->arguments[2].lane;
    IrOperand divisor = argument(call, 2);
    IrOperand quotient = convert_implicitly(importer, wide_quotient(call, lane), divisor.storage);
    IrOperand product = ir_binary(call->builder, IR_MULTIPLY, quotient, divisor);
    return pair_of(call, lane, quotient, ir_binary(call->builder, IR_SUBTRACT, argument(call, 0), product));
}

static Lanes expand_fence(SimdCall *call)
{
    ir_emit(call->builder, IR_FENCE, NULL, ir_none, ir_none)->flags = IR_VOLATILE;
    return no_lanes;
}

static Lanes expand_pause(SimdCall *call)
{
    ir_call_helper(call->builder, HELPER_PAUSE, STORAGE_VOID, NULL, 0);
    return no_lanes;
}

/* Only a hint, which cold code does without. */
static Lanes expand_prefetch(SimdCall *call)
{
    if (is_optimizing(call->importer))
        ir_emit(call->builder, IR_PREFETCH, NULL, call->arguments[0].operand, ir_int32(call->detail));
    return no_lanes;
}

const SimdRecipe x86_scalar_recipes[] = {
    {"PopCount", "s", expand_count_bits, IR_POPULATION_COUNT},
    {"LeadingZeroCount", "s", expand_count_bits, IR_LEADING_ZEROS},
    {"TrailingZeroCount", "s", expand_count_bits, IR_TRAILING_ZEROS},
    {"BitScanForward", "s", expand_count_bits, IR_TRAILING_ZEROS},
    {"BitScanReverse", "s", expand_highest_bit, IR_LEADING_ZEROS},
    {"AndNot", "ss", expand_and_not, 0},
    {"ExtractLowestSetBit", "s", expand_lowest_bit, 0},
    {"GetMaskUpToLowestSetBit", "s", expand_with_predecessor, IR_XOR},
    {"ResetLowestSetBit", "s", expand_with_predecessor, IR_AND},
    {"BitFieldExtract", "ss", expand_instruction, 0},
    {"ZeroHighBits", "ss", expand_instruction, 0},
    {"ParallelBit*", "ss", expand_instruction, 0},
    {"Crc32", "ss", expand_checksum, 0},
    {"MultiplyNoFlags", "ss*", expand_wide_multiply, 0},
    {"BigMul", "ss", expand_whole_product, 0},
    {"DivRem", "sss", expand_wide_divide, 0},
    {"LoadFence", "", expand_fence, 0},
    {"StoreFence", "", expand_fence, 0},
    {"MemoryFence", "", expand_fence, 0},
    {"Pause", "", expand_pause, 0},
    {"Prefetch0", "p", expand_prefetch, 3},
    {"Prefetch1", "p", expand_prefetch, 2},
    {"Prefetch2", "p", expand_prefetch, 1},
    {"PrefetchNonTemporal", "p", expand_prefetch, 0},
    {0},
};
