/* Addresses at a constant distance from a pointer, such as those of fields. An instruction adds the distance for
 * nothing, but LLVM's passes share such addresses and hoist them out of loops, where each then takes a register or a
 * slot. */
#include "codegen/llvm/translator.h"

/* Unreachable code may define an address by itself. */
bool address_is_displaced(LLVMValueRef value)
{
    return llvm.IsAGetElementPtrInst(value) && llvm.GetNumOperands(value) == 2 &&
           llvm.IsAConstantInt(llvm.GetOperand(value, 1)) && llvm.GetOperand(value, 0) != value;
}

static void localize(Translator *translator, LLVMValueRef access, unsigned operand)
{
    LLVMValueRef address = llvm.GetOperand(access, operand);
    if (!address_is_displaced(address) || llvm.GetInstructionParent(address) == llvm.GetInstructionParent(access))
        return;
    LLVMValueRef copy = llvm.InstructionClone(address);
    llvm.PositionBuilderBefore(translator->builder, access);
    llvm.InsertIntoBuilder(translator->builder, copy);
    llvm.SetOperand(access, operand, copy);
    if (!llvm.GetFirstUse(address))
        llvm.InstructionEraseFromParent(address);
}

void addresses_localize(Translator *translator)
{
    LLVMValueRef function = translator->function;
    for (LLVMBasicBlockRef block = llvm.GetFirstBasicBlock(function); block; block = llvm.GetNextBasicBlock(block)) {
        for (LLVMValueRef value = llvm.GetFirstInstruction(block); value; value = llvm.GetNextInstruction(value)) {
            LLVMOpcode opcode = llvm.GetInstructionOpcode(value);
            if (opcode == LLVMLoad || opcode == LLVMStore)
                localize(translator, value, opcode == LLVMStore);
        }
    }
}
