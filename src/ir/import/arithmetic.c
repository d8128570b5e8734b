/* Constants, arithmetic, comparisons and conversions (ECMA-335 III.1.5). */
#include "ir/import/importer.h"

#include <math.h>

Type *primitive_type(CilPrimitive primitive)
{
    static Type *const *const types[] = {
        [CIL_I1] = &core.int8,      [CIL_U1] = &core.uint8,      [CIL_I2] = &core.int16,   [CIL_U2] = &core.uint16,
        [CIL_I4] = &core.int32,     [CIL_U4] = &core.uint32,     [CIL_I8] = &core.int64,   [CIL_U8] = &core.uint64,
        [CIL_I] = &core.native_int, [CIL_U] = &core.native_uint, [CIL_R4] = &core.float32, [CIL_R8] = &core.float64,
        [CIL_REF] = &core.object,
    };
    return *types[primitive];
}

void import_constant(Importer *importer)
{
    const CilInstruction *instruction = &importer->frame->instruction;
    switch (instruction->op) {
    case CIL_NULL: push_operand(importer, ir_null()); break;
    case CIL_INT32: push_operand(importer, ir_int32(instruction->integer)); break;
    case CIL_INT64: push_operand(importer, ir_int64(instruction->integer)); break;
    default:
        push_operand(importer, ir_float(instruction->op == CIL_FLOAT32 ? STORAGE_F32 : STORAGE_F64, instruction->real));
    }
}

static bool has_detail(const Importer *importer, int flag)
{
    return importer->frame->instruction.detail & flag;
}

/* Brings two operands to one width. Pointers keep their storage. */
static void balance(Importer *importer, IrOperand *a, IrOperand *b)
{
    require(importer, storage_is_float(a->storage) == storage_is_float(b->storage));
    if (a->storage == b->storage)
        return;
    Storage wider = storage_is_float(a->storage) ? STORAGE_F64 : STORAGE_I64;
    /* As on CoreCLR, of the unsigned operations only branches and checked ones read a 32-bit operand as unsigned. */
    bool is_unsigned = has_detail(importer, CIL_UNSIGNED) &&
                       (has_detail(importer, CIL_CHECKED) || importer->frame->instruction.op == CIL_BRANCH_ON_COMPARE);
    for (IrOperand *operand = a; operand; operand = operand == a ? b : NULL) {
        if (operand->storage == STORAGE_I32 && is_unsigned)
            *operand = ir_extend(&importer->builder, wider, *operand, STORAGE_I32, IR_UNSIGNED);
        else if (!storage_is_word(operand->storage))
            *operand = convert_implicitly(importer, *operand, wider);
    }
}

static void check_overflow(Importer *importer, IrOp op, IrOperand a, IrOperand b)
{
    IrBuilder *builder = &importer->builder;
    a = ir_plain(builder, a);
    IrVariable *overflows = ir_new_variable(importer->function, STORAGE_I32);
    ir_emit(builder, op, overflows, a, ir_plain(builder, b))->flags =
        has_detail(importer, CIL_UNSIGNED) ? IR_UNSIGNED : 0;
    check(importer, IR_NOT_EQUAL, ir_variable(overflows), ir_int32(0), HELPER_THROW_OVERFLOW);
}

static IrOperand divide(Importer *importer, bool is_remainder, IrOperand a, IrOperand b)
{
    IrBuilder *builder = &importer->builder;
    Storage storage = a.storage == STORAGE_I32 ? STORAGE_I32 : STORAGE_I64;
    check(importer, IR_EQUAL, b, ir_integer(storage, 0), HELPER_THROW_DIVIDE_BY_ZERO);
    if (ir_is_integer(b, 0))
        return b;
    if (has_detail(importer, CIL_UNSIGNED))
        return ir_binary(builder, is_remainder ? IR_REMAINDER_UNSIGNED : IR_DIVIDE_UNSIGNED, a, b);
    if (b.kind != OPERAND_INTEGER || b.integer == -1) {
        /* Zero only for the least number divided by -1. */
        IrOperand least = ir_integer(storage, storage == STORAGE_I32 ? INT32_MIN : INT64_MIN);
        IrOperand differs = ir_binary(builder, IR_XOR, a, least);
        differs = ir_binary(builder, IR_OR, differs, ir_binary(builder, IR_ADD, b, ir_integer(storage, 1)));
        check(importer, IR_EQUAL, differs, ir_integer(storage, 0), HELPER_THROW_OVERFLOW);
    }
    return ir_binary(builder, is_remainder ? IR_REMAINDER : IR_DIVIDE, a, b);
}

static IrOperand float_arithmetic(Importer *importer, CilOp op, IrOp operation, IrOperand a, IrOperand b)
{
    require(importer,
            operation >= IR_ADD && operation <= IR_REMAINDER && !has_detail(importer, CIL_CHECKED | CIL_UNSIGNED));
    if (op != CIL_REMAINDER)
        return ir_binary(&importer->builder, operation, a, b);
    Helper helper = a.storage == STORAGE_F32 ? HELPER_REMAINDER_F32 : HELPER_REMAINDER_F64;
    return IR_CALL_HELPER(&importer->builder, helper, a.storage, a, b);
}

static IrOperand integer_arithmetic(Importer *importer, CilOp op, IrOp operation, IrOperand a, IrOperand b)
{
    IrBuilder *builder = &importer->builder;
    if (op == CIL_DIVIDE || op == CIL_REMAINDER)
        return divide(importer, op == CIL_REMAINDER, a, b);
    if (has_detail(importer, CIL_CHECKED))
        check_overflow(importer,
                       op == CIL_ADD        ? IR_ADD_OVERFLOWS
                       : op == CIL_SUBTRACT ? IR_SUBTRACT_OVERFLOWS
                                            : IR_MULTIPLY_OVERFLOWS,
                       a, b);
    bool a_is_traced = storage_is_traced(a.storage), b_is_traced = storage_is_traced(b.storage);
    if (op == CIL_ADD && a_is_traced != b_is_traced)
        return ir_index(builder, a_is_traced ? a : b, a_is_traced ? b : a, 1);
    if (op == CIL_SUBTRACT && a_is_traced && !b_is_traced)
        return ir_index(builder, a, b, -1);
    return ir_binary(builder, operation, a, b);
}

void import_arithmetic(Importer *importer)
{
    static const IrOp operations[CIL_OP_COUNT] = {
        [CIL_ADD] = IR_ADD,
        [CIL_SUBTRACT] = IR_SUBTRACT,
        [CIL_MULTIPLY] = IR_MULTIPLY,
        [CIL_DIVIDE] = IR_DIVIDE,
        [CIL_REMAINDER] = IR_REMAINDER,
        [CIL_AND] = IR_AND,
        [CIL_OR] = IR_OR,
        [CIL_XOR] = IR_XOR,
    };
    CilOp op = importer->frame->instruction.op;
    IrOperand b = pop_scalar(importer), a = pop_scalar(importer);
    balance(importer, &a, &b);
    Value result = scalar_value(storage_is_float(a.storage) ? float_arithmetic(importer, op, operations[op], a, b)
                                                            : integer_arithmetic(importer, op, operations[op], a, b));
    /* A byref plus a constant is the same variable. */
    result.is_owned = result.storage != STORAGE_BYREF;
    push(importer, result);
}

void import_shift(Importer *importer)
{
    IrOperand count = convert_implicitly(importer, pop_scalar(importer), STORAGE_I32), value = pop_scalar(importer);
    require(importer, !storage_is_float(value.storage));
    IrOp right = has_detail(importer, CIL_UNSIGNED) ? IR_SHIFT_RIGHT_UNSIGNED : IR_SHIFT_RIGHT;
    IrOp op = importer->frame->instruction.op == CIL_SHIFT_LEFT ? IR_SHIFT_LEFT : right;
    push_operand(importer, ir_binary(&importer->builder, op, value, count));
}

void import_unary(Importer *importer)
{
    IrOperand value = pop_scalar(importer);
    bool is_negation = importer->frame->instruction.op == CIL_NEGATE;
    require(importer, !storage_is_traced(value.storage) && (is_negation || !storage_is_float(value.storage)));
    push_operand(importer, is_negation ? ir_unary(&importer->builder, IR_NEGATE, value.storage, value, 0)
                                       : ir_binary(&importer->builder, IR_XOR, value, ir_integer(value.storage, -1)));
}

/* `this` is taken to be there when it is used, but a delegate or `call` can pass null, and a test must see that. */
static bool is_this(const Importer *importer, IrOperand operand)
{
    const Frame *root = importer->frame;
    while (root->caller)
        root = root->caller;
    return root->signature->has_this && operand.kind == OPERAND_VARIABLE &&
           operand.variable == root->slots[0].value.operand.variable;
}

/* An operand that compares with null as the value would, without making a box for the purpose. */
static IrOperand pop_for_null_test(Importer *importer)
{
    Value value = pop_deferred(importer);
    if (value.is_deferred_box)
        return box_is_present(importer, value);
    require(importer, value.storage != STORAGE_STRUCT);
    bool is_object = value.is_non_null && value.storage == STORAGE_REFERENCE && !is_this(importer, value.operand);
    return is_object ? ir_int32(1) : value.operand;
}

IrCondition pop_comparison(Importer *importer, IrOperand *a, IrOperand *b)
{
    static const IrCondition conditions[][2] = {
        [CIL_EQUAL] = {IR_EQUAL, IR_EQUAL},     [CIL_NOT_EQUAL] = {IR_NOT_EQUAL, IR_NOT_EQUAL},
        [CIL_LESS] = {IR_LESS, IR_BELOW},       [CIL_LESS_OR_EQUAL] = {IR_LESS_OR_EQUAL, IR_BELOW_OR_EQUAL},
        [CIL_GREATER] = {IR_GREATER, IR_ABOVE}, [CIL_GREATER_OR_EQUAL] = {IR_GREATER_OR_EQUAL, IR_ABOVE_OR_EQUAL},
    };
    int8_t detail = importer->frame->instruction.detail;
    Value *top = peek(importer, 0);
    if (top->storage == STORAGE_REFERENCE && !top->is_deferred_box && ir_is_integer(top->operand, 0)) {
        drop(importer, 1);
        *a = pop_for_null_test(importer);
        *b = a->storage == STORAGE_I32 ? ir_int32(0) : ir_null();
    } else {
        *b = pop_scalar(importer);
        *a = pop_scalar(importer);
    }
    balance(importer, a, b);
    return conditions[detail & CIL_DETAIL_MASK][(detail & CIL_UNSIGNED) != 0];
}

void import_compare(Importer *importer)
{
    IrOperand a, b;
    IrCondition condition = pop_comparison(importer, &a, &b);
    push(importer, typed_value(core.boolean, ir_compare(&importer->builder, condition, a, b)));
}

static bool is_unsigned_type(const Type *type)
{
    return type->storage == STORAGE_U8 || type->storage == STORAGE_U16 || type == core.uint32 || type == core.uint64 ||
           type == core.native_uint;
}

/* `limit` if the I32 `value` lies beyond it, and otherwise the value. */
static IrOperand clamp(IrBuilder *builder, IrOperand value, IrCondition is_beyond, int32_t limit)
{
    IrOperand mask =
        ir_unary(builder, IR_NEGATE, STORAGE_I32, ir_compare(builder, is_beyond, value, ir_int32(limit)), 0);
    IrOperand change = ir_binary(builder, IR_AND, ir_binary(builder, IR_XOR, value, ir_int32(limit)), mask);
    return ir_binary(builder, IR_XOR, value, change);
}

/* Saturates, as on CoreCLR. */
IrOperand float_to_integer(Importer *importer, IrOperand value, const Type *target)
{
    IrBuilder *builder = &importer->builder;
    bool is_unsigned = is_unsigned_type(target);
    if (storage_widened(target->storage) == target->storage)
        return ir_unary(builder, IR_FLOAT_TO_INTEGER, target->storage, value, is_unsigned ? IR_UNSIGNED : 0);
    int32_t most = (1 << (target->size * 8 - !is_unsigned)) - 1;
    value = clamp(builder, ir_unary(builder, IR_FLOAT_TO_INTEGER, STORAGE_I32, value, 0), IR_GREATER, most);
    return clamp(builder, value, IR_LESS, is_unsigned ? 0 : ~most);
}

static void check_float_range(Importer *importer, IrOperand value, const Type *target)
{
    value = convert_implicitly(importer, value, STORAGE_F64);
    double end = ldexp(1, (int)target->size * 8 - !is_unsigned_type(target));
    double least = is_unsigned_type(target) ? 0 : -end;
    /* The greatest double that truncates to less than `least`. */
    double too_low = least - 1 == least ? nextafter(least, -INFINITY) : least - 1;
    check(importer, IR_BELOW_OR_EQUAL, value, ir_float(STORAGE_F64, too_low), HELPER_THROW_OVERFLOW);
    check(importer, IR_GREATER_OR_EQUAL, value, ir_float(STORAGE_F64, end), HELPER_THROW_OVERFLOW);
}

/* `wide` has been extended to 64 bits as the source's signedness asks. */
static void check_integer_range(Importer *importer, IrOperand wide, bool source_is_unsigned, const Type *target)
{
    uint64_t most = UINT64_MAX >> (64 - target->size * 8 + !is_unsigned_type(target));
    if (source_is_unsigned || is_unsigned_type(target)) {
        /* Read as unsigned, a negative source is above every limit but the greatest. */
        uint64_t limit = !source_is_unsigned && most > INT64_MAX ? INT64_MAX : most;
        if (limit != UINT64_MAX)
            check(importer, IR_ABOVE, wide, ir_int64((int64_t)limit), HELPER_THROW_OVERFLOW);
    } else if (target->size < sizeof(int64_t)) {
        IrOperand narrowed = ir_extend(&importer->builder, STORAGE_I64, wide, target->storage, 0);
        check(importer, IR_NOT_EQUAL, wide, narrowed, HELPER_THROW_OVERFLOW);
    }
}

static IrOperand integer_to_integer(Importer *importer, IrOperand value, const Type *target)
{
    IrBuilder *builder = &importer->builder;
    bool is_checked = has_detail(importer, CIL_CHECKED);
    bool source_is_unsigned = is_checked ? has_detail(importer, CIL_UNSIGNED) : is_unsigned_type(target);
    if (value.storage == STORAGE_I32 && (is_checked || target->storage == STORAGE_I64))
        value = ir_extend(builder, STORAGE_I64, value, STORAGE_I32, source_is_unsigned ? IR_UNSIGNED : 0);
    if (is_checked)
        check_integer_range(importer, value, source_is_unsigned, target);
    if (target->storage == STORAGE_I64)
        return convert_implicitly(importer, value, STORAGE_I64);
    return ir_extend(builder, STORAGE_I32, value, target->storage, 0);
}

static IrOperand convert_to_float(Importer *importer, IrOperand value, Storage target)
{
    if (storage_is_float(value.storage))
        return convert_implicitly(importer, value, target);
    if (!has_detail(importer, CIL_UNSIGNED))
        return ir_unary(&importer->builder, IR_INTEGER_TO_FLOAT, target, value, 0);
    /* conv.r.un followed by conv.r4 rounds once. */
    CilInstruction next;
    if (peek_instruction(importer, &next) && next.op == CIL_CONVERT && next.detail == CIL_R4)
        target = STORAGE_F32;
    return ir_unary(&importer->builder, IR_INTEGER_TO_FLOAT, target, value, IR_UNSIGNED);
}

void import_convert(Importer *importer)
{
    Type *target = accessed_type(importer);
    Value source = pop(importer);
    require(importer, source.storage != STORAGE_STRUCT);
    IrOperand value = source.operand;
    if (storage_is_float(target->storage)) {
        value = convert_to_float(importer, value, target->storage);
    } else if (storage_is_float(value.storage)) {
        if (has_detail(importer, CIL_CHECKED))
            check_float_range(importer, value, target);
        value = float_to_integer(importer, value, target);
    } else {
        value = integer_to_integer(importer, value, target);
    }
    Value result = scalar_value(value);
    result.storage = storage_is_float(value.storage) ? value.storage : target->storage;
    result.is_owned = source.is_owned || value.integer != source.operand.integer;
    result.is_non_null = source.is_non_null && target->storage == STORAGE_I64;
    push(importer, result);
}

void import_check_finite(Importer *importer)
{
    IrOperand value = peek(importer, 0)->operand;
    require(importer, storage_is_float(peek(importer, 0)->storage));
    IrOperand size = ir_unary(&importer->builder, IR_ABSOLUTE, value.storage, value, 0);
    check(importer, IR_ABOVE_OR_EQUAL, size, ir_float(value.storage, INFINITY), HELPER_THROW_OVERFLOW);
}
