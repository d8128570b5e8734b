/* IR_SIMD. Vectors are loaded and stored whole, so that SROA keeps them in registers. A portable operation becomes
 * LLVM's own, and any other the row's instruction as inline assembly. */
#include "codegen/llvm/translator.h"

#include "base/check.h"

#include <stdio.h>
#include <string.h>

/* An opcode or an intrinsic. */
static const struct {
    LLVMOpcode on_integers, on_floats;
    const char *name, *unsigned_name;
} meanings[SIMD_OP_COUNT] = {
    [SIMD_ADD] = {.on_integers = LLVMAdd, LLVMFAdd},
    [SIMD_SUBTRACT] = {.on_integers = LLVMSub, LLVMFSub},
    [SIMD_MULTIPLY] = {.on_integers = LLVMMul, LLVMFMul},
    [SIMD_DIVIDE] = {.on_floats = LLVMFDiv},
    [SIMD_AND] = {.on_integers = LLVMAnd},
    [SIMD_AND_NOT] = {.on_integers = LLVMAnd},
    [SIMD_OR] = {.on_integers = LLVMOr},
    [SIMD_XOR] = {.on_integers = LLVMXor},
    [SIMD_SHIFT_LEFT] = {.on_integers = LLVMShl},
    [SIMD_SHIFT_RIGHT] = {.on_integers = LLVMAShr},
    [SIMD_SHIFT_RIGHT_UNSIGNED] = {.on_integers = LLVMLShr},
    [SIMD_ADD_SATURATE] = {.name = "llvm.sadd.sat", "llvm.uadd.sat"},
    [SIMD_SUBTRACT_SATURATE] = {.name = "llvm.ssub.sat", "llvm.usub.sat"},
    [SIMD_MINIMUM] = {.name = "llvm.smin", "llvm.umin"},
    [SIMD_MAXIMUM] = {.name = "llvm.smax", "llvm.umax"},
    [SIMD_ABSOLUTE] = {.name = "llvm.abs"},
    [SIMD_SQUARE_ROOT] = {.name = "llvm.sqrt"},
    [SIMD_FLOOR] = {.name = "llvm.floor"},
    [SIMD_CEILING] = {.name = "llvm.ceil"},
    [SIMD_TRUNCATE] = {.name = "llvm.trunc"},
    [SIMD_ROUND] = {.name = "llvm.roundeven"},
    [SIMD_MULTIPLY_ADD] = {.name = "llvm.fma"},
};

typedef struct {
    Translator *translator;
    LLVMBuilderRef builder;
    const IrInstruction *instruction;
    IrSimd simd;
} Operation;

static LLVMTypeRef vector_type(Translator *translator, Storage lane, uint32_t size)
{
    uint32_t count = size / storage_size(lane);
    return count == 1 ? translator->types[lane] : llvm.VectorType(translator->types[lane], count);
}

static LLVMTypeRef type_of(const Operation *operation, Lane lane, uint32_t size)
{
    return vector_type(operation->translator, lane_storage(lane), size);
}

static LLVMValueRef as_unaligned_data(Translator *translator, LLVMValueRef access)
{
    llvm.SetAlignment(access, 1);
    translate_alias(translator, access, ALIAS_DATA);
    return access;
}

LLVMValueRef translate_load_bytes(Translator *translator, LLVMTypeRef type, LLVMValueRef address)
{
    return as_unaligned_data(translator, llvm.BuildLoad2(translator->builder, type, address, ""));
}

void translate_store_bytes(Translator *translator, LLVMValueRef address, LLVMValueRef value)
{
    as_unaligned_data(translator, llvm.BuildStore(translator->builder, value, address));
}

/* Operand a, b or c. */
static LLVMValueRef operand(const Operation *operation, uint32_t index, Lane lane)
{
    IrOperand source = *ir_operand((IrInstruction *)operation->instruction, index);
    uint32_t size = operation->simd.sizes[index];
    if (!size)
        return translate_operand(operation->translator, source, source.storage);
    return translate_load_bytes(operation->translator, type_of(operation, lane, size),
                                translate_operand(operation->translator, source, STORAGE_BYREF));
}

static LLVMValueRef broadcast(const Operation *operation, LLVMValueRef scalar)
{
    Translator *translator = operation->translator;
    Lane lane = operation->simd.lane;
    uint32_t size = operation->simd.sizes[0];
    if (!lane_is_float(lane))
        scalar = llvm.BuildIntCast2(operation->builder, scalar, translator->types[lane_storage(lane)], false, "");
    LLVMValueRef nothing = llvm.GetPoison(type_of(operation, lane, size));
    LLVMValueRef first = llvm.BuildInsertElement(operation->builder, nothing, scalar,
                                                 translate_constant(translator, STORAGE_I32, 0), "");
    LLVMValueRef indices = llvm.ConstNull(llvm.VectorType(translator->types[STORAGE_I32], size / lane_size(lane)));
    return llvm.BuildShuffleVector(operation->builder, first, nothing, indices, "");
}

static LLVMValueRef binary(const Operation *operation)
{
    IrSimd simd = operation->simd;
    bool on_floats = lane_is_float(simd.lane) && meanings[simd.op].on_floats;
    Lane lane = on_floats ? simd.lane : lane_signed(simd.lane);
    LLVMValueRef left = operand(operation, 1, lane), right = operand(operation, 2, lane);
    if (simd.op == SIMD_AND_NOT)
        left = llvm.BuildNot(operation->builder, left, "");
    if (!simd.sizes[2])
        right = broadcast(operation, right);
    return llvm.BuildBinOp(operation->builder, on_floats ? meanings[simd.op].on_floats : meanings[simd.op].on_integers,
                           left, right, "");
}

static const char *intrinsic_name(IrSimd simd)
{
    const char *unsigned_name = meanings[simd.op].unsigned_name;
    return lane_is_unsigned(simd.lane) && unsigned_name ? unsigned_name : meanings[simd.op].name;
}

static LLVMValueRef intrinsic(const Operation *operation)
{
    IrSimd simd = operation->simd;
    LLVMValueRef arguments[3];
    uint32_t count = 0;
    if (simd.op == SIMD_MULTIPLY_ADD)
        arguments[count++] = operand(operation, 0, simd.lane);
    arguments[count++] = operand(operation, 1, simd.lane);
    if (operation->instruction->c.kind != OPERAND_NONE)
        arguments[count++] = operand(operation, 2, simd.lane);
    if (simd.op == SIMD_ABSOLUTE) /* The most negative number is no poison. */
        arguments[count++] = llvm.ConstNull(llvm.IntTypeInContext(operation->translator->context, 1));
    LLVMTypeRef type = llvm.TypeOf(arguments[0]);
    return translate_intrinsic(operation->translator, intrinsic_name(simd), &type, 1, arguments, count);
}

static LLVMValueRef compare(const Operation *operation)
{
    IrSimd simd = operation->simd;
    LLVMValueRef left = operand(operation, 1, simd.lane), right = operand(operation, 2, simd.lane), holds;
    if (lane_is_float(simd.lane)) {
        static const LLVMRealPredicate predicates[] = {[SIMD_EQUAL] = LLVMRealOEQ,
                                                       [SIMD_GREATER] = LLVMRealOGT,
                                                       [SIMD_GREATER_OR_EQUAL] = LLVMRealOGE,
                                                       [SIMD_UNORDERED] = LLVMRealUNO};
        holds = llvm.BuildFCmp(operation->builder, predicates[simd.op], left, right, "");
    } else {
        LLVMIntPredicate order = lane_is_unsigned(simd.lane) ? LLVMIntUGT : LLVMIntSGT;
        holds = llvm.BuildICmp(operation->builder, simd.op == SIMD_EQUAL ? LLVMIntEQ : order, left, right, "");
    }
    return llvm.BuildCast(operation->builder, LLVMSExt, holds,
                          type_of(operation, lane_signed(simd.lane), simd.sizes[0]), "");
}

static LLVMValueRef choose(const Operation *operation)
{
    IrSimd simd = operation->simd;
    if (!lane_is_float(simd.lane))
        return intrinsic(operation);
    LLVMValueRef left = operand(operation, 1, simd.lane), right = operand(operation, 2, simd.lane);
    LLVMRealPredicate order = simd.op == SIMD_MINIMUM ? LLVMRealOLT : LLVMRealOGT;
    return llvm.BuildSelect(operation->builder, llvm.BuildFCmp(operation->builder, order, left, right, ""), left, right,
                            "");
}

static LLVMValueRef sign_bits(const Operation *operation)
{
    IrSimd simd = operation->simd;
    LLVMValueRef lanes = operand(operation, 1, lane_signed(simd.lane));
    LLVMValueRef signs = llvm.BuildICmp(operation->builder, LLVMIntSLT, lanes, llvm.ConstNull(llvm.TypeOf(lanes)), "");
    LLVMTypeRef bits = llvm.IntTypeInContext(operation->translator->context, simd.sizes[1] / lane_size(simd.lane));
    return llvm.BuildIntCast2(operation->builder, llvm.BuildCast(operation->builder, LLVMBitCast, signs, bits, ""),
                              operation->translator->types[operation->instruction->result->storage], false, "");
}

static LLVMValueRef convert(const Operation *operation)
{
    IrSimd simd = operation->simd;
    bool is_unsigned = lane_is_unsigned(simd.lane);
    Lane real = lane_size(simd.lane) == sizeof(float) ? LANE_F32 : LANE_F64;
    LLVMValueRef source = operand(operation, 1, simd.op == SIMD_TO_INTEGER ? real : simd.lane);
    if (simd.op == SIMD_TO_INTEGER)
        return translate_saturation(operation->translator, source, type_of(operation, simd.lane, simd.sizes[0]),
                                    lane_size(simd.lane), is_unsigned);
    if (simd.op == SIMD_TO_FLOAT)
        return llvm.BuildCast(operation->builder, is_unsigned ? LLVMUIToFP : LLVMSIToFP, source,
                              type_of(operation, real, simd.sizes[0]), "");
    if (lane_is_float(simd.lane))
        return llvm.BuildCast(operation->builder, LLVMFPExt, source, type_of(operation, LANE_F64, simd.sizes[0]), "");
    Lane wide = simd.lane + 2 * __builtin_ctz(simd.sizes[0] / simd.sizes[1]);
    return llvm.BuildIntCast2(operation->builder, source, type_of(operation, wide, simd.sizes[0]), !is_unsigned, "");
}

/* LLVM turns these into its own shuffles where the indices are constant. */
static LLVMValueRef select_lanes(const Operation *operation, const char *name, Lane lane)
{
    LLVMValueRef arguments[] = {operand(operation, 1, lane), operand(operation, 2, lane_signed(lane))};
    return translate_intrinsic(operation->translator, name, NULL, 0, arguments, COUNT_OF(arguments));
}

static LLVMValueRef permute(const Operation *operation)
{
    static const char *const wide[] = {[LANE_I8] = "llvm.x86.avx512.permvar.qi.512",
                                       [LANE_I16] = "llvm.x86.avx512.permvar.hi.512",
                                       [LANE_I32] = "llvm.x86.avx512.permvar.si.512",
                                       [LANE_I64] = "llvm.x86.avx512.permvar.di.512"};
    Lane lane = lane_signed(operation->simd.lane);
    return select_lanes(operation, operation->simd.sizes[0] == SIMD_WIDE ? wide[lane] : "llvm.x86.avx2.permd", lane);
}

static LLVMValueRef first_indices(Translator *translator, uint32_t count)
{
    LLVMValueRef indices[SIMD_WIDE];
    for (uint32_t index = 0; index < count; index++)
        indices[index] = translate_constant(translator, STORAGE_I32, index);
    return llvm.ConstVector(indices, count);
}

static LLVMValueRef narrow(const Operation *operation)
{
    IrSimd simd = operation->simd;
    LLVMValueRef lower = operand(operation, 1, simd.lane), upper = operand(operation, 2, simd.lane);
    LLVMValueRef indices = first_indices(operation->translator, 2 * simd.sizes[1] / lane_size(simd.lane));
    return llvm.BuildCast(operation->builder, LLVMTrunc,
                          llvm.BuildShuffleVector(operation->builder, lower, upper, indices, ""),
                          type_of(operation, simd.lane - 2, simd.sizes[0]), "");
}

/* With these attributes LLVM may merge, move and drop the instruction as it would its own. */
static LLVMValueRef call_assembly(const Operation *operation, const char *text, const char *constraints,
                                  LLVMValueRef *arguments, uint32_t count)
{
    static const char *const attributes[] = {"memory", "nounwind", "willreturn"};
    Translator *translator = operation->translator;
    const IrVariable *scalar = operation->instruction->result;
    LLVMTypeRef parameters[3];
    for (uint32_t index = 0; index < count; index++)
        parameters[index] = llvm.TypeOf(arguments[index]);
    LLVMTypeRef result = scalar ? translator->types[scalar->storage]
                                : type_of(operation, operation->simd.lane, operation->simd.sizes[0]);
    LLVMTypeRef type = llvm.FunctionType(result, parameters, count, false);
    LLVMValueRef code = llvm.GetInlineAsm(type, text, strlen(text), constraints, strlen(constraints), false, false,
                                          LLVMInlineAsmDialectIntel, false);
    LLVMValueRef call = llvm.BuildCall2(operation->builder, type, code, arguments, count, "");
    for (size_t index = 0; index < COUNT_OF(attributes); index++)
        llvm.AddCallSiteAttribute(call, LLVMAttributeFunctionIndex,
                                  translate_attribute(translator, attributes[index], 0));
    return call;
}

static LLVMValueRef machine(const Operation *operation)
{
    IrSimd simd = operation->simd;
    const SimdRow *row = &simd_rows[simd.row];
    bool is_scalar = operation->instruction->result != NULL;
    const char *sources = "$1", *constraints = is_scalar ? "=r,x" : "=x,x";
    LLVMValueRef arguments[3];
    uint32_t count = 0;
    if (row->form & FORM_ACCUMULATES) {
        arguments[count++] = operand(operation, 0, simd.lane);
        sources = "$2, $3", constraints = "=x,0,x,x";
    } else if (row->form & FORM_LEGACY) {
        sources = "$2", constraints = "=r,0,r";
    } else if (row->form & FORM_BINARY) {
        sources = "$1, $2", constraints = is_scalar ? "=r,r,r,~{flags}" : "=x,x,x";
    }
    arguments[count++] = operand(operation, 1, simd.lane);
    if (row->form & FORM_BINARY)
        arguments[count++] = operand(operation, 2, simd.lane);
    char text[64];
    int length = snprintf(text, sizeof text, "%s $0, %s", row->mnemonic, sources);
    if (row->form & (FORM_IMMEDIATE | FORM_FIXED))
        (void)snprintf(text + length, sizeof text - (size_t)length, ", %u", simd.immediate);
    return call_assembly(operation, text, constraints, arguments, count);
}

static LLVMValueRef compute(const Operation *operation)
{
    IrSimd simd = operation->simd;
    bool is_whole = simd.sizes[0] == SIMD_WHOLE;
    switch (simd.op) {
    case SIMD_MACHINE: return machine(operation);
    case SIMD_BROADCAST: return broadcast(operation, operand(operation, 1, simd.lane));
    case SIMD_EQUAL:
    case SIMD_UNORDERED:
    case SIMD_GREATER:
    case SIMD_GREATER_OR_EQUAL: return compare(operation);
    case SIMD_MINIMUM:
    case SIMD_MAXIMUM: return choose(operation);
    case SIMD_SIGN_BITS: return sign_bits(operation);
    case SIMD_WIDEN:
    case SIMD_TO_FLOAT:
    case SIMD_TO_INTEGER: return convert(operation);
    case SIMD_LOOK_UP:
        return select_lanes(operation, is_whole ? "llvm.x86.avx2.pshuf.b" : "llvm.x86.ssse3.pshuf.b.128", LANE_I8);
    case SIMD_PERMUTE_IN_HALVES:
        return select_lanes(operation, is_whole ? "llvm.x86.avx.vpermilvar.ps.256" : "llvm.x86.avx.vpermilvar.ps",
                            LANE_F32);
    case SIMD_PERMUTE: return permute(operation);
    case SIMD_NARROW: return narrow(operation);
    default: return meanings[simd.op].name ? intrinsic(operation) : binary(operation);
    }
}

LLVMValueRef translate_simd(Translator *translator, const IrInstruction *instruction)
{
    LLVMValueRef value = compute(&(Operation){translator, translator->builder, instruction, instruction->simd});
    if (instruction->simd.sizes[0])
        translate_store_bytes(translator, translate_operand(translator, instruction->a, STORAGE_BYREF), value);
    return value;
}

enum { SIZE_OF_THREE = 3 * sizeof(float) };

/* The lanes that a copy may touch. A variable that is just a Vector3 has a fourth, so that it is a whole register. */
static uint32_t size_at(const Type *type, IrOperand address, bool is_written)
{
    const Type *whole = address.kind == OPERAND_ADDRESS && !address.offset ? address.variable->type : NULL;
    bool has_fourth = type->size == SIZE_OF_THREE && whole && whole->lane_storage != STORAGE_VOID &&
                      (is_written ? whole->size == SIZE_OF_THREE : whole->size >= SIZE_OF_THREE);
    return has_fourth ? SIMD_HALF : type->size;
}

/* Drops the fourth lane, or adds one that is zero. */
static LLVMValueRef resize(Translator *translator, LLVMValueRef vector, uint32_t size)
{
    return llvm.BuildShuffleVector(translator->builder, vector, llvm.ConstNull(llvm.TypeOf(vector)),
                                   first_indices(translator, size / sizeof(float)), "");
}

void translate_vector_copy(Translator *translator, const IrInstruction *instruction, LLVMValueRef destination,
                           LLVMValueRef source)
{
    const Type *type = instruction->type;
    uint32_t written = size_at(type, instruction->a, true),
             read = source ? size_at(type, instruction->b, false) : written;
    LLVMTypeRef lanes = vector_type(translator, type->lane_storage, read);
    LLVMValueRef value = source ? translate_load_bytes(translator, lanes, source) : llvm.ConstNull(lanes);
    translate_store_bytes(translator, destination, read == written ? value : resize(translator, value, written));
}
