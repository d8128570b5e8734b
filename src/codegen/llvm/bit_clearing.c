/* `word &= ~(1 << n)` in memory. LLVM keeps the `and` on memory, and makes its mask by a rotation, which is slow where
 * the count is in a register. Once the word is hidden from it, it loads that and uses `btr`. */
#include "codegen/llvm/loops.h"

static bool has_operand(LLVMValueRef value, LLVMOpcode opcode, unsigned index, int64_t constant)
{
    return llvm.GetInstructionOpcode(value) == opcode && llvm.IsAConstantInt(llvm.GetOperand(value, index)) &&
           llvm.GetOperand(value, index) == llvm.ConstInt(llvm.TypeOf(value), (uint64_t)constant, true);
}

static bool lacks_one_bit(LLVMValueRef mask)
{
    return has_operand(mask, LLVMXor, 1, -1) && has_operand(llvm.GetOperand(mask, 0), LLVMShl, 0, 1);
}

static void hide_operand(Translator *translator, LLVMValueRef user, unsigned index)
{
    static const char constraints[] = "=r,0";
    LLVMValueRef word = llvm.GetOperand(user, index);
    LLVMTypeRef word_type = llvm.TypeOf(word), type = llvm.FunctionType(word_type, &word_type, 1, false);
    LLVMValueRef statement = llvm.GetInlineAsm(type, "", 0, constraints, sizeof constraints - 1, false, false,
                                               LLVMInlineAsmDialectATT, false);
    llvm.PositionBuilderBefore(translator->builder, user);
    llvm.SetOperand(user, index, llvm.BuildCall2(translator->builder, type, statement, &word, 1, ""));
}

static void rewrite_if_clearing(Translator *translator, LLVMValueRef value)
{
    LLVMTypeRef type = llvm.TypeOf(value);
    if (llvm.GetInstructionOpcode(value) != LLVMAnd ||
        (type != translator->types[STORAGE_I32] && type != translator->types[STORAGE_I64]))
        return;
    for (unsigned side = 0; side < 2; side++)
        if (llvm.GetInstructionOpcode(llvm.GetOperand(value, side)) == LLVMLoad &&
            lacks_one_bit(llvm.GetOperand(value, !side)))
            hide_operand(translator, value, side);
}

void bit_clearing_rewrite(Translator *translator)
{
    for (LLVMBasicBlockRef block = llvm.GetFirstBasicBlock(translator->function); block;
         block = llvm.GetNextBasicBlock(block))
        LLVM_EACH_INSTRUCTION (value, block)
            rewrite_if_clearing(translator, value);
}
