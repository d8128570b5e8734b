/* Copies and comparisons whose length has turned out to be a small constant become two accesses that may overlap.
 * The length is often known only late: a test of it guards the call, or it lay in a span. */
#include "codegen/llvm/translator.h"

enum { LARGEST_PIECE = 32, MOST_PIECES = 2 };

void routine_note(Translator *translator, LLVMValueRef call, IrRoutine routine)
{
    if (routine != ROUTINE_NONE && llvm.IsACallInst(call))
        VECTOR_PUSH_IN(translator->source->arena, &translator->routines,
                       (RoutineSite){llvm.GetCalledValue(call), routine});
}

typedef struct {
    Translator *translator;
    LLVMValueRef call;
    LLVMTypeRef piece;
    uint32_t offsets[MOST_PIECES];
} Bytes;

static LLVMValueRef address_of_piece(const Bytes *bytes, uint32_t argument, uint32_t piece)
{
    return translate_displace(bytes->translator, llvm.GetOperand(bytes->call, argument), bytes->offsets[piece]);
}

static LLVMValueRef load_piece(const Bytes *bytes, uint32_t argument, uint32_t piece)
{
    return translate_load_bytes(bytes->translator, bytes->piece, address_of_piece(bytes, argument, piece));
}

static void move(const Bytes *bytes)
{
    LLVMValueRef pieces[] = {load_piece(bytes, 1, 0), load_piece(bytes, 1, 1)};
    for (uint32_t piece = 0; piece < MOST_PIECES; piece++)
        translate_store_bytes(bytes->translator, address_of_piece(bytes, 0, piece), pieces[piece]);
}

/* LLVM compares an integer of 16 or 32 bytes in a vector register. */
static LLVMValueRef compare(const Bytes *bytes, uint32_t piece_size)
{
    Translator *translator = bytes->translator;
    LLVMBuilderRef builder = translator->builder;
    LLVMValueRef differences[MOST_PIECES];
    for (uint32_t piece = 0; piece < MOST_PIECES; piece++) {
        LLVMValueRef left = load_piece(bytes, 0, piece);
        differences[piece] = llvm.BuildBinOp(builder, LLVMXor, left, load_piece(bytes, 1, piece), "");
    }
    LLVMTypeRef integer = llvm.IntTypeInContext(translator->context, piece_size * 8);
    LLVMValueRef difference = llvm.BuildBinOp(builder, LLVMOr, differences[0], differences[1], "");
    LLVMValueRef is_equal = llvm.BuildICmp(
        builder, LLVMIntEQ, llvm.BuildCast(builder, LLVMBitCast, difference, integer, ""), llvm.ConstNull(integer), "");
    return llvm.BuildIntCast2(builder, is_equal, translator->types[STORAGE_I32], false, "");
}

static bool unroll(Translator *translator, LLVMValueRef call, IrRoutine routine)
{
    LLVMValueRef constant = llvm.IsAConstantInt(llvm.GetOperand(call, 2));
    uint64_t length = constant ? llvm.ConstIntGetZExtValue(constant) : 0;
    if (length == 0 || length > (uint64_t)MOST_PIECES * LARGEST_PIECE)
        return false;
    uint32_t size = LARGEST_PIECE;
    while (size > length)
        size /= 2;
    LLVMTypeRef piece = size > sizeof(int64_t) ? llvm.VectorType(translator->types[STORAGE_I8], size)
                                               : llvm.IntTypeInContext(translator->context, size * 8);
    Bytes bytes = {translator, call, piece, {0, (uint32_t)length - size}};
    llvm.PositionBuilderBefore(translator->builder, call);
    if (routine == ROUTINE_MOVE)
        move(&bytes);
    else
        llvm.ReplaceAllUsesWith(call, compare(&bytes, size));
    llvm.InstructionEraseFromParent(call);
    translator->may_fault = true;
    return true;
}

bool routines_unroll(Translator *translator)
{
    bool has_changed = false;
    VECTOR_EACH (site, &translator->routines) {
        for (LLVMUseRef use = llvm.GetFirstUse(site->callee), next; use; use = next) {
            next = llvm.GetNextUse(use);
            LLVMValueRef user = llvm.GetUser(use);
            if (llvm.IsACallInst(user) && llvm.GetCalledValue(user) == site->callee)
                has_changed |= unroll(translator, user, site->routine);
        }
    }
    return has_changed;
}
