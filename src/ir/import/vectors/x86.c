/* System.Runtime.Intrinsics.X86. A method is a row of ir/simd.c, unless it has a recipe here. */
#include "base/cpu.h"
#include "ir/import/vectors/simd_call.h"

#include <string.h>

static Lanes emit_row(SimdCall *call, uint16_t row, Lanes result, uint8_t immediate)
{
    const Lanes *arguments = call->arguments;
    uint8_t form = simd_rows[row].form;
    IrSimd simd = {.row = row, .op = simd_rows[row].op, .lane = arguments[0].lane, .immediate = immediate};
    Lanes first = arguments[0], second = no_lanes;
    if (form & FORM_ACCUMULATES) {
        simd_copy(call, result, first);
        first = arguments[1];
        second = arguments[2];
    } else if (form & FORM_BINARY) {
        /* An instruction on the first lane takes the others from its only source, if it is given no more. */
        second = arguments[call->count > 1];
    } else if (simd.op == SIMD_WIDEN) {
        first.size = (uint8_t)(lane_count(call->result) * lane_size(first.lane));
    }
    simd_emit(call, simd, result, first, second);
    return result;
}

static Lanes new_result(SimdCall *call)
{
    if (call->result.size)
        return simd_new(call, call->result.lane, call->result.size);
    return simd_new_scalar(call, storage_widened(lane_storage(call->result.lane)));
}

/* A byte that is not constant chooses among copies of the instruction. That is done once, in the method's own body. */
static Lanes emit_for_each_byte(SimdCall *call, uint16_t row, IrOperand byte, uint32_t count)
{
    Importer *importer = call->importer;
    if (importer->frame->method != call->method || importer->frame->caller)
        return simd_decline(call);
    Lanes result = new_result(call);
    IrBlock **cases = ARENA_ARRAY(importer->arena, IrBlock *, count + 1), *done = ir_new_block(call->builder);
    for (uint32_t index = 0; index <= count; index++)
        cases[index] = ir_new_block(call->builder);
    ir_switch(call->builder, byte, cases, count + 1);
    for (uint32_t index = 0; index < count; index++) {
        ir_enter_block(call->builder, cases[index]);
        emit_row(call, row, result, (uint8_t)index);
        ir_jump(call->builder, done);
    }
    ir_enter_block(call->builder, cases[count]);
    Error *out_of_range = near_allocate(sizeof(Error));
    *out_of_range = (Error){.kind = ERROR_ARGUMENT_OUT_OF_RANGE};
    IR_CALL_HELPER(call->builder, HELPER_THROW_ERROR, STORAGE_VOID, ir_symbol(out_of_range));
    ir_enter_block(call->builder, done);
    return result;
}

static Lanes expand_row_named(SimdCall *call, const char *name)
{
    enum { COMPARISON_MODES = 32 };
    uint16_t row = call->count ? simd_row_for_method(name, call->arguments[0].lane) : 0;
    if (!row)
        fatal("vitro does not implement %s.%s", call->method->owner->name, call->method->name);
    if (!(simd_rows[row].form & FORM_IMMEDIATE))
        return emit_row(call, row, new_result(call), 0);
    IrOperand byte = call->arguments[call->count - 1].operand;
    uint32_t count = strncmp(name, "Compare", strlen("Compare")) ? UINT8_MAX + 1 : COMPARISON_MODES;
    if (byte.kind != OPERAND_INTEGER || byte.integer >= count)
        return emit_for_each_byte(call, row, byte, count);
    return emit_row(call, row, new_result(call), (uint8_t)byte.integer);
}

static Lanes expand_row(SimdCall *call)
{
    return expand_row_named(call, call->name);
}

/* The modes of vcmpps that have methods of their own, and for some the portable comparison that is the same. */
static const struct {
    const char *name;
    uint8_t mode;
    bool is_portable;
    IrCondition condition;
} comparisons[] = {
    {"Equal", 0, true, IR_EQUAL},
    {"LessThan", 1, true, IR_LESS},
    {"LessThanOrEqual", 2, true, IR_LESS_OR_EQUAL},
    {"GreaterThanOrEqual", 13, true, IR_GREATER_OR_EQUAL},
    {"GreaterThan", 14, true, IR_GREATER},
    {"NotEqual", 4, false, IR_NOT_EQUAL},
    {"Unordered", 3, false, 0},
    {"NotLessThan", 5, false, 0},
    {"NotLessThanOrEqual", 6, false, 0},
    {"Ordered", 7, false, 0},
    {"NotGreaterThanOrEqual", 9, false, 0},
    {"NotGreaterThan", 10, false, 0},
};

static bool skip_prefix(const char **text, const char *prefix)
{
    bool is_there = !strncmp(*text, prefix, strlen(prefix));
    *text += is_there ? strlen(prefix) : 0;
    return is_there;
}

/* name := "Compare" ["Scalar" ["Ordered" | "Unordered"]] comparison. The third part goes with a Boolean result. */
static Lanes expand_comparison(SimdCall *call)
{
    const char *name = call->name + strlen("Compare");
    bool is_scalar = skip_prefix(&name, "Scalar");
    if (!call->result.size && !skip_prefix(&name, "Ordered"))
        skip_prefix(&name, "Unordered");
    size_t index = 0;
    while (strcmp(comparisons[index].name, name) != 0)
        index++;
    Lanes left = call->arguments[0], right = call->arguments[1];
    if (!call->result.size) {
        IrOperand first = simd_get(call, left, ir_int32(0));
        return scalar_lanes(
            ir_compare(call->builder, comparisons[index].condition, first, simd_get(call, right, ir_int32(0))));
    }
    if (!is_scalar && comparisons[index].is_portable)
        return simd_compare(call, comparisons[index].condition, left, right);
    return simd_machine(call, is_scalar ? "CompareScalar" : "Compare", left, right, comparisons[index].mode);
}

/* Unlike the portable shifts, these take a count of any size, which may also be the low 8 bytes of a vector. */
static Lanes expand_shift(SimdCall *call)
{
    Lanes vector = call->arguments[0], count = call->arguments[1];
    if (count.operand.kind == OPERAND_INTEGER && count.operand.integer < lane_size(vector.lane) * 8LL)
        return expand_row(call);
    if (!count.size)
        count = simd_broadcast(call, (Lanes){.lane = LANE_I64, .size = SIMD_HALF},
                               convert_implicitly(call->importer, count.operand, STORAGE_I64));
    return simd_machine(call, call->name, vector, count, 0);
}

static Lanes is_negative(SimdCall *call, Lanes vector)
{
    vector.lane = lane_signed(vector.lane);
    return simd_compare(call, IR_LESS, vector, simd_constant(call, vector, 0));
}

static Lanes expand_blend(SimdCall *call)
{
    Lanes mask = call->arguments[2];
    mask = is_negative(call, lane_is_float(mask.lane) ? mask : with_lane(mask, LANE_I8));
    return simd_select(call, mask, call->arguments[1], call->arguments[0]);
}

/* Of floats, only the signs count. */
static IrOperand is_clear(SimdCall *call, SimdOp op)
{
    Lanes bits = simd_apply(call, op, call->arguments[0], call->arguments[1]);
    if (lane_is_float(bits.lane))
        return ir_compare(call->builder, IR_EQUAL, simd_sign_bits(call, bits), ir_int32(0));
    return simd_test_mask(call, simd_compare(call, IR_EQUAL, bits, simd_constant(call, bits, 0)), true);
}

static Lanes expand_test(SimdCall *call)
{
    return scalar_lanes(is_clear(call, call->detail));
}

static Lanes expand_test_mixed(SimdCall *call)
{
    IrOperand first = is_clear(call, SIMD_AND);
    IrOperand either = ir_binary(call->builder, IR_OR, first, is_clear(call, SIMD_AND_NOT));
    return scalar_lanes(ir_binary(call->builder, IR_XOR, either, ir_int32(1)));
}

/* The instructions take an index modulo the number of places. */
static IrOperand wrapped_index(SimdCall *call, uint32_t count)
{
    return ir_binary(call->builder, IR_AND, call->arguments[call->count - 1].operand, ir_int32(count - 1));
}

static Lanes expand_extract(SimdCall *call)
{
    return scalar_lanes(simd_get(call, call->arguments[0], wrapped_index(call, lane_count(call->arguments[0]))));
}

static Lanes with_element(SimdCall *call, IrOperand index, IrOperand value)
{
    Lanes vector = simd_duplicate(call, call->arguments[0]);
    simd_set(call, vector, index, value);
    return vector;
}

static Lanes expand_insert(SimdCall *call)
{
    return with_element(call, wrapped_index(call, lane_count(call->arguments[0])), call->arguments[1].operand);
}

static Lanes chosen_half(SimdCall *call, Lanes vector)
{
    IrOperand index = convert_implicitly(call->importer, wrapped_index(call, 2), STORAGE_I64);
    return (Lanes){ir_index(call->builder, vector.operand, index, SIMD_HALF), vector.lane, SIMD_HALF};
}

static Lanes expand_extract_half(SimdCall *call)
{
    return simd_duplicate(call, chosen_half(call, call->arguments[0]));
}

static Lanes expand_insert_half(SimdCall *call)
{
    Lanes vector = simd_duplicate(call, call->arguments[0]);
    simd_copy(call, chosen_half(call, vector), call->arguments[1]);
    return vector;
}

/* An argument that is a scalar, or the first element of one that is a vector or pointer. */
static IrOperand first_element(SimdCall *call, uint32_t index)
{
    Lanes argument = call->arguments[index];
    if (call->shape[index] == 's')
        return argument.operand;
    return simd_get(call, argument.size ? argument : simd_referent(call, argument, 0), ir_int32(0));
}

static Lanes expand_replace_first(SimdCall *call)
{
    IrOperand value = first_element(call, 1);
    Storage storage = lane_storage(call->result.lane);
    if (value.storage != storage)
        value = ir_unary(call->builder, storage_is_float(value.storage) ? IR_FLOAT_TO_FLOAT : IR_INTEGER_TO_FLOAT,
                         storage, value, 0);
    return with_element(call, ir_int32(0), value);
}

static Lanes expand_only_first(SimdCall *call)
{
    call->arguments[0] = scalar_lanes(first_element(call, 0));
    return expand_vector_of_scalar(call);
}

static Lanes expand_broadcast(SimdCall *call)
{
    return simd_broadcast(call, call->result, first_element(call, 0));
}

static Lanes expand_broadcast_half(SimdCall *call)
{
    Lanes half = simd_duplicate(call, simd_referent(call, call->arguments[0], SIMD_HALF));
    return simd_join(call, half, half);
}

static Lanes expand_to_integer(SimdCall *call)
{
    if (!lane_is_float(call->arguments[0].lane))
        return expand_first_element(call);
    return expand_row_named(call, strstr(call->name, "Truncation") ? "ConvertToIntWithTruncation" : "ConvertToInt");
}

static Lanes expand_widening_load(SimdCall *call)
{
    Lanes *source = &call->arguments[0];
    *source = simd_duplicate(call, simd_referent(call, *source, lane_count(call->result) * lane_size(source->lane)));
    return expand_row(call);
}

/* The detail is the offset of the 8 bytes in the vector. */
static Lanes expand_load_part(SimdCall *call)
{
    Lanes vector = simd_duplicate(call, call->arguments[0]);
    simd_copy(call, simd_part(call, vector, (uint32_t)call->detail, sizeof(double)),
              simd_referent(call, call->arguments[1], sizeof(double)));
    return vector;
}

static Lanes store(SimdCall *call, Lanes source)
{
    simd_copy(call, simd_referent(call, call->arguments[0], source.size), source);
    return no_lanes;
}

static Lanes expand_store(SimdCall *call)
{
    return store(call, call->arguments[1]);
}

static Lanes expand_store_part(SimdCall *call)
{
    return store(call, simd_part(call, call->arguments[1], (uint32_t)call->detail, sizeof(double)));
}

static Lanes expand_store_first(SimdCall *call)
{
    simd_set(call, simd_referent(call, call->arguments[0], 0), ir_int32(0), first_element(call, 1));
    return no_lanes;
}

/* Masked accesses and gathers go lane by lane. This starts the code for one, which ends at the block that it gives. */
static IrBlock *if_lane_is_set(SimdCall *call, IrOperand signs, uint32_t index)
{
    IrBlock *skipped = ir_new_block(call->builder);
    IrOperand bit = ir_binary(call->builder, IR_AND, signs, ir_int32(1LL << index));
    leave_if(call->importer, IR_EQUAL, bit, ir_int32(0), skipped);
    return skipped;
}

static void copy_masked(SimdCall *call, Lanes destination, Lanes source, Lanes mask)
{
    IrOperand signs = simd_sign_bits(call, mask);
    for (uint32_t index = 0; index < lane_count(mask); index++) {
        IrBlock *next = if_lane_is_set(call, signs, index);
        IrOperand value = simd_get(call, source.size ? source : simd_referent(call, source, 0), ir_int32(index));
        simd_set(call, destination.size ? destination : simd_referent(call, destination, 0), ir_int32(index), value);
        join(call->importer, next);
    }
}

static Lanes expand_masked_load(SimdCall *call)
{
    Lanes vector = simd_constant(call, call->result, 0);
    copy_masked(call, vector, call->arguments[0], call->arguments[1]);
    return vector;
}

/* The detail is the argument that is the pointer: the first or the last. The mask is in the middle. */
static Lanes expand_masked_store(SimdCall *call)
{
    copy_masked(call, call->arguments[call->detail], call->arguments[2 - call->detail], call->arguments[1]);
    return no_lanes;
}

/* (address, indices, scale) or (source, address, indices, mask, scale). The CIL makes the scale a valid constant. */
static Lanes expand_gather(SimdCall *call)
{
    bool is_masked = call->shape[0] == 'v';
    Lanes address = call->arguments[is_masked], indices = call->arguments[is_masked + 1];
    IrOperand scale = call->arguments[call->count - 1].operand;
    if (scale.kind != OPERAND_INTEGER || scale.integer > 8 || __builtin_popcountll(scale.integer) != 1)
        return simd_decline(call);
    Lanes vector = simd_constant(call, call->result, 0);
    IrOperand signs = is_masked ? simd_sign_bits(call, call->arguments[3]) : ir_none;
    for (uint32_t index = 0; index < lane_count(indices) && index < lane_count(vector); index++) {
        if (is_masked)
            simd_set(call, vector, ir_int32(index), simd_get(call, call->arguments[0], ir_int32(index)));
        IrBlock *next = is_masked ? if_lane_is_set(call, signs, index) : NULL;
        IrOperand offset = convert_implicitly(call->importer, simd_get(call, indices, ir_int32(index)), STORAGE_I64);
        Lanes element = {ir_index(call->builder, address.operand, offset, scale.integer), address.lane, 0};
        simd_set(call, vector, ir_int32(index), simd_get(call, simd_referent(call, element, 0), ir_int32(0)));
        if (next)
            join(call->importer, next);
    }
    return vector;
}

/* clang-format off */
static const SimdRecipe recipes[] = {
    {"LoadVector", "p", expand_vector_load, 0},           {"LoadAligned*", "p", expand_vector_load, 0},
    {"LoadDquVector", "p", expand_vector_load, 0},        {"LoadScalarVector", "p", expand_only_first, 0},
    {"LoadLow", "vp", expand_load_part, 0},               {"LoadHigh", "vp", expand_load_part, 8},
    {"LoadAndDuplicate*", "p", expand_broadcast, 0},      {"BroadcastScalar*", "*", expand_broadcast, 0},
    {"BroadcastVector*", "p", expand_broadcast_half, 0},  {"ConvertToVector*", "p", expand_widening_load, 0},
    {"Store", "pv", expand_store, 0},                     {"StoreAligned*", "pv", expand_store, 0},
    {"StoreLow", "pv", expand_store_part, 0},             {"StoreHigh", "pv", expand_store_part, 8},
    {"StoreScalar", "pv", expand_store_first, 0},         {"StoreNonTemporal", "ps", expand_store_first, 0},
    {"MaskStore", "pvv", expand_masked_store, 0},         {"MaskMove", "vvp", expand_masked_store, 2},
    {"MaskLoad", "pv", expand_masked_load, 0},            {"Gather*", "*", expand_gather, 0},
    {"Extract", "vs", expand_extract, 0},                 {"Insert", "vss", expand_insert, 0},
    {"ExtractVector", "vs", expand_extract_half, 0},      {"InsertVector", "vvs", expand_insert_half, 0},
    {"MoveScalar", "v", expand_only_first, 0},            {"MoveScalar", "vv", expand_replace_first, 0},
    {"ConvertScalar*", "s", expand_vector_of_scalar, 0},  {"ConvertScalar*", "v*", expand_replace_first, 0},
    {"ConvertToInt*", "v", expand_to_integer, 0},         {"ConvertToUInt*", "v", expand_to_integer, 0},
    {"ShiftLeftLogical", "v*", expand_shift, 0},          {"ShiftRightLogical", "v*", expand_shift, 0},
    {"ShiftRightArithmetic", "v*", expand_shift, 0},      {"Compare*", "vv", expand_comparison, 0},
    {"TestZ", "vv", expand_test, SIMD_AND},               {"TestC", "vv", expand_test, SIMD_AND_NOT},
    {"TestNotZAndNotC", "vv", expand_test_mixed, 0},      {"BlendVariable", "vvv", expand_blend, 0},
    {"*", "v*", expand_row, 0},
    {0},
};
/* clang-format on */

enum { LONGEST_NAME = 64 };

/* One recipe or row serves both widths. */
static void remove_widths(const char *name, char plain[LONGEST_NAME])
{
    size_t length = 0;
    while (*name && length < LONGEST_NAME - 1)
        if (!skip_prefix(&name, "128") && !skip_prefix(&name, "256"))
            plain[length++] = *name++;
    plain[length] = '\0';
}

static bool expand_instruction(Importer *importer, Method *method)
{
    char name[LONGEST_NAME];
    remove_widths(method->name, name);
    SimdCall call;
    if (!simd_begin(&call, importer, method, name))
        return false;
    const SimdRecipe *recipe = call.room ? NULL : simd_find_recipe(&call, x86_scalar_recipes);
    if (!recipe)
        recipe = simd_find_recipe(&call, recipes);
    return recipe && simd_finish(&call, simd_follow(&call, recipe));
}

static bool expand_unsupported(Importer *importer, Method *method)
{
    const Signature *signature = signature_of(importer, method);
    drop(importer, signature->parameters.count + signature->has_this);
    emit_failure(importer, &(Error){.kind = ERROR_PLATFORM_NOT_SUPPORTED});
    push_unreached(importer, signature->result);
    return true;
}

static bool expand_to_true(Importer *importer, Method *method)
{
    (void)method;
    return push_boolean(importer, true);
}

static bool is_supported(const Type *type)
{
    static const char *const names[] = {"X86Base", "Sse",  "Sse2", "Sse3", "Ssse3", "Sse41", "Sse42",
                                        "Avx",     "Avx2", "Fma",  "Bmi1", "Bmi2",  "Lzcnt", "Popcnt"};
    if (!strcmp(type->name, "X64"))
        return is_supported(type_enclosing(type));
    for (size_t index = 0; index < COUNT_OF(names); index++)
        if (!strcmp(type->name, names[index]))
            return cpu_has_vectors();
    return (!strcmp(type->name, "Aes") || !strcmp(type->name, "Pclmulqdq")) && cpu_has_aes();
}

Expander *x86_expander_for(const Method *method)
{
    const Type *outer = method->owner;
    while (!*outer->namespace && outer->token && type_enclosing(outer))
        outer = type_enclosing(outer);
    if (strcmp(outer->namespace, "System.Runtime.Intrinsics.X86") != 0)
        return NULL;
    bool is_query = !strcmp(method->name, "get_IsSupported");
    if (!is_supported(method->owner))
        return is_query ? expand_to_false : expand_unsupported;
    return is_query ? expand_to_true : method->rva ? expand_instruction : NULL;
}
