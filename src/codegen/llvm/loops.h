/* codegen/llvm/loops.h: the innermost loops of LLVM's function, which its C interface does not give.
 * The function has been through `loop-simplify` and `lcssa`. Everything is allocated in its arena. */
#pragma once

#include "codegen/llvm/translator.h"

typedef struct {
    LLVMBasicBlockRef block;
    bool runs_every_turn;
} LoopBlock;

/* A small loop that holds no other, and whose last block chooses between another turn and leaving. */
typedef struct {
    LLVMBasicBlockRef preheader, header, latch;
    VECTOR(LoopBlock) blocks; /* Each comes after those that lead to it within a turn. */
} Loop;

typedef VECTOR(Loop) LoopList;

LoopList loops_find(Translator *translator);
bool loop_holds(const Loop *loop, LLVMBasicBlockRef block);
LLVMValueRef loop_incoming(LLVMValueRef phi, LLVMBasicBlockRef from);

/* Has the empty block `entry` lead to a copy of the loop, which leaves by the same exits. */
void loop_copy(Translator *translator, const Loop *loop, LLVMBasicBlockRef entry);

/* Has `entry`, which lacks a last instruction, lead to the loop in place of the preheader. */
void loop_enter_from(Translator *translator, const Loop *loop, LLVMBasicBlockRef entry);

#define LLVM_EACH_INSTRUCTION(value, block) \
    for (LLVMValueRef value = llvm.GetFirstInstruction(block); value; (value) = llvm.GetNextInstruction(value))
