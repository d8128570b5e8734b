/* The operations without effects. No flag lets LLVM assume that an integer does not wrap, or reorder float sums. */
#include "codegen/llvm/translator.h"

#include "base/check.h"

#include <math.h>

static const struct {
    LLVMOpcode on_integers, on_floats;
} binary_opcodes[IR_OP_COUNT] = {
    [IR_ADD] = {LLVMAdd, LLVMFAdd},
    [IR_SUBTRACT] = {LLVMSub, LLVMFSub},
    [IR_MULTIPLY] = {LLVMMul, LLVMFMul},
    [IR_DIVIDE] = {LLVMSDiv, LLVMFDiv},
    [IR_REMAINDER] = {LLVMSRem, LLVMFRem},
    [IR_DIVIDE_UNSIGNED] = {.on_integers = LLVMUDiv},
    [IR_REMAINDER_UNSIGNED] = {.on_integers = LLVMURem},
    [IR_AND] = {.on_integers = LLVMAnd},
    [IR_OR] = {.on_integers = LLVMOr},
    [IR_XOR] = {.on_integers = LLVMXor},
    [IR_SHIFT_LEFT] = {.on_integers = LLVMShl},
    [IR_SHIFT_RIGHT] = {.on_integers = LLVMAShr},
    [IR_SHIFT_RIGHT_UNSIGNED] = {.on_integers = LLVMLShr},
};

static const struct {
    const char *name, *unsigned_name;
} intrinsics[IR_OP_COUNT] = {
    [IR_POPULATION_COUNT] = {.name = "llvm.ctpop"},
    [IR_LEADING_ZEROS] = {.name = "llvm.ctlz"},
    [IR_TRAILING_ZEROS] = {.name = "llvm.cttz"},
    [IR_BYTE_SWAP] = {.name = "llvm.bswap"},
    [IR_ADD_OVERFLOWS] = {"llvm.sadd.with.overflow", "llvm.uadd.with.overflow"},
    [IR_SUBTRACT_OVERFLOWS] = {"llvm.ssub.with.overflow", "llvm.usub.with.overflow"},
    [IR_MULTIPLY_OVERFLOWS] = {"llvm.smul.with.overflow", "llvm.umul.with.overflow"},
    [IR_SQUARE_ROOT] = {.name = "llvm.sqrt"},
    [IR_ABSOLUTE] = {.name = "llvm.fabs"},
    [IR_FLOOR] = {.name = "llvm.floor"},
    [IR_CEILING] = {.name = "llvm.ceil"},
    [IR_TRUNCATE] = {.name = "llvm.trunc"},
    [IR_ROUND] = {.name = "llvm.roundeven"},
};

static const struct {
    LLVMIntPredicate on_integers;
    LLVMRealPredicate on_floats;
} predicates[] = {
    [IR_EQUAL] = {LLVMIntEQ, LLVMRealOEQ},    [IR_NOT_EQUAL] = {LLVMIntNE, LLVMRealUNE},
    [IR_LESS] = {LLVMIntSLT, LLVMRealOLT},    [IR_GREATER_OR_EQUAL] = {LLVMIntSGE, LLVMRealOGE},
    [IR_GREATER] = {LLVMIntSGT, LLVMRealOGT}, [IR_LESS_OR_EQUAL] = {LLVMIntSLE, LLVMRealOLE},
    [IR_BELOW] = {LLVMIntULT, LLVMRealULT},   [IR_ABOVE_OR_EQUAL] = {LLVMIntUGE, LLVMRealUGE},
    [IR_ABOVE] = {LLVMIntUGT, LLVMRealUGT},   [IR_BELOW_OR_EQUAL] = {LLVMIntULE, LLVMRealULE},
};

static Storage as_number(Storage storage)
{
    return storage_is_word(storage) ? STORAGE_I64 : storage;
}

static LLVMValueRef number(Translator *translator, IrOperand operand)
{
    return translate_operand(translator, operand, as_number(operand.storage));
}

static LLVMValueRef resize(Translator *translator, LLVMValueRef value, Storage storage, bool is_signed)
{
    return llvm.BuildIntCast2(translator->builder, value, translator->types[as_number(storage)], is_signed, "");
}

static LLVMValueRef cast(Translator *translator, LLVMOpcode opcode, const IrInstruction *instruction)
{
    return llvm.BuildCast(translator->builder, opcode, number(translator, instruction->a),
                          translator->types[as_number(instruction->result->storage)], "");
}

static const char *intrinsic_name(const IrInstruction *instruction)
{
    const char *unsigned_name = intrinsics[instruction->op].unsigned_name;
    return instruction->flags & IR_UNSIGNED && unsigned_name ? unsigned_name : intrinsics[instruction->op].name;
}

LLVMValueRef translate_condition(Translator *translator, const IrInstruction *instruction)
{
    Storage storage = storage_is_traced(instruction->b.storage) ? instruction->b.storage : instruction->a.storage;
    LLVMValueRef a = translate_operand(translator, instruction->a, storage);
    LLVMValueRef b = translate_operand(translator, instruction->b, storage);
    if (storage_is_float(storage))
        return llvm.BuildFCmp(translator->builder, predicates[instruction->condition].on_floats, a, b, "");
    return llvm.BuildICmp(translator->builder, predicates[instruction->condition].on_integers, a, b, "");
}

static LLVMValueRef binary(Translator *translator, const IrInstruction *instruction)
{
    LLVMOpcode opcode = storage_is_float(instruction->a.storage) ? binary_opcodes[instruction->op].on_floats
                                                                 : binary_opcodes[instruction->op].on_integers;
    LLVMValueRef a = number(translator, instruction->a);
    return llvm.BuildBinOp(translator->builder, opcode, a, number(translator, instruction->b), "");
}

static LLVMValueRef shift(Translator *translator, const IrInstruction *instruction)
{
    Storage width = instruction->result->storage;
    LLVMValueRef mask = translate_constant(translator, STORAGE_I32, storage_size(width) * 8 - 1);
    LLVMValueRef count = llvm.BuildBinOp(translator->builder, LLVMAnd, number(translator, instruction->b), mask, "");
    count = resize(translator, count, width, false);
    return llvm.BuildBinOp(translator->builder, binary_opcodes[instruction->op].on_integers,
                           number(translator, instruction->a), count, "");
}

static LLVMValueRef multiply_high(Translator *translator, const IrInstruction *instruction)
{
    LLVMBuilderRef builder = translator->builder;
    LLVMTypeRef wide = llvm.IntTypeInContext(translator->context, 128);
    LLVMValueRef a = llvm.BuildCast(builder, LLVMZExt, number(translator, instruction->a), wide, "");
    LLVMValueRef b = llvm.BuildCast(builder, LLVMZExt, number(translator, instruction->b), wide, "");
    LLVMValueRef product = llvm.BuildBinOp(builder, LLVMMul, a, b, "");
    LLVMValueRef high = llvm.BuildBinOp(builder, LLVMLShr, product, llvm.ConstInt(wide, 64, false), "");
    return resize(translator, high, STORAGE_I64, false);
}

static LLVMValueRef negate(Translator *translator, const IrInstruction *instruction)
{
    LLVMValueRef value = number(translator, instruction->a);
    if (storage_is_float(instruction->a.storage))
        return llvm.BuildFNeg(translator->builder, value, "");
    return llvm.BuildNeg(translator->builder, value, "");
}

static LLVMValueRef unary_intrinsic(Translator *translator, const IrInstruction *instruction)
{
    LLVMValueRef zero_is_poison = llvm.ConstNull(llvm.IntTypeInContext(translator->context, 1));
    LLVMValueRef arguments[] = {number(translator, instruction->a), zero_is_poison};
    LLVMTypeRef type = llvm.TypeOf(arguments[0]);
    bool counts_zeros = instruction->op == IR_LEADING_ZEROS || instruction->op == IR_TRAILING_ZEROS;
    return translate_intrinsic(translator, intrinsic_name(instruction), &type, 1, arguments, counts_zeros ? 2 : 1);
}

static LLVMValueRef overflows(Translator *translator, const IrInstruction *instruction)
{
    LLVMValueRef a = number(translator, instruction->a);
    LLVMValueRef arguments[] = {a, number(translator, instruction->b)};
    LLVMTypeRef type = llvm.TypeOf(a);
    LLVMValueRef pair = translate_intrinsic(translator, intrinsic_name(instruction), &type, 1, arguments, 2);
    return resize(translator, llvm.BuildExtractValue(translator->builder, pair, 1, ""), STORAGE_I32, false);
}

static LLVMValueRef extend(Translator *translator, const IrInstruction *instruction)
{
    Storage from = instruction->storage;
    bool is_signed =
        from == STORAGE_I32 ? !(instruction->flags & IR_UNSIGNED) : from == STORAGE_I8 || from == STORAGE_I16;
    LLVMValueRef low = resize(translator, number(translator, instruction->a), from, false);
    return resize(translator, low, instruction->result->storage, is_signed);
}

/* Spelled out, since LLVM takes its own saturating conversion of a vector apart lane by lane. */
LLVMValueRef translate_saturation(Translator *translator, LLVMValueRef real, LLVMTypeRef integer, uint32_t size,
                                  bool is_unsigned)
{
    LLVMBuilderRef builder = translator->builder;
    LLVMValueRef most = llvm.BuildNot(builder, llvm.ConstNull(integer), "");
    if (!is_unsigned) /* By one, which the API cannot write as a vector. */
        most = llvm.BuildBinOp(builder, LLVMLShr, most, llvm.BuildNeg(builder, most, ""), "");
    double limit = ldexp(1, (int)size * 8 - !is_unsigned);
    LLVMValueRef least = llvm.ConstReal(llvm.TypeOf(real), is_unsigned ? 0 : -limit);
    LLVMValueRef raised =
        llvm.BuildSelect(builder, llvm.BuildFCmp(builder, LLVMRealOGT, real, least, ""), real, least, "");
    LLVMValueRef result = llvm.BuildCast(builder, is_unsigned ? LLVMFPToUI : LLVMFPToSI, raised, integer, "");
    LLVMValueRef is_large = llvm.BuildFCmp(builder, LLVMRealOGE, real, llvm.ConstReal(llvm.TypeOf(real), limit), "");
    result = llvm.BuildSelect(builder, is_large, most, result, "");
    if (is_unsigned)
        return result;
    return llvm.BuildSelect(builder, llvm.BuildFCmp(builder, LLVMRealORD, real, real, ""), result,
                            llvm.ConstNull(integer), "");
}

static LLVMValueRef float_to_integer(Translator *translator, const IrInstruction *instruction)
{
    Storage storage = as_number(instruction->result->storage);
    return translate_saturation(translator, number(translator, instruction->a), translator->types[storage],
                                storage_size(storage), instruction->flags & IR_UNSIGNED);
}

static LLVMValueRef index_address(Translator *translator, const IrInstruction *instruction)
{
    LLVMValueRef address = translate_operand(translator, instruction->a, STORAGE_BYREF);
    LLVMValueRef index = number(translator, instruction->b);
    LLVMTypeRef element = translator->types[STORAGE_I8];
    if (instruction->scale > 1 && instruction->scale <= INT32_MAX)
        element = llvm.ArrayType2(element, (uint64_t)instruction->scale);
    else if (instruction->scale != 1)
        index = llvm.BuildBinOp(translator->builder, LLVMMul, index,
                                translate_constant(translator, STORAGE_I64, instruction->scale), "");
    return llvm.BuildGEP2(translator->builder, element, address, &index, 1, "");
}

LLVMValueRef translate_arithmetic(Translator *translator, const IrInstruction *instruction)
{
    Storage result = instruction->result->storage;
    switch (instruction->op) {
    case IR_MOVE: return translate_operand(translator, instruction->a, result);
    case IR_SHIFT_LEFT:
    case IR_SHIFT_RIGHT:
    case IR_SHIFT_RIGHT_UNSIGNED: return shift(translator, instruction);
    case IR_MULTIPLY_HIGH_UNSIGNED: return multiply_high(translator, instruction);
    case IR_NEGATE: return negate(translator, instruction);
    case IR_ADD_OVERFLOWS:
    case IR_SUBTRACT_OVERFLOWS:
    case IR_MULTIPLY_OVERFLOWS: return overflows(translator, instruction);
    case IR_EXTEND: return extend(translator, instruction);
    case IR_INTEGER_TO_FLOAT:
        return cast(translator, instruction->flags & IR_UNSIGNED ? LLVMUIToFP : LLVMSIToFP, instruction);
    case IR_FLOAT_TO_INTEGER: return float_to_integer(translator, instruction);
    case IR_FLOAT_TO_FLOAT: return cast(translator, result == STORAGE_F32 ? LLVMFPTrunc : LLVMFPExt, instruction);
    case IR_REINTERPRET: return cast(translator, LLVMBitCast, instruction);
    case IR_COMPARE: return resize(translator, translate_condition(translator, instruction), STORAGE_I32, false);
    case IR_INDEX: return index_address(translator, instruction);
    default: break;
    }
    if (binary_opcodes[instruction->op].on_integers)
        return binary(translator, instruction);
    if (intrinsics[instruction->op].name)
        return unary_intrinsic(translator, instruction);
    fatal("the optimising tier has no %s", ir_ops[instruction->op].name);
}
