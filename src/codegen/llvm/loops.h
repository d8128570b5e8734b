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
bool loop_defines(const Loop *loop, LLVMValueRef value);
bool loop_stays_if_true(const Loop *loop, LLVMValueRef branch);
LLVMValueRef loop_incoming(LLVMValueRef phi, LLVMBasicBlockRef from);
/* What a value gains in each turn, if it is a phi of the header and that is always the same. Otherwise NULL. */
LLVMValueRef loop_step(const Loop *loop, LLVMValueRef value);
uint32_t loop_size(const Loop *loop);                                /* In instructions. */
uint32_t loop_usual_turns(Translator *translator, const Loop *loop); /* By the profile. Zero where there is none. */
bool loop_instruction_is_opaque(LLVMValueRef value);                 /* A call, or an access that is ordered. */

/* Gives a new phi of the header. The builder stands at the end of some block, and stays there. */
LLVMValueRef loop_add_counter(Translator *translator, const Loop *loop, LLVMValueRef first, LLVMValueRef step);

/* Replaces what LLVM's passes have been told of the loop, as by `llvm.loop.unroll.count`. */
void loop_advise(Translator *translator, LLVMBasicBlockRef latch, const char *advice, int32_t value);

/* Has the empty block `entry` lead to a copy of the loop, which leaves by the same exits. It is taken to run
 * seldom, and is neither vectorised nor unrolled. */
void loop_copy(Translator *translator, const Loop *loop, LLVMBasicBlockRef entry);

/* Has `entry`, which lacks a last instruction, lead to the loop in place of the preheader. */
void loop_enter_from(Translator *translator, const Loop *loop, LLVMBasicBlockRef entry);

#define LLVM_EACH_INSTRUCTION(value, block) \
    for (LLVMValueRef value = llvm.GetFirstInstruction(block); value; (value) = llvm.GetNextInstruction(value))
