/* The portable methods that move lanes about, in terms of x86's instructions, most of which keep to 16 bytes. */
#include "ir/import/vectors/simd_call.h"

/* Bytes of vpermq and vperm2i128. */
enum { SWAP_MIDDLE_QUARTERS = 0xD8, BOTH_LOWER = 0x00, BOTH_UPPER = 0x11 };

static Lanes mask_with(SimdCall *call, Lanes vector, uint64_t bits)
{
    return simd_apply(call, SIMD_AND, vector, simd_constant(call, vector, bits));
}

/* The indices of the two halves of each selected lane, as lanes half as wide. */
static Lanes split_indices(SimdCall *call, Lanes indices)
{
    uint32_t half_bits = lane_size(indices.lane) * 4;
    indices = mask_with(call, indices, lane_count(indices) - 1);
    Lanes lower = simd_apply(call, SIMD_ADD, indices, indices);
    Lanes upper = simd_apply(call, SIMD_OR, lower, simd_constant(call, indices, 1));
    upper = simd_apply(call, SIMD_SHIFT_LEFT, upper, scalar_lanes(ir_int32(half_bits)));
    return with_lane(simd_apply(call, SIMD_OR, lower, upper), indices.lane - 2);
}

static Lanes select_bytes(SimdCall *call, Lanes vector, Lanes indices)
{
    if (vector.size == SIMD_HALF)
        return simd_apply(call, SIMD_LOOK_UP, vector, indices);
    indices = with_lane(mask_with(call, indices, SIMD_WHOLE - 1), LANE_I8);
    Lanes is_upper = simd_compare(call, IR_GREATER, indices, simd_constant(call, indices, SIMD_HALF - 1));
    Lanes lower = simd_apply(call, SIMD_LOOK_UP, simd_machine(call, "Permute2x", vector, vector, BOTH_LOWER), indices);
    Lanes upper = simd_apply(call, SIMD_LOOK_UP, simd_machine(call, "Permute2x", vector, vector, BOTH_UPPER), indices);
    return simd_select(call, is_upper, upper, lower);
}

static Lanes select_lanes(SimdCall *call, Lanes vector, Lanes indices)
{
    if (simd_is_split(call, vector))
        return simd_decline(call);
    if (vector.size == SIMD_WIDE)
        return simd_apply(call, SIMD_PERMUTE, vector, indices);
    if (indices.lane == LANE_U16 || indices.lane == LANE_U64)
        indices = split_indices(call, indices);
    vector.lane = indices.lane;
    if (indices.lane == LANE_U8)
        return select_bytes(call, vector, indices);
    return simd_apply(call, vector.size == SIMD_WHOLE ? SIMD_PERMUTE : SIMD_PERMUTE_IN_HALVES, vector, indices);
}

Lanes expand_shuffle(SimdCall *call)
{
    Lanes indices = with_lane(call->arguments[1], lane_unsigned(call->arguments[1].lane));
    if (call->detail && lane_count(indices) == SIMD_HALF && indices.lane == LANE_U8) {
        /* This makes just the indices above 15 negative. */
        indices = simd_apply(call, SIMD_ADD_SATURATE, indices, simd_constant(call, indices, 0x80 - SIMD_HALF));
        return select_lanes(call, call->arguments[0], indices);
    }
    Lanes selected = select_lanes(call, call->arguments[0], indices);
    if (!call->detail || call->is_declined)
        return selected;
    Lanes is_valid = simd_compare(call, IR_LESS, indices, simd_constant(call, indices, lane_count(indices)));
    return simd_apply(call, SIMD_AND, selected, is_valid);
}

Lanes expand_widen(SimdCall *call)
{
    Lanes vector = call->arguments[0];
    Lanes half = simd_half(call, vector, (uint32_t)call->detail);
    return simd_apply_into(call, SIMD_WIDEN, simd_new(call, call->result.lane, vector.size), half, no_lanes);
}

static Lanes narrow_doubles(SimdCall *call, Lanes vector)
{
    Lanes singles = simd_new(call, LANE_F32, vector.size == SIMD_WIDE ? SIMD_WHOLE : SIMD_HALF);
    IrSimd simd = {.row = simd_row_for_method("ConvertToVectorSingle", LANE_F64), .lane = LANE_F64};
    simd_emit(call, simd, singles, vector, no_lanes);
    return singles;
}

/* Brings each lane into the range of one half as wide. */
static Lanes clamp(SimdCall *call, Lanes vector)
{
    uint32_t bits = lane_size(vector.lane) * 4 - !lane_is_unsigned(vector.lane);
    uint64_t most = (1ULL << bits) - 1;
    vector = simd_apply(call, SIMD_MINIMUM, vector, simd_constant(call, vector, most));
    return lane_is_unsigned(vector.lane) ? vector
                                         : simd_apply(call, SIMD_MAXIMUM, vector, simd_constant(call, vector, ~most));
}

static Lanes pack_low_halves(SimdCall *call, Lanes lower, Lanes upper)
{
    enum { EVEN_LANES = 0x88 };
    if (lane_size(lower.lane) == sizeof(int64_t))
        return simd_machine(call, "Shuffle", with_lane(lower, LANE_F32), upper, EVEN_LANES);
    uint64_t low_half = (1ULL << lane_size(lower.lane) * 4) - 1;
    lower = mask_with(call, lower, low_half);
    return simd_machine(call, "PackUnsignedSaturate", lower, mask_with(call, upper, low_half), 0);
}

static Lanes narrow_integers(SimdCall *call, Lanes lower, Lanes upper, bool saturates)
{
    if (simd_is_split(call, lower)) {
        lower = narrow_integers(call, simd_half(call, lower, 0), simd_half(call, lower, 1), saturates);
        return simd_join(call, lower,
                         narrow_integers(call, simd_half(call, upper, 0), simd_half(call, upper, 1), saturates));
    }
    bool packs_signed = saturates && lower.size < SIMD_WIDE && (lower.lane == LANE_I16 || lower.lane == LANE_I32);
    if (saturates && !packs_signed) {
        lower = clamp(call, lower);
        upper = clamp(call, upper);
    }
    if (lower.size == SIMD_WIDE)
        return simd_apply(call, SIMD_NARROW, lower, upper);
    Lanes packed =
        packs_signed ? simd_machine(call, "PackSignedSaturate", lower, upper, 0) : pack_low_halves(call, lower, upper);
    return packed.size == SIMD_WHOLE ? simd_machine(call, "Permute4x64", packed, no_lanes, SWAP_MIDDLE_QUARTERS)
                                     : packed;
}

Lanes expand_narrow(SimdCall *call)
{
    if (!lane_is_float(call->result.lane))
        return narrow_integers(call, call->arguments[0], call->arguments[1], call->detail);
    Lanes lower = narrow_doubles(call, call->arguments[0]), upper = narrow_doubles(call, call->arguments[1]);
    return call->result.size == SIMD_HALF ? simd_machine(call, "MoveLowToHigh", lower, upper, 0)
                                          : simd_join(call, lower, upper);
}

/* The CIL makes wider vectors of these. */
Lanes expand_zip(SimdCall *call)
{
    if (call->result.size != SIMD_HALF)
        return simd_decline(call);
    return simd_machine(call, call->detail ? "UnpackHigh" : "UnpackLow", call->arguments[0], call->arguments[1], 0);
}

/* Each pair of lanes is narrowed as if it were one. */
Lanes expand_unzip(SimdCall *call)
{
    uint32_t size = lane_size(call->result.lane);
    if (size == sizeof(int64_t))
        return expand_zip(call);
    Lanes pairs[2];
    for (size_t index = 0; index < COUNT_OF(pairs); index++) {
        pairs[index] = with_lane(call->arguments[index], lane_unsigned(call->result.lane) + 2);
        if (call->detail)
            pairs[index] =
                simd_apply(call, SIMD_SHIFT_RIGHT_UNSIGNED, pairs[index], scalar_lanes(ir_int32(size * 8LL)));
    }
    return narrow_integers(call, pairs[0], pairs[1], false);
}
