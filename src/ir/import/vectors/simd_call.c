/* The frame of a vector expansion, and vector operations as the importer builds them. */
#include "ir/import/vectors/simd_call.h"

#include <string.h>

bool lane_of_type(const Type *type, Lane *lane)
{
    Type *const types[] = {core.int8,   core.uint8, core.int16,  core.uint16,  core.int32,
                           core.uint32, core.int64, core.uint64, core.float32, core.float64};
    type = type == core.native_int ? core.int64 : type == core.native_uint ? core.uint64 : type;
    for (size_t index = 0; index < COUNT_OF(types); index++) {
        if (types[index] == type) {
            *lane = index;
            return true;
        }
    }
    return false;
}

/* Gives its letter in a shape. */
static char describe(SimdCall *call, Type *type, Lanes *lanes)
{
    *lanes = no_lanes;
    if (type->kind == ELEMENT_BYREF || type->kind == ELEMENT_POINTER) {
        lanes->lane = LANE_U16; /* For char. */
        lane_of_type(type->element, &lanes->lane);
        return 'p';
    }
    if (type->storage != STORAGE_STRUCT)
        return lane_of_type(type->is_enum ? type->element : type, &lanes->lane) ? 's' : '?';
    if (loaded_type(call->importer, type)->lane_storage == STORAGE_VOID)
        return '?';
    lanes->size = (uint8_t)type->size;
    lanes->lane = LANE_F32;
    if (!call->room || call->room->size < type->size)
        call->room = type;
    return type->arguments.count && lane_of_type(type->arguments.items[0], &lanes->lane) ? 'v' : 'n';
}

bool simd_begin(SimdCall *call, Importer *importer, Method *method, const char *name)
{
    const Signature *signature = signature_of(importer, method);
    uint32_t count = signature->parameters.count;
    if (signature->has_this || count > MOST_SIMD_ARGUMENTS)
        return false;
    *call =
        (SimdCall){.importer = importer, .builder = &importer->builder, .method = method, .name = name, .count = count};
    describe(call, signature->result, &call->result);
    take_arguments(importer, method);
    for (uint32_t index = 0; index < count; index++) {
        call->shape[index] = describe(call, signature->parameters.items[index], &call->arguments[index]);
        call->arguments[index].operand = peek(importer, count - 1 - index)->operand;
    }
    return true;
}

/* The text that the pattern's * stands for, which is empty if it has none. NULL if they do not match. */
static const char *match(const char *pattern, const char *text)
{
    for (; *pattern == *text; pattern++, text++)
        if (!*text)
            return text;
    return *pattern == '*' ? text : NULL;
}

const SimdRecipe *simd_find_recipe(const SimdCall *call, const SimdRecipe *recipes)
{
    for (; recipes->name; recipes++) {
        const char *rest = match(recipes->name, call->name);
        if (rest && !(*rest >= 'a' && *rest <= 'z') && match(recipes->shape, call->shape))
            return recipes;
    }
    return NULL;
}

Lanes simd_follow(SimdCall *call, const SimdRecipe *recipe)
{
    call->detail = recipe->detail;
    return recipe->expand(call);
}

/* The result may be part of an argument, and is then no more the stack's own than that was. */
static bool is_owned(SimdCall *call, Lanes result)
{
    for (uint32_t depth = 0; depth < call->count; depth++) {
        const Value *argument = peek(call->importer, depth);
        if (argument->operand.kind == result.operand.kind && argument->operand.variable == result.operand.variable)
            return argument->is_owned;
    }
    return true;
}

bool simd_finish(SimdCall *call, Lanes result)
{
    if (call->is_declined)
        return false;
    Importer *importer = call->importer;
    Type *type = signature_of(importer, call->method)->result;
    Value value = typed_value(type, result.operand);
    if (type->storage != STORAGE_STRUCT && type->storage != STORAGE_VOID)
        value = coerce(importer, scalar_value(result.operand), type);
    value.is_owned = is_owned(call, result);
    drop(importer, call->count);
    if (type->storage != STORAGE_VOID)
        push(importer, value);
    return true;
}

Lanes simd_decline(SimdCall *call)
{
    call->is_declined = true;
    return no_lanes;
}

/* The baseline tier does 64 bytes as two halves, which is right for every operation that keeps lanes in place. */
bool simd_is_split(const SimdCall *call, Lanes vector)
{
    return vector.size == SIMD_WIDE && !is_optimizing(call->importer);
}

void simd_emit(SimdCall *call, IrSimd simd, Lanes result, Lanes first, Lanes second)
{
    if (call->is_declined)
        return;
    if (simd_is_split(call, result) || simd_is_split(call, first)) {
        for (uint32_t half = 0; half < 2; half++)
            simd_emit(call, simd, simd_half(call, result, half), simd_half(call, first, half),
                      simd_half(call, second, half));
        return;
    }
    simd.sizes[0] = result.size;
    simd.sizes[1] = first.size;
    simd.sizes[2] = second.size;
    if (simd_rows[simd.row].form & FORM_FIXED)
        simd.immediate = simd_rows[simd.row].byte;
    IrOperand b = first.size ? first.operand : ir_plain(call->builder, first.operand);
    IrOperand c = second.size ? second.operand : ir_plain(call->builder, second.operand);
    IrInstruction *instruction = ir_emit(call->builder, IR_SIMD, result.size ? NULL : result.operand.variable,
                                         result.size ? result.operand : ir_none, b);
    instruction->c = c;
    instruction->simd = simd;
    instruction->alias = ALIAS_DATA;
}

Lanes simd_new(SimdCall *call, Lane lane, uint32_t size)
{
    return (Lanes){new_struct(call->importer, call->room).operand, lane, (uint8_t)size};
}

Lanes simd_new_scalar(SimdCall *call, Storage storage)
{
    return scalar_lanes(ir_variable(ir_new_variable(call->builder->function, storage)));
}

bool simd_can(const SimdCall *call, SimdOp op, Lane lane)
{
    return is_optimizing(call->importer) || simd_row_for_op(op, lane);
}

Lanes simd_apply_into(SimdCall *call, SimdOp op, Lanes result, Lanes first, Lanes second)
{
    uint16_t row = simd_row_for_op(op, first.lane);
    if (!row && !is_optimizing(call->importer))
        simd_decline(call);
    simd_emit(call, (IrSimd){.row = row, .op = op, .lane = first.lane}, result, first, second);
    return result;
}

Lanes simd_apply(SimdCall *call, SimdOp op, Lanes first, Lanes second)
{
    return simd_apply_into(call, op, simd_new(call, first.lane, first.size), first, second);
}

Lanes simd_machine(SimdCall *call, const char *method, Lanes first, Lanes second, uint8_t immediate)
{
    Lanes result = simd_new(call, first.lane, first.size);
    uint16_t row = simd_row_for_method(method, first.lane);
    CHECK(row, "an expansion names an instruction that has no row");
    simd_emit(call, (IrSimd){.row = row, .lane = first.lane, .immediate = immediate}, result, first, second);
    return result;
}

Lanes simd_part(SimdCall *call, Lanes whole, uint32_t offset, uint32_t size)
{
    return (Lanes){ir_displace(call->builder, whole.operand, offset), whole.lane, (uint8_t)size};
}

Lanes simd_half(SimdCall *call, Lanes whole, uint32_t index)
{
    return whole.size ? simd_part(call, whole, index * whole.size / 2, whole.size / 2) : whole;
}

/* The vector type of so many bytes, from the signature if it has one: loading another costs start-up time. */
static Type *type_of_size(SimdCall *call, uint32_t size)
{
    const Signature *signature = signature_of(call->importer, call->method);
    for (uint32_t index = 0; index <= call->count; index++)
        if ((index < call->count ? call->arguments[index] : call->result).size == size)
            return index < call->count ? signature->parameters.items[index] : signature->result;
    return size == SIMD_HALF ? CORE_CACHED(core_type("System.Numerics.Vector4")) : NULL;
}

void simd_copy(SimdCall *call, Lanes destination, Lanes source)
{
    Type *type = type_of_size(call, source.size);
    if (type) {
        ir_emit(call->builder, IR_COPY, NULL, destination.operand, source.operand)->type = type;
        call->builder->block->last->alias = ALIAS_DATA;
        return;
    }
    if (source.size == SIMD_WHOLE) {
        for (uint32_t half = 0; half < 2; half++)
            simd_copy(call, simd_part(call, destination, half * SIMD_HALF, SIMD_HALF), simd_half(call, source, half));
        return;
    }
    Storage storage = source.size == 2 ? STORAGE_U16 : source.size == 4 ? STORAGE_I32 : STORAGE_I64;
    ir_store(call->builder, storage, destination.operand, ir_load(call->builder, storage, source.operand, ALIAS_DATA),
             ALIAS_DATA);
}

Lanes simd_duplicate(SimdCall *call, Lanes source)
{
    Lanes copy = simd_new(call, source.lane, source.size);
    simd_copy(call, copy, source);
    return copy;
}

Lanes simd_join(SimdCall *call, Lanes lower, Lanes upper)
{
    Lanes whole = simd_new(call, lower.lane, 2 * lower.size);
    simd_copy(call, whole, lower);
    simd_copy(call, simd_part(call, whole, lower.size, lower.size), upper);
    return whole;
}

static IrOperand lane_address(SimdCall *call, Lanes vector, IrOperand index)
{
    index = convert_implicitly(call->importer, index, STORAGE_I64);
    return ir_index(call->builder, vector.operand, index, lane_size(vector.lane));
}

IrOperand simd_get(SimdCall *call, Lanes vector, IrOperand index)
{
    /* A variable that is indexed at run time can never be a register, so that is done to a copy. */
    if (index.kind != OPERAND_INTEGER && is_optimizing(call->importer))
        vector = simd_duplicate(call, vector);
    return ir_load(call->builder, lane_storage(vector.lane), lane_address(call, vector, index), ALIAS_DATA);
}

void simd_set(SimdCall *call, Lanes vector, IrOperand index, IrOperand value)
{
    ir_store(call->builder, lane_storage(vector.lane), lane_address(call, vector, index), value, ALIAS_DATA);
}

Lanes simd_referent(SimdCall *call, Lanes pointer, uint32_t size)
{
    return (Lanes){checked_address(call->importer, scalar_value(pointer.operand)), pointer.lane, (uint8_t)size};
}

Lanes simd_broadcast(SimdCall *call, Lanes like, IrOperand scalar)
{
    return simd_apply_into(call, SIMD_BROADCAST, simd_new(call, like.lane, like.size), (Lanes){scalar, like.lane, 0},
                           no_lanes);
}

Lanes simd_constant(SimdCall *call, Lanes like, uint64_t bits)
{
    Lane lane = lane_signed(like.lane);
    IrOperand scalar = ir_integer(storage_widened(lane_storage(lane)), (int64_t)bits);
    return with_lane(simd_broadcast(call, with_lane(like, lane), scalar), like.lane);
}

Lanes simd_not(SimdCall *call, Lanes vector)
{
    return simd_apply(call, SIMD_XOR, vector, simd_constant(call, vector, UINT64_MAX));
}

Lanes simd_select(SimdCall *call, Lanes mask, Lanes where_set, Lanes elsewhere)
{
    Lanes kept = simd_apply(call, SIMD_AND, with_lane(where_set, mask.lane), mask);
    Lanes blend = simd_apply(call, SIMD_OR, kept, simd_apply(call, SIMD_AND_NOT, mask, elsewhere));
    return with_lane(blend, where_set.lane);
}

/* Unsigned numbers are in the order of signed ones once their top bits are flipped. */
static Lanes greater(SimdCall *call, Lanes left, Lanes right)
{
    if (simd_can(call, SIMD_GREATER, left.lane))
        return simd_apply(call, SIMD_GREATER, left, right);
    Lanes top = simd_constant(call, with_lane(left, lane_signed(left.lane)), 1ULL << (lane_size(left.lane) * 8 - 1));
    Lanes flipped = simd_apply(call, SIMD_XOR, top, left);
    return with_lane(simd_apply(call, SIMD_GREATER, flipped, simd_apply(call, SIMD_XOR, top, right)), left.lane);
}

Lanes simd_compare(SimdCall *call, IrCondition condition, Lanes left, Lanes right)
{
    switch (condition) {
    case IR_EQUAL: return simd_apply(call, SIMD_EQUAL, left, right);
    case IR_GREATER: return greater(call, left, right);
    case IR_LESS: return greater(call, with_lane(right, left.lane), left);
    case IR_LESS_OR_EQUAL: return simd_compare(call, IR_GREATER_OR_EQUAL, with_lane(right, left.lane), left);
    default:
        if (lane_is_float(left.lane))
            return simd_apply(call, SIMD_GREATER_OR_EQUAL, left, right);
        return simd_not(call, simd_compare(call, IR_LESS, left, right));
    }
}

static IrOperand sign_bits_of_halves(SimdCall *call, Lanes vector)
{
    IrOperand halves[2];
    for (uint32_t half = 0; half < 2; half++)
        halves[half] = ir_extend(call->builder, STORAGE_I64, simd_sign_bits(call, simd_half(call, vector, half)),
                                 STORAGE_I32, IR_UNSIGNED);
    return ir_binary(call->builder, IR_OR, halves[0],
                     ir_binary(call->builder, IR_SHIFT_LEFT, halves[1], ir_int32(lane_count(vector) / 2)));
}

IrOperand simd_sign_bits(SimdCall *call, Lanes vector)
{
    if (simd_is_split(call, vector))
        return sign_bits_of_halves(call, vector);
    if (!simd_can(call, SIMD_SIGN_BITS, vector.lane)) {
        Lanes lower = simd_part(call, vector, 0, SIMD_HALF);
        Lanes upper = vector.size == SIMD_WHOLE ? simd_half(call, vector, 1) : simd_constant(call, lower, 0);
        vector = with_lane(simd_machine(call, "PackSignedSaturate", lower, upper, 0), LANE_I8);
    }
    Lanes bits = simd_new_scalar(call, vector.size == SIMD_WIDE ? STORAGE_I64 : STORAGE_I32);
    return simd_apply_into(call, SIMD_SIGN_BITS, bits, vector, no_lanes).operand;
}

IrOperand simd_test_mask(SimdCall *call, Lanes mask, bool wants_all)
{
    if (!simd_can(call, SIMD_SIGN_BITS, mask.lane))
        mask.lane = LANE_I8;
    IrOperand bits = simd_sign_bits(call, mask);
    uint64_t compared = wants_all ? UINT64_MAX >> (SIMD_WIDE - lane_count(mask)) : 0;
    return ir_compare(call->builder, wants_all ? IR_EQUAL : IR_NOT_EQUAL, bits,
                      ir_integer(bits.storage, (int64_t)compared));
}

Lanes simd_multiply_add(SimdCall *call, Lanes left, Lanes right, Lanes addend)
{
    return simd_apply_into(call, SIMD_MULTIPLY_ADD, simd_duplicate(call, left), right, addend);
}
