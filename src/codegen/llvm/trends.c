#include "codegen/llvm/trends.h"

static bool trend_matches(const void *item, const void *key)
{
    return ((const Trend *)item)->value == key;
}

Trend *trend_of(const Trends *trends, LLVMValueRef value)
{
    return table_find(&trends->by_value, hash_mix(0, (uintptr_t)value), trend_matches, value);
}

Course trend_course(const Trends *trends, LLVMValueRef value)
{
    const Trend *trend = trend_of(trends, value);
    return trend ? trend->course : loop_defines(trends->loop, value) ? COURSE_UNKNOWN : COURSE_INVARIANT;
}

Course trend_operand_course(const Trends *trends, LLVMValueRef value, unsigned index)
{
    return trend_course(trends, llvm.GetOperand(value, index));
}

void trends_free(Trends *trends)
{
    table_free(&trends->by_value);
}

/* Finding them */

bool trends_find_writers(Trends *trends)
{
    VECTOR_EACH (member, &trends->loop->blocks) {
        LLVM_EACH_INSTRUCTION (value, member->block) {
            if (loop_instruction_is_opaque(value))
                return false;
            LLVMOpcode opcode = llvm.GetInstructionOpcode(value);
            bool is_void = llvm.TypeOf(value) == trends->translator->types[STORAGE_VOID];
            if (opcode == LLVMStore || (llvm.IsAIntrinsicInst(value) && is_void && !polls_is_marker(value)))
                VECTOR_PUSH_IN(trends->translator->source->arena, &trends->writers, value);
        }
    }
    return true;
}

static bool is_overwritten(const Trends *trends, LLVMValueRef load)
{
    for (size_t index = 0; index < trends->writers.count; index++)
        if (translate_may_overlap(trends->translator, load, trends->writers.items[index]))
            return true;
    return false;
}

static Course widest_course(const Trends *trends, LLVMValueRef value)
{
    Course widest = COURSE_INVARIANT;
    for (int index = 0; index < llvm.GetNumOperands(value); index++) {
        Course course = trend_operand_course(trends, value, index);
        widest = course > widest ? course : widest;
    }
    return widest;
}

static Course find_course(const Trends *trends, LLVMValueRef value, bool is_certain)
{
    LLVMOpcode opcode = llvm.GetInstructionOpcode(value);
    if (opcode == LLVMPHI) {
        bool is_narrow = llvm.TypeOf(value) == trends->translator->types[STORAGE_I32];
        return is_narrow && loop_step(trends->loop, value) ? COURSE_LINEAR : COURSE_UNKNOWN;
    }
    Course widest = widest_course(trends, value), if_invariant = widest == COURSE_INVARIANT ? widest : COURSE_UNKNOWN;
    switch (opcode) {
    case LLVMAdd:
    case LLVMSub: return widest;
    case LLVMOr: return llvm.GetIsDisjoint(value) && is_certain ? widest : if_invariant;
    case LLVMXor:
        return llvm.GetOperand(value, 1) == translate_constant(trends->translator, STORAGE_I32, -1) ? widest
                                                                                                    : if_invariant;
    case LLVMMul:
        return trend_operand_course(trends, value, 0) && trend_operand_course(trends, value, 1) ? COURSE_UNKNOWN
                                                                                                : widest;
    case LLVMShl: return llvm.IsAConstantInt(llvm.GetOperand(value, 1)) ? widest : if_invariant;
    case LLVMLoad:
        if (is_overwritten(trends, value))
            return COURSE_UNKNOWN;
        /* Fall through. */
    case LLVMGetElementPtr:
    case LLVMZExt:
    case LLVMSExt:
    case LLVMTrunc:
    case LLVMAnd:
    case LLVMICmp: return is_certain ? if_invariant : COURSE_UNKNOWN;
    default: return COURSE_UNKNOWN;
    }
}

void trends_add_block(Trends *trends, LLVMBasicBlockRef block, bool is_certain)
{
    LLVM_EACH_INSTRUCTION (value, block) {
        Trend *trend = ARENA_NEW(trends->translator->source->arena, Trend);
        *trend = (Trend){.value = value, .course = find_course(trends, value, is_certain)};
        table_insert(&trends->by_value, hash_mix(0, (uintptr_t)value), trend);
    }
}

/* Computing them */

/* Arithmetic is built anew, since what LLVM has inferred of its overflow holds only for turns that happen. */
static LLVMValueRef compute(Trends *trends, LLVMValueRef value, unsigned turn)
{
    LLVMBuilderRef builder = trends->translator->builder;
    LLVMOpcode opcode = llvm.GetInstructionOpcode(value);
    if (opcode == LLVMPHI) {
        LLVMValueRef first = loop_incoming(value, trends->loop->preheader);
        return turn ? llvm.BuildBinOp(builder, LLVMAdd, first, loop_step(trends->loop, value), "") : first;
    }
    if (llvm.IsABinaryOperator(value)) {
        LLVMValueRef a = trend_in_turn(trends, llvm.GetOperand(value, 0), turn),
                     b = trend_in_turn(trends, llvm.GetOperand(value, 1), turn);
        bool is_sum = opcode == LLVMOr && trend_course(trends, value) == COURSE_LINEAR;
        return llvm.BuildBinOp(builder, is_sum ? LLVMAdd : opcode, a, b, "");
    }
    LLVMValueRef clone = llvm.InstructionClone(value);
    for (int index = 0; index < llvm.GetNumOperands(value); index++)
        llvm.SetOperand(clone, index, trend_in_turn(trends, llvm.GetOperand(value, index), turn));
    llvm.InsertIntoBuilder(builder, clone);
    return clone;
}

LLVMValueRef trend_in_turn(Trends *trends, LLVMValueRef value, unsigned turn)
{
    Trend *trend = trend_of(trends, value);
    if (!trend)
        return value;
    turn = trend->course == COURSE_INVARIANT ? 0 : turn;
    if (!trend->in_turn[turn])
        trend->in_turn[turn] = compute(trends, value, turn);
    return trend->in_turn[turn];
}
