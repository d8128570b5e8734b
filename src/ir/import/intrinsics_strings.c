/* Intrinsics of System.String. */
#include "ir/import/intrinsics.h"

static bool expand_allocate_string(Importer *importer, Method *method)
{
    IrOperand length = pop_word(importer);
    drop(importer, signature_of(importer, method)->parameters.count - 1);
    push(importer, object_value(core.string, new_vector(importer, core.string, length)));
    return true;
}

static const String *short_literal(Value value)
{
    enum { LONGEST = 18 };
    const String *string = value.operand.symbol;
    return value.operand.kind == OPERAND_SYMBOL && value.type == core.string && string->length <= LONGEST ? string
                                                                                                          : NULL;
}

/* Compares whole words. The first holds the length, so the rest are read only if they exist, and zeros fill the last.
 */
static IrOperand equals_literal(Importer *importer, Value value, const String *literal)
{
    IrBuilder *builder = &importer->builder;
    IrVariable *result = ir_new_variable(importer->function, STORAGE_I32);
    IrBlock *done = ir_new_block(builder);
    ir_move(builder, result, ir_int32(false));
    if (!value.is_non_null)
        leave_if(importer, IR_EQUAL, value.operand, ir_null(), done);
    size_t end = offsetof(String, characters) + (size_t)literal->length * sizeof(uint16_t);
    for (size_t offset = offsetof(String, length); offset < end; offset += sizeof(int64_t)) {
        IrOperand word =
            ir_load(builder, STORAGE_I64, ir_displace(builder, value.operand, (int64_t)offset), ALIAS_DATA);
        leave_if(importer, IR_NOT_EQUAL, word, ir_int64(*(const int64_t *)((const uint8_t *)literal + offset)), done);
    }
    ir_move(builder, result, ir_int32(true));
    join(importer, done);
    return ir_variable(result);
}

/* op_Equality, and the static Equals that op_Inequality calls. */
static bool expand_equals(Importer *importer, Method *method)
{
    if (!is_optimizing(importer) || !method_is_static(method) || parameter_type(importer, method, 2))
        return false;
    Value right = *peek(importer, 0), left = *peek(importer, 1);
    if (left.is_deferred_box || right.is_deferred_box || (!short_literal(left) && !short_literal(right)))
        return false;
    drop(importer, 2);
    IrOperand equal = short_literal(right) ? equals_literal(importer, left, short_literal(right))
                                           : equals_literal(importer, right, short_literal(left));
    push(importer, typed_value(core.boolean, equal));
    return true;
}

const Intrinsic string_intrinsics[] = {
    {"FastAllocateString", expand_allocate_string},
    {"op_Equality", expand_equals},
    {"Equals", expand_equals},
    {0},
};
