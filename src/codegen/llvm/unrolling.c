/* Chooses the loops to unroll: those so small that counting, polling and jumping are much of a turn. LLVM's own choice
 * takes no notice of the profile, and so spends its time on loops that hardly run. */
#include "codegen/llvm/loops.h"

enum { LEAST_TURNS = 16, LARGEST = 24, COPIES = 4, MOST_LOOPS = 8 };

static bool is_slow(LLVMValueRef value)
{
    LLVMOpcode opcode = llvm.GetInstructionOpcode(value);
    bool divides = opcode >= LLVMUDiv && opcode <= LLVMFRem && !llvm.IsAConstantInt(llvm.GetOperand(value, 1));
    return divides || loop_instruction_is_opaque(value);
}

/* A loop that has advice already is a vector loop, the remainder of one, or a copy that seldom runs. */
static bool is_worth_unrolling(Translator *translator, const Loop *loop)
{
    if (loop_usual_turns(translator, loop) < LEAST_TURNS || loop_size(loop) > LARGEST ||
        translate_annotation(translator, llvm.GetLastInstruction(loop->latch), "llvm.loop"))
        return false;
    VECTOR_EACH (member, &loop->blocks)
        LLVM_EACH_INSTRUCTION (value, member->block)
            if (is_slow(value))
                return false;
    return true;
}

bool unrolling_choose(Translator *translator)
{
    uint32_t chosen = 0;
    LoopList loops = loops_find(translator);
    VECTOR_EACH (loop, &loops) {
        if (chosen < MOST_LOOPS && is_worth_unrolling(translator, loop)) {
            loop_advise(translator, loop->latch, "llvm.loop.unroll.count", COPIES);
            chosen++;
        }
    }
    return chosen > 0;
}
