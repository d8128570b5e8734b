/* Intrinsics that are single instructions on numbers. */
#include "base/cpu.h"
#include "ir/import/vectors/simd_call.h"

#include <string.h>

static IrOp operation_named(const char *name)
{
    static const struct {
        const char *name;
        IrOp op;
    } operations[] = {
        {"Sqrt", IR_SQUARE_ROOT},
        {"Abs", IR_ABSOLUTE},
        {"Floor", IR_FLOOR},
        {"Ceiling", IR_CEILING},
        {"Truncate", IR_TRUNCATE},
        {"Round", IR_ROUND},
        {"PopCount", IR_POPULATION_COUNT},
        {"LeadingZeroCount", IR_LEADING_ZEROS},
        {"TrailingZeroCount", IR_TRAILING_ZEROS},
        {"ReverseEndianness", IR_BYTE_SWAP},
    };
    size_t index = 0;
    while (strcmp(operations[index].name, name) != 0)
        index++;
    return operations[index].op;
}

/* The storage of the method's only parameter, or else void. */
static Storage operand_storage(Importer *importer, Method *method)
{
    return parameter_type(importer, method, 1) ? STORAGE_VOID : parameter_type(importer, method, 0)->storage;
}

static IrOperand pop_operand(Importer *importer, Method *method)
{
    take_arguments(importer, method);
    return pop_scalar(importer);
}

static bool expand_float_operation(Importer *importer, Method *method)
{
    Storage storage = operand_storage(importer, method);
    if (!storage_is_float(storage))
        return false;
    push_operand(importer, ir_unary(&importer->builder, operation_named(method->name), storage,
                                    pop_operand(importer, method), 0));
    return true;
}

/* An estimate may be exact. */
static bool expand_reciprocal(Importer *importer, Method *method)
{
    IrOperand value = pop_operand(importer, method);
    if (strstr(method->name, "Sqrt"))
        value = ir_unary(&importer->builder, IR_SQUARE_ROOT, value.storage, value, 0);
    push_operand(importer, ir_binary(&importer->builder, IR_DIVIDE, ir_float(value.storage, 1), value));
    return true;
}

static bool expand_wide_multiply(Importer *importer, Method *method)
{
    IrBuilder *builder = &importer->builder;
    if (parameter_type(importer, method, 0) != core.uint64 || parameter_type(importer, method, 1) != core.uint64 ||
        !parameter_type(importer, method, 2))
        return false;
    take_arguments(importer, method);
    IrOperand low = checked_address(importer, pop(importer)), right = pop_scalar(importer), left = pop_scalar(importer);
    ir_store(builder, STORAGE_I64, low, ir_binary(builder, IR_MULTIPLY, left, right), ALIAS_DATA);
    push_operand(importer, ir_binary(builder, IR_MULTIPLY_HIGH_UNSIGNED, left, right));
    return true;
}

static bool expand_fused_multiply_add(Importer *importer, Method *method)
{
    SimdCall call;
    if (!cpu_has_vectors() || !simd_begin(&call, importer, method, method->name))
        return false;
    call.room = signature_of(importer, method)->result;
    Lanes product = simd_new(&call, call.result.lane, call.room->size);
    simd_set(&call, product, ir_int32(0), call.arguments[0].operand);
    simd_apply_into(&call, SIMD_MULTIPLY_ADD, product, call.arguments[1], call.arguments[2]);
    return simd_finish(&call, scalar_lanes(simd_get(&call, product, ir_int32(0))));
}

/* It is an internal call where there is no instruction. */
static bool expand_exact_multiply_add(Importer *importer, Method *method)
{
    return expand_fused_multiply_add(importer, method) || expand_internal_call(importer, method);
}

const Intrinsic math_intrinsics[] = {
    {"Sqrt", expand_float_operation},
    {"Abs", expand_float_operation},
    {"Floor", expand_float_operation},
    {"Ceiling", expand_float_operation},
    {"Truncate", expand_float_operation},
    {"Round", expand_float_operation},
    {"ReciprocalEstimate", expand_reciprocal},
    {"ReciprocalSqrtEstimate", expand_reciprocal},
    {"BigMul", expand_wide_multiply},
    {"FusedMultiplyAdd", expand_exact_multiply_add},
    {0},
};

static bool expand_multiply_add(Importer *importer, Method *method)
{
    if (expand_fused_multiply_add(importer, method))
        return true;
    IrOperand addend = pop_operand(importer, method), right = pop_scalar(importer), left = pop_scalar(importer);
    push_operand(importer, ir_binary(&importer->builder, IR_ADD,
                                     ir_binary(&importer->builder, IR_MULTIPLY, left, right), addend));
    return true;
}

/* What it gives out of range is left to the platform. Every x86 has the same answer, but for unsigned words. */
static bool expand_native_conversion(Importer *importer, Method *method)
{
    Type *target = type_argument(importer, method);
    if (!target->is_value_type || target->storage == STORAGE_STRUCT)
        return false;
    SimdCall call;
    if (cpu_has_vectors() && target != core.uint32 && target != core.uint64 && target != core.native_uint &&
        simd_begin(&call, importer, method, method->name)) {
        Lanes result = simd_new_scalar(&call, storage_widened(target->storage));
        uint16_t row = simd_row_for_method("ConvertToIntWithTruncation", call.arguments[0].lane);
        simd_emit(&call, (IrSimd){.row = row}, result, call.arguments[0], no_lanes);
        return simd_finish(&call, result);
    }
    push(importer, typed_value(target, float_to_integer(importer, pop_operand(importer, method), target)));
    return true;
}

const Intrinsic float_intrinsics[] = {
    {"MultiplyAddEstimate", expand_multiply_add},
    {"ConvertToIntegerNative", expand_native_conversion},
    {0},
};

static bool expand_bit_operation(Importer *importer, Method *method)
{
    IrBuilder *builder = &importer->builder;
    Storage storage = operand_storage(importer, method);
    if (storage != STORAGE_I32 && storage != STORAGE_I64)
        return false;
    IrOperand value = pop_operand(importer, method);
    if (strcmp(method->name, "Log2") != 0) {
        value = ir_unary(builder, operation_named(method->name), storage, value, 0);
    } else {
        value =
            ir_unary(builder, IR_LEADING_ZEROS, storage, ir_binary(builder, IR_OR, value, ir_integer(storage, 1)), 0);
        value = ir_binary(builder, IR_XOR, value, ir_integer(storage, storage_size(storage) * 8 - 1));
    }
    push_operand(importer, convert_implicitly(importer, value, signature_of(importer, method)->result->storage));
    return true;
}

const Intrinsic bit_operations_intrinsics[] = {
    {"PopCount", expand_bit_operation},
    {"LeadingZeroCount", expand_bit_operation},
    {"TrailingZeroCount", expand_bit_operation},
    {"Log2", expand_bit_operation},
    {0},
};

const Intrinsic binary_primitives_intrinsics[] = {{"ReverseEndianness", expand_bit_operation}, {0}};
