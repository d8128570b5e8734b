/* Intrinsics of System.String, and the routines behind comparing and copying spans. */
#include "ir/import/intrinsics/intrinsics.h"

static bool expand_allocate_string(Importer *importer, Method *method)
{
    IrOperand length = pop_word(importer);
    drop(importer, signature_of(importer, method)->parameters.count - 1);
    push(importer, object_value(core.string, new_vector(importer, core.string, length)));
    return true;
}

/* NULL unless the value is a literal. */
static const String *literal_of(Value value)
{
    return value.operand.kind == OPERAND_SYMBOL && value.type == core.string ? value.operand.symbol : NULL;
}

static const String *short_literal(Value value)
{
    enum { LONGEST = 18 };
    const String *string = literal_of(value);
    return string && string->length <= LONGEST ? string : NULL;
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

static bool expand_literal_length(Importer *importer, Method *method)
{
    (void)method;
    const String *literal = literal_of(*peek(importer, 0));
    if (!literal)
        return false;
    drop(importer, 1);
    push_operand(importer, ir_int32(literal->length));
    return true;
}

static void push_characters(Importer *importer, IrOperand string, IrOperand index)
{
    IrOperand first = ir_displace(&importer->builder, string, offsetof(String, characters));
    push_address(importer, ir_index(&importer->builder, first, index, sizeof(uint16_t)));
}

/* StartsWith and EndsWith of a literal, by ordinals. */
static bool expand_affix_test(Importer *importer, Method *method)
{
    enum { ORDINAL = 4 };
    if (!is_optimizing(importer) || !parameter_type(importer, method, 1) || parameter_type(importer, method, 2) ||
        !literal_of(*peek(importer, 1)) || !ir_is_integer(peek(importer, 0)->operand, ORDINAL))
        return false;
    IrBuilder *builder = &importer->builder;
    drop(importer, 1);
    int64_t length = literal_of(*peek(importer, 0))->length;
    IrOperand affix = pop_scalar(importer), string = checked_object(importer, pop(importer));
    IrOperand rest = ir_binary(builder, IR_SUBTRACT, load_length(importer, string), ir_int64(length));
    IrVariable *result = ir_new_variable(importer->function, STORAGE_I32);
    IrBlock *done = ir_new_block(builder);
    ir_move(builder, result, ir_int32(false));
    leave_if(importer, IR_LESS, rest, ir_int64(0), done);
    push_characters(importer, string, *method->name == 'E' ? rest : ir_int64(0));
    push_characters(importer, affix, ir_int64(0));
    push_operand(importer, ir_int64(length * (int64_t)sizeof(uint16_t)));
    Type *bytes = type_byref_to(core.uint8);
    call_method(importer, find_overload(importer, CORE_CACHED(core_type("System.SpanHelpers")), "SequenceEqual",
                                        (TypeList){(Type *[]){bytes, bytes, core.native_uint}, 3}));
    ir_move(builder, result, pop_scalar(importer));
    join(importer, done);
    push(importer, typed_value(core.boolean, ir_variable(result)));
    return true;
}

const Intrinsic string_intrinsics[] = {
    {"FastAllocateString", expand_allocate_string},
    {"op_Equality", expand_equals},
    {"Equals", expand_equals},
    {"get_Length", expand_literal_length},
    {"get_Chars", expand_string_indexer},
    {"StartsWith", expand_affix_test},
    {"EndsWith", expand_affix_test},
    {0},
};

/* An ordinary call, marked for the back end, which may learn the length. */
static bool expand_routine(Importer *importer, Method *method)
{
    if (!is_optimizing(importer) || method->arguments.count || importer->frame->method == method ||
        importer->frame->prefixes.is_tail || parameter_type(importer, method, 2) != core.native_uint)
        return false;
    take_arguments(importer, method);
    ir_host.prepare_entry(method);
    make_call(importer, signature_of(importer, method),
              (CallTarget){ir_symbol(&method->entry), method, .through_cell = true});
    importer->builder.block->last->call->routine = *method->name == 'M' ? ROUTINE_MOVE : ROUTINE_COMPARE;
    return true;
}

const Intrinsic span_helpers_intrinsics[] = {{"SequenceEqual", expand_routine}, {"Memmove", expand_routine}, {0}};
