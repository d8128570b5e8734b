/* The portable vector types: Vector128, Vector256, Vector512 and Vector<T>. What has no recipe here is left to
 * CoreLib's CIL, which is mostly written in terms of what has. */
#include "base/cpu.h"
#include "ir/import/vectors/simd_call.h"

#include <string.h>

/* Argument 0 or 1 as a vector. One of the two may be a scalar. */
static Lanes vector_argument(SimdCall *call, uint32_t index)
{
    Lanes argument = call->arguments[index];
    return argument.size ? argument : simd_broadcast(call, call->result, argument.operand);
}

static Lanes expand_binary(SimdCall *call)
{
    Lanes left = vector_argument(call, 0);
    return simd_apply(call, call->detail, left, vector_argument(call, 1));
}

static Lanes expand_on_floats(SimdCall *call)
{
    if (!lane_is_float(call->result.lane))
        return simd_decline(call);
    return call->count == 1 ? simd_apply(call, call->detail, call->arguments[0], no_lanes) : expand_binary(call);
}

static Lanes expand_on_integers(SimdCall *call)
{
    return lane_is_float(call->result.lane) ? simd_decline(call) : expand_binary(call);
}

/* The instruction gives its second operand for two zeros, so both orders are combined to get the sign right.
 * A sum passes a NaN on. */
static Lanes expand_extreme(SimdCall *call)
{
    if (!lane_is_float(call->result.lane))
        return expand_binary(call);
    Lanes left = call->arguments[0], right = call->arguments[1], one_way = simd_apply(call, call->detail, left, right);
    Lanes extreme = simd_apply(call, call->detail == SIMD_MINIMUM ? SIMD_OR : SIMD_AND, one_way,
                               simd_apply(call, call->detail, right, left));
    Lanes is_unordered = simd_apply(call, SIMD_UNORDERED, left, right);
    return simd_select(call, is_unordered, simd_apply(call, SIMD_ADD, left, right), extreme);
}

static Lanes expand_and_not(SimdCall *call)
{
    return simd_apply(call, SIMD_AND_NOT, call->arguments[1], call->arguments[0]);
}

static Lanes expand_not(SimdCall *call)
{
    return simd_not(call, call->arguments[0]);
}

static uint64_t sign_bit(Lane lane)
{
    return 1ULL << (lane_size(lane) * 8 - 1);
}

static Lanes expand_negate(SimdCall *call)
{
    Lanes vector = call->arguments[0];
    if (lane_is_float(vector.lane))
        return simd_apply(call, SIMD_XOR, vector, simd_constant(call, vector, sign_bit(vector.lane)));
    return simd_apply(call, SIMD_SUBTRACT, simd_constant(call, vector, 0), vector);
}

static Lanes expand_absolute(SimdCall *call)
{
    Lanes vector = call->arguments[0];
    if (lane_is_float(vector.lane))
        return simd_apply(call, SIMD_AND, vector, simd_constant(call, vector, ~sign_bit(vector.lane)));
    return lane_is_unsigned(vector.lane) ? vector : simd_apply(call, SIMD_ABSOLUTE, vector, no_lanes);
}

static Lanes expand_multiply_add(SimdCall *call)
{
    const Lanes *arguments = call->arguments;
    if (lane_is_float(call->result.lane))
        return simd_multiply_add(call, arguments[0], arguments[1], arguments[2]);
    return simd_apply(call, SIMD_ADD, simd_apply(call, SIMD_MULTIPLY, arguments[0], arguments[1]), arguments[2]);
}

/* No instruction shifts bytes: pairs of them are shifted, and the bits that have crossed over are cleared. */
static Lanes shift_bytes(SimdCall *call, SimdOp op, Lanes vector, IrOperand count)
{
    IrOp scalar_op = op == SIMD_SHIFT_LEFT ? IR_SHIFT_LEFT : IR_SHIFT_RIGHT_UNSIGNED;
    Lanes kept = simd_broadcast(call, vector, ir_binary(call->builder, scalar_op, ir_int32(UINT8_MAX), count));
    return simd_apply(call, SIMD_AND, kept, simd_apply(call, op, with_lane(vector, LANE_U16), scalar_lanes(count)));
}

static Lanes expand_shift(SimdCall *call)
{
    Lanes vector = call->arguments[0];
    SimdOp op =
        call->detail == SIMD_SHIFT_RIGHT && lane_is_unsigned(vector.lane) ? SIMD_SHIFT_RIGHT_UNSIGNED : call->detail;
    vector.lane = lane_signed(vector.lane);
    IrOperand count =
        ir_binary(call->builder, IR_AND, call->arguments[1].operand, ir_int32(lane_size(vector.lane) * 8 - 1));
    if (op != SIMD_SHIFT_RIGHT && !simd_can(call, op, vector.lane))
        return shift_bytes(call, op, vector, count);
    return simd_apply(call, op, vector, scalar_lanes(count));
}

static Lanes expand_shift_each(SimdCall *call)
{
    Lanes vector = call->arguments[0], most = simd_constant(call, vector, lane_size(vector.lane) * 8 - 1);
    return simd_machine(call, "ShiftLeftLogicalVariable", vector, simd_apply(call, SIMD_AND, call->arguments[1], most),
                        0);
}

static Lanes expand_compare(SimdCall *call)
{
    return simd_compare(call, call->detail, call->arguments[0], call->arguments[1]);
}

static Lanes expand_all(SimdCall *call)
{
    return scalar_lanes(simd_test_mask(call, expand_compare(call), true));
}

static Lanes expand_any(SimdCall *call)
{
    return scalar_lanes(simd_test_mask(call, expand_compare(call), false));
}

static Lanes expand_not_all(SimdCall *call)
{
    return scalar_lanes(ir_binary(call->builder, IR_XOR, expand_all(call).operand, ir_int32(1)));
}

static Lanes expand_select(SimdCall *call)
{
    return simd_select(call, call->arguments[0], call->arguments[1], call->arguments[2]);
}

static Lanes expand_sign_bits(SimdCall *call)
{
    return scalar_lanes(simd_sign_bits(call, call->arguments[0]));
}

/* Of every `step`th lane. Floats are added in pairs of neighbours, as on CoreCLR, since the order shows. */
static IrOperand sum_of_lanes(SimdCall *call, Lanes vector, uint32_t first, uint32_t count, uint32_t step)
{
    if (count == step)
        return simd_get(call, vector, ir_int32(first));
    IrOperand lower = sum_of_lanes(call, vector, first, count / 2, step);
    return ir_binary(call->builder, IR_ADD, lower, sum_of_lanes(call, vector, first + count / 2, count / 2, step));
}

static Lanes expand_sum(SimdCall *call)
{
    Lanes vector = call->arguments[0];
    if (call->count == 2)
        vector = simd_apply(call, SIMD_MULTIPLY, vector, call->arguments[1]);
    while (!lane_is_float(vector.lane) && vector.size > SIMD_HALF)
        vector = simd_apply(call, SIMD_ADD, simd_half(call, vector, 0), simd_half(call, vector, 1));
    bool adds_pairs = vector.lane == LANE_F32;
    if (adds_pairs)
        vector = simd_apply(call, SIMD_ADD, vector, simd_machine(call, "DuplicateOddIndexed", vector, no_lanes, 0));
    return scalar_lanes(sum_of_lanes(call, vector, 0, lane_count(vector), adds_pairs ? 2 : 1));
}

static Lanes expand_to_float(SimdCall *call)
{
    return simd_apply(call, SIMD_TO_FLOAT, call->arguments[0], no_lanes);
}

static Lanes expand_to_integer(SimdCall *call)
{
    return simd_apply(call, SIMD_TO_INTEGER, with_lane(call->arguments[0], call->result.lane), no_lanes);
}

/* The instruction gives the most negative number for all that is out of range. */
static Lanes expand_to_int32(SimdCall *call)
{
    Lanes vector = call->arguments[0];
    Lanes native = simd_machine(call, "ConvertToVectorInt32WithTruncation", vector, no_lanes, 0);
    if (!call->detail)
        return native;
    Lanes limit = simd_broadcast(call, vector, ir_float(STORAGE_F32, -(double)INT32_MIN));
    Lanes saturated = simd_apply(call, SIMD_XOR, native, simd_compare(call, IR_GREATER_OR_EQUAL, vector, limit));
    return simd_apply(call, SIMD_AND, saturated, simd_compare(call, IR_EQUAL, vector, vector));
}

static Lanes expand_constant(SimdCall *call)
{
    return simd_constant(call, call->result, (uint64_t)call->detail);
}

static IrOperand number_in_lane(Lane lane, uint32_t number)
{
    Storage storage = storage_widened(lane_storage(lane));
    return lane_is_float(lane) ? ir_float(storage, number) : ir_integer(storage, number);
}

static Lanes expand_one(SimdCall *call)
{
    return simd_broadcast(call, call->result, number_in_lane(call->result.lane, 1));
}

/* Constant integers are stored a word at a time. Gives false if there is another among the word's lanes. */
static bool store_constant_word(SimdCall *call, Lanes vector, const Lanes *elements, uint32_t first)
{
    uint32_t size = lane_size(vector.lane);
    int64_t word = 0;
    for (uint32_t index = 0; index * size < sizeof word; index++) {
        const IrOperand *element = &elements[first + index].operand;
        if (element->kind != OPERAND_INTEGER)
            return false;
        memcpy((char *)&word + (size_t)index * size, &element->integer, size);
    }
    simd_set(call, with_lane(vector, LANE_I64), ir_int32((int64_t)(first * size / sizeof word)), ir_int64(word));
    return true;
}

static Lanes vector_of(SimdCall *call, Lane lane, const Lanes *elements)
{
    Lanes vector = simd_new(call, lane, call->result.size);
    uint32_t in_word = sizeof(int64_t) / lane_size(vector.lane);
    for (uint32_t first = 0; first < lane_count(vector); first += in_word)
        if (!store_constant_word(call, vector, elements, first))
            for (uint32_t index = first; index < first + in_word; index++)
                simd_set(call, vector, ir_int32(index), elements[index].operand);
    return vector;
}

static Lanes expand_elements(SimdCall *call)
{
    if (call->count == 1)
        return vector_argument(call, 0);
    return vector_of(call, call->result.lane, call->arguments);
}

static Lanes expand_indices(SimdCall *call)
{
    Lanes elements[SIMD_WIDE];
    for (uint32_t index = 0; index < SIMD_WIDE; index++)
        elements[index] = scalar_lanes(number_in_lane(call->result.lane, index));
    return vector_of(call, call->result.lane, elements);
}

static Lanes expand_alternation(SimdCall *call)
{
    Lanes elements[SIMD_WIDE];
    for (uint32_t index = 0; index < SIMD_WIDE; index++)
        elements[index] = call->arguments[index % 2];
    return vector_of(call, call->result.lane, elements);
}

/* The CIL makes wider vectors of these. */
static Lanes expand_reverse(SimdCall *call)
{
    if (call->result.size != SIMD_HALF)
        return simd_decline(call);
    Lanes sources[SIMD_WIDE];
    for (uint32_t index = 0; index < SIMD_WIDE; index++)
        sources[index] = scalar_lanes(ir_int32(index ^ (SIMD_HALF - lane_size(call->result.lane))));
    return simd_apply(call, SIMD_LOOK_UP, with_lane(call->arguments[0], LANE_U8), vector_of(call, LANE_U8, sources));
}

Lanes expand_vector_of_scalar(SimdCall *call)
{
    Lanes vector = simd_constant(call, call->result, 0);
    simd_set(call, vector, ir_int32(0), call->arguments[0].operand);
    return vector;
}

static Lanes expand_halves(SimdCall *call)
{
    Lanes whole = simd_join(call, call->arguments[0], call->arguments[call->count - 1]);
    return whole.size < call->result.size ? simd_join(call, whole, whole) : whole;
}

/* A Vector3 of the frame has room for a fourth lane (I2), which the optimising tier carries along. */
static bool has_spare_lane(const SimdCall *call, Lanes vector)
{
    return is_optimizing(call->importer) && vector.operand.kind == OPERAND_ADDRESS && !vector.operand.offset &&
           vector.operand.variable->type->lane_storage != STORAGE_VOID &&
           align_up(vector.operand.variable->type->size, sizeof(void *)) >= call->result.size;
}

/* The same bytes as another type. The lanes that are added are zero, unless the name leaves them open. */
static Lanes expand_as(SimdCall *call)
{
    Lanes vector = call->arguments[0];
    if (call->result.size <= vector.size || (strstr(call->name, "Unsafe") && has_spare_lane(call, vector)))
        return vector;
    Lanes wider = simd_new(call, vector.lane, call->result.size);
    zero_place(call->importer, (Place){call->room, wider.operand, ALIAS_DATA, true});
    simd_copy(call, wider, vector);
    return wider;
}

static Lanes expand_upper_half(SimdCall *call)
{
    return simd_half(call, call->arguments[0], 1);
}

static Lanes expand_with_half(SimdCall *call)
{
    Lanes vector = simd_duplicate(call, call->arguments[0]);
    simd_copy(call, simd_half(call, vector, (uint32_t)call->detail), call->arguments[1]);
    return vector;
}

Lanes expand_first_element(SimdCall *call)
{
    return scalar_lanes(simd_get(call, call->arguments[0], ir_int32(0)));
}

/* Any other index is left to the CIL, which checks it. */
static bool has_valid_index(const SimdCall *call)
{
    IrOperand index = call->arguments[1].operand;
    return index.kind == OPERAND_INTEGER && (uint64_t)index.integer < lane_count(call->arguments[0]);
}

static Lanes expand_get_element(SimdCall *call)
{
    if (!has_valid_index(call))
        return simd_decline(call);
    return scalar_lanes(simd_get(call, call->arguments[0], call->arguments[1].operand));
}

static Lanes expand_with_element(SimdCall *call)
{
    if (!has_valid_index(call))
        return simd_decline(call);
    Lanes vector = simd_duplicate(call, call->arguments[0]);
    simd_set(call, vector, call->arguments[1].operand, call->arguments[2].operand);
    return vector;
}

/* The memory at a pointer argument, plus the number of elements that may follow it. */
static Lanes memory_at(SimdCall *call, uint32_t index, uint32_t size)
{
    Lanes memory = simd_referent(call, call->arguments[index], size);
    if (index + 1 < call->count)
        memory.operand =
            ir_index(call->builder, memory.operand, call->arguments[index + 1].operand, lane_size(memory.lane));
    return memory;
}

Lanes expand_vector_load(SimdCall *call)
{
    return simd_duplicate(call, memory_at(call, 0, call->result.size));
}

static Lanes expand_store(SimdCall *call)
{
    simd_copy(call, memory_at(call, 1, call->arguments[0].size), call->arguments[0]);
    return no_lanes;
}

/* clang-format off */
#define COMPARISON(name, condition) \
    {name, "vv", expand_compare, condition}, {name "All", "vv", expand_all, condition}, \
    {name "Any", "vv", expand_any, condition}

static const SimdRecipe recipes[] = {
    {"As*", "v", expand_as, 0},                  {"As*", "n", expand_as, 0},
    {"ToVector*", "v", expand_as, 0},            {"op_Explicit", "v", expand_as, 0},
    {"GetLower", "v", expand_as, 0},             {"GetUpper", "v", expand_upper_half, 0},
    {"WithLower", "vv", expand_with_half, 0},    {"WithUpper", "vv", expand_with_half, 1},
    {"Create", "s*", expand_elements, 0},        {"Create", "v*", expand_halves, 0},
    {"CreateScalar*", "s", expand_vector_of_scalar, 0},
    {"CreateAlternatingSequence", "ss", expand_alternation, 0},
    {"get_Zero", "", expand_constant, 0},        {"get_AllBitsSet", "", expand_constant, -1},
    {"get_One", "", expand_one, 0},              {"get_Indices", "", expand_indices, 0},
    {"ToScalar", "v", expand_first_element, 0},  {"GetElement", "vs", expand_get_element, 0},
    {"WithElement", "vss", expand_with_element, 0},
    {"Load*", "p*", expand_vector_load, 0},      {"Store", "vp", expand_store, 0},
    {"StoreAligned*", "vp", expand_store, 0},    {"StoreUnsafe", "vp*", expand_store, 0},

    {"op_Addition", "vv", expand_binary, SIMD_ADD},         {"Add", "vv", expand_binary, SIMD_ADD},
    {"op_Subtraction", "vv", expand_binary, SIMD_SUBTRACT}, {"Subtract", "vv", expand_binary, SIMD_SUBTRACT},
    {"op_Multiply", "*", expand_binary, SIMD_MULTIPLY},     {"Multiply", "*", expand_binary, SIMD_MULTIPLY},
    {"op_Division", "*", expand_on_floats, SIMD_DIVIDE},    {"Divide", "*", expand_on_floats, SIMD_DIVIDE},
    {"op_BitwiseAnd", "vv", expand_binary, SIMD_AND},       {"BitwiseAnd", "vv", expand_binary, SIMD_AND},
    {"op_BitwiseOr", "vv", expand_binary, SIMD_OR},         {"BitwiseOr", "vv", expand_binary, SIMD_OR},
    {"op_ExclusiveOr", "vv", expand_binary, SIMD_XOR},      {"Xor", "vv", expand_binary, SIMD_XOR},
    {"op_OnesComplement", "v", expand_not, 0},              {"OnesComplement", "v", expand_not, 0},
    {"op_UnaryNegation", "v", expand_negate, 0},            {"Negate", "v", expand_negate, 0},
    {"AndNot", "vv", expand_and_not, 0},                    {"Abs", "v", expand_absolute, 0},
    {"Min", "vv", expand_extreme, SIMD_MINIMUM},            {"MinNative", "vv", expand_binary, SIMD_MINIMUM},
    {"Max", "vv", expand_extreme, SIMD_MAXIMUM},            {"MaxNative", "vv", expand_binary, SIMD_MAXIMUM},
    {"AddSaturate", "vv", expand_on_integers, SIMD_ADD_SATURATE},
    {"SubtractSaturate", "vv", expand_on_integers, SIMD_SUBTRACT_SATURATE},
    {"Sqrt", "v", expand_on_floats, SIMD_SQUARE_ROOT},      {"SquareRoot", "v", expand_on_floats, SIMD_SQUARE_ROOT},
    {"Floor", "v", expand_on_floats, SIMD_FLOOR},           {"Ceiling", "v", expand_on_floats, SIMD_CEILING},
    {"Truncate", "v", expand_on_floats, SIMD_TRUNCATE},     {"Round", "v", expand_on_floats, SIMD_ROUND},
    {"FusedMultiplyAdd", "vvv", expand_multiply_add, 0},    {"MultiplyAddEstimate", "vvv", expand_multiply_add, 0},
    {"Sum", "v", expand_sum, 0},                            {"Dot", "vv", expand_sum, 0},

    {"op_LeftShift", "vs", expand_shift, SIMD_SHIFT_LEFT},
    {"ShiftLeft", "vs", expand_shift, SIMD_SHIFT_LEFT},
    {"ShiftLeft", "vv", expand_shift_each, 0},
    {"op_RightShift", "vs", expand_shift, SIMD_SHIFT_RIGHT},
    {"ShiftRightArithmetic", "vs", expand_shift, SIMD_SHIFT_RIGHT},
    {"op_UnsignedRightShift", "vs", expand_shift, SIMD_SHIFT_RIGHT_UNSIGNED},
    {"ShiftRightLogical", "vs", expand_shift, SIMD_SHIFT_RIGHT_UNSIGNED},

    {"op_Equality", "vv", expand_all, IR_EQUAL},            {"op_Inequality", "vv", expand_not_all, IR_EQUAL},
    COMPARISON("Equals", IR_EQUAL),
    COMPARISON("LessThan", IR_LESS),                        COMPARISON("LessThanOrEqual", IR_LESS_OR_EQUAL),
    COMPARISON("GreaterThan", IR_GREATER),                  COMPARISON("GreaterThanOrEqual", IR_GREATER_OR_EQUAL),
    {"ConditionalSelect", "vvv", expand_select, 0},         {"ExtractMostSignificantBits", "v", expand_sign_bits, 0},

    {"ConvertToSingle", "v", expand_to_float, 0},           {"ConvertToDouble", "v", expand_to_float, 0},
    {"ConvertToInt32", "v", expand_to_int32, true},         {"ConvertToInt32Native", "v", expand_to_int32, false},
    {"ConvertTo*", "v", expand_to_integer, 0},
    {"WidenLower", "v", expand_widen, 0},                   {"WidenUpper", "v", expand_widen, 1},
    {"Narrow", "vv", expand_narrow, false},                 {"NarrowWithSaturation", "vv", expand_narrow, true},
    {"Shuffle", "vv", expand_shuffle, true},                {"ShuffleNative", "vv", expand_shuffle, false},
    {"ZipLower", "vv", expand_zip, 0},                      {"ZipUpper", "vv", expand_zip, 1},
    {"UnzipEven", "vv", expand_unzip, 0},                   {"UnzipOdd", "vv", expand_unzip, 1},
    {"Reverse", "v", expand_reverse, 0},
    {0},
};
/* clang-format on */

/* The types also have each method as a member of ISimdVector, under a qualified name. */
static const char *plain_name(const Method *method)
{
    const char *dot = strrchr(method->name, '.');
    return dot ? dot + 1 : method->name;
}

static bool expand_vector_method(Importer *importer, Method *method)
{
    SimdCall call;
    if (!simd_begin(&call, importer, method, plain_name(method)) || !call.room || strchr(call.shape, '?'))
        return false;
    /* The result may be a vector of another width, or of elements that the CIL refuses. */
    if (signature_of(importer, method)->result->storage == STORAGE_STRUCT && !call.result.size)
        return false;
    const SimdRecipe *recipe = simd_find_recipe(&call, recipes);
    return recipe && simd_finish(&call, simd_follow(&call, recipe));
}

/* Of Vector128 or Vector128<T> and their kin, in bytes. */
static uint32_t width_of(const Type *type)
{
    uint32_t bits = (uint32_t)strtoul(type->name + strlen("Vector"), NULL, 10);
    return bits ? bits / 8 : cpu_has_vectors() ? SIMD_WHOLE : SIMD_HALF;
}

static bool is_accelerated(const Type *type)
{
    uint32_t width = width_of(type);
    return width == SIMD_WIDE ? cpu_has_wide_vectors() : width >= SIMD_HALF && cpu_has_vectors();
}

static bool expand_is_accelerated(Importer *importer, Method *method)
{
    return push_boolean(importer, is_accelerated(method->owner));
}

static bool expand_is_supported(Importer *importer, Method *method)
{
    Lane lane;
    return push_boolean(importer, lane_of_type(method->owner->arguments.items[0], &lane));
}

static bool expand_count(Importer *importer, Method *method)
{
    Lane lane;
    if (!lane_of_type(method->owner->arguments.items[0], &lane))
        return false;
    push_operand(importer, ir_int32(width_of(method->owner) / lane_size(lane)));
    return true;
}

Expander *vector_expander_for(const Method *method)
{
    static const char *const names[] = {"Vector", "Vector64", "Vector128", "Vector256", "Vector512"};
    const Type *owner = method->owner;
    size_t length = strcspn(owner->name, "`"), index = 0;
    while (index < COUNT_OF(names) &&
           (strlen(names[index]) != length || memcmp(names[index], owner->name, length) != 0))
        index++;
    if (index == COUNT_OF(names))
        return NULL;
    const char *name = plain_name(method);
    if (!strcmp(name, "get_IsHardwareAccelerated"))
        return expand_is_accelerated;
    if (!strcmp(name, "get_IsSupported"))
        return expand_is_supported;
    if (!strcmp(name, "get_Count") || !strcmp(name, "get_ElementCount"))
        return expand_count;
    return is_accelerated(owner) ? expand_vector_method : NULL;
}
