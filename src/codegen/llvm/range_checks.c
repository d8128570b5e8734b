/* Makes the checks of a counted loop once, before it.
 *
 *     for (; i < n; i++) { check(i + k <u a.Length); ... }
 *
 * An index that moves only one way passes in all turns if it passes in the first and the last, and does not wrap
 * between. The loop then runs without those checks, and may be vectorised. Otherwise a copy that keeps them runs, and
 * throws in the very turn that it should. */
#include "codegen/llvm/trends.h"

/* Fewer turns do not repay the tests. The budget bounds the instructions that one function may have copied. */
enum { LEAST_TURNS = 4, BUDGET = 1200, FAILING_ODDS = 1 << 20 };

typedef struct {
    LLVMValueRef condition;
    bool passes_if;
} Test;

typedef struct {
    Translator *translator;
    const Loop *loop;
    Trends trends;
    VECTOR(LLVMValueRef) checks; /* The branches to remove, in order. */
    VECTOR(Test) tests;          /* What they ask. */
    bool may_have_thrown;        /* At a check that stays, so later loads may not be safe ahead of time. */

    /* The loop goes on while `counter predicate bound`. */
    LLVMValueRef counter, bound, step;
    LLVMIntPredicate predicate;
    bool rises;

    LLVMBasicBlockRef failed;
} Plan;

/* Which checks can go */

static bool leads_to_throw(LLVMBasicBlockRef block)
{
    enum { MOST_HOPS = 6 };
    for (int hop = 0; hop < MOST_HOPS; hop++) {
        LLVMValueRef last = llvm.GetLastInstruction(block);
        if (llvm.GetInstructionOpcode(last) == LLVMUnreachable)
            return true;
        if (llvm.GetNumSuccessors(last) != 1 && llvm.GetInstructionOpcode(last) != LLVMInvoke)
            return false;
        block = llvm.GetSuccessor(last, 0);
    }
    return false;
}

/* A linear value that is divided by a constant, as the index of a word in a set of bits is. It changes in uneven steps,
 * but only one way for as long as that value is not negative. */
static bool is_scaled_down(const Plan *plan, LLVMValueRef value)
{
    LLVMOpcode opcode = llvm.GetInstructionOpcode(value);
    return (opcode == LLVMAShr || opcode == LLVMLShr || opcode == LLVMSDiv || opcode == LLVMUDiv) &&
           trend_operand_course(&plan->trends, value, 0) == COURSE_LINEAR &&
           llvm.IsAConstantInt(llvm.GetOperand(value, 1)) &&
           (int32_t)llvm.ConstIntGetZExtValue(llvm.GetOperand(value, 1)) > 0;
}

static bool is_range_test(const Plan *plan, LLVMValueRef condition)
{
    if (llvm.GetInstructionOpcode(condition) != LLVMICmp || llvm.GetICmpPredicate(condition) <= LLVMIntNE)
        return false;
    unsigned side = trend_operand_course(&plan->trends, condition, 0) == COURSE_INVARIANT;
    return trend_operand_course(&plan->trends, condition, !side) == COURSE_INVARIANT &&
           (trend_operand_course(&plan->trends, condition, side) == COURSE_LINEAR ||
            is_scaled_down(plan, llvm.GetOperand(condition, side)));
}

/* LLVM joins the checks that throw from one place, by `and`, `or` or `select`. */
static bool add_tests(Plan *plan, LLVMValueRef condition, bool passes_if)
{
    if (trend_course(&plan->trends, condition) == COURSE_INVARIANT || is_range_test(plan, condition)) {
        VECTOR_PUSH_IN(plan->translator->source->arena, &plan->tests, (Test){condition, passes_if});
        return true;
    }
    LLVMOpcode opcode = llvm.GetInstructionOpcode(condition);
    LLVMValueRef fails = llvm.ConstInt(llvm.TypeOf(condition), !passes_if, false);
    bool is_choice = opcode == LLVMSelect && llvm.GetOperand(condition, passes_if ? 2 : 1) == fails;
    return (is_choice || opcode == (passes_if ? LLVMAnd : LLVMOr)) &&
           add_tests(plan, llvm.GetOperand(condition, 0), passes_if) &&
           add_tests(plan, llvm.GetOperand(condition, is_choice && !passes_if ? 2 : 1), passes_if);
}

/* False if the loop can end there in another way than by throwing. Its later turns might then never come. */
static bool note_exits(Plan *plan, LoopBlock member)
{
    LLVMValueRef last = llvm.GetLastInstruction(member.block);
    bool has_exit = false;
    for (unsigned index = 0; member.block != plan->loop->latch && index < llvm.GetNumSuccessors(last); index++) {
        LLVMBasicBlockRef target = llvm.GetSuccessor(last, index);
        if (!loop_holds(plan->loop, target) && !leads_to_throw(target))
            return false;
        has_exit |= !loop_holds(plan->loop, target);
    }
    if (!has_exit)
        return true;
    size_t test_count = plan->tests.count;
    if (member.runs_every_turn && llvm.IsABranchInst(last) &&
        add_tests(plan, llvm.GetCondition(last), loop_stays_if_true(plan->loop, last))) {
        VECTOR_PUSH_IN(plan->translator->source->arena, &plan->checks, last);
    } else {
        plan->tests.count = test_count;
        plan->may_have_thrown = true;
    }
    return true;
}

static bool find_checks(Plan *plan)
{
    VECTOR_EACH (member, &plan->loop->blocks) {
        trends_add_block(&plan->trends, member->block, member->runs_every_turn && !plan->may_have_thrown);
        if (!note_exits(plan, *member))
            return false;
    }
    return plan->checks.count > 0;
}

/* How long it runs */

static bool is_signed(LLVMIntPredicate predicate)
{
    return predicate >= LLVMIntSGT;
}

/* The ordering predicates run greater, greater or equal, less, less or equal: first unsigned, then signed. */
enum { ORDER_INCLUSIVE = 1, ORDER_LESS = 2 };

static unsigned order_of(LLVMIntPredicate predicate)
{
    return (predicate - LLVMIntUGT) % 4;
}

static LLVMIntPredicate reordered(LLVMIntPredicate predicate, unsigned flipped)
{
    return predicate <= LLVMIntNE ? predicate : predicate - order_of(predicate) + (order_of(predicate) ^ flipped);
}

/* The counter is a phi, or the sum of one and something that does not change. */
static LLVMValueRef counting_phi(const Plan *plan)
{
    for (unsigned side = 0; side < 2 && llvm.GetInstructionOpcode(plan->counter) == LLVMAdd; side++)
        if (!loop_defines(plan->loop, llvm.GetOperand(plan->counter, !side)))
            return llvm.GetOperand(plan->counter, side);
    return plan->counter;
}

static bool find_bound(Plan *plan)
{
    LLVMValueRef branch = llvm.GetLastInstruction(plan->loop->latch), test = llvm.GetCondition(branch);
    if (llvm.GetInstructionOpcode(test) != LLVMICmp)
        return false;
    unsigned side = !loop_defines(plan->loop, llvm.GetOperand(test, 0));
    plan->counter = llvm.GetOperand(test, side);
    plan->bound = llvm.GetOperand(test, !side);
    LLVMIntPredicate predicate = reordered(llvm.GetICmpPredicate(test), side ? ORDER_LESS : 0);
    if (!loop_stays_if_true(plan->loop, branch))
        predicate = predicate <= LLVMIntNE ? predicate ^ 1 : reordered(predicate, ORDER_LESS | ORDER_INCLUSIVE);
    plan->predicate = predicate;

    plan->step = loop_step(plan->loop, counting_phi(plan));
    if (!plan->step || llvm.TypeOf(plan->step) != plan->translator->types[STORAGE_I32] ||
        loop_defines(plan->loop, plan->bound) || predicate == LLVMIntEQ)
        return false;
    int32_t step = llvm.IsAConstantInt(plan->step) ? (int32_t)llvm.ConstIntGetZExtValue(plan->step) : 0;
    plan->rises = predicate == LLVMIntNE ? step > 0 : order_of(predicate) >= ORDER_LESS;
    return predicate != LLVMIntNE || step == 1 || step == -1;
}

/* The tests before it */

static LLVMValueRef binary(const Plan *plan, LLVMOpcode opcode, LLVMValueRef a, LLVMValueRef b)
{
    return llvm.BuildBinOp(plan->translator->builder, opcode, a, b, "");
}

static LLVMValueRef compare(const Plan *plan, LLVMIntPredicate predicate, LLVMValueRef a, LLVMValueRef b)
{
    return llvm.BuildICmp(plan->translator->builder, predicate, a, b, "");
}

static LLVMValueRef convert(const Plan *plan, LLVMValueRef value, Storage storage, bool has_sign)
{
    return llvm.BuildIntCast2(plan->translator->builder, value, plan->translator->types[storage], has_sign, "");
}

static LLVMValueRef wide(const Plan *plan, int64_t value)
{
    return translate_constant(plan->translator, STORAGE_I64, value);
}

static void require_that(Plan *plan, LLVMValueRef condition, bool passes_if)
{
    Translator *translator = plan->translator;
    LLVMBasicBlockRef next = translate_new_block(translator);
    LLVMValueRef passes = passes_if ? condition : llvm.BuildNot(translator->builder, condition, "");
    translate_weights(translator, llvm.BuildCondBr(translator->builder, passes, next, plan->failed),
                      (uint32_t[]){FAILING_ODDS, 1}, 2);
    llvm.PositionBuilderAtEnd(translator->builder, next);
}

static LLVMValueRef wide_first(Plan *plan, LLVMValueRef linear, bool has_sign)
{
    return convert(plan, trend_in_turn(&plan->trends, linear, 0), STORAGE_I64, has_sign);
}

static LLVMValueRef wide_step(Plan *plan, LLVMValueRef linear)
{
    LLVMValueRef first = trend_in_turn(&plan->trends, linear, 0);
    return convert(plan, binary(plan, LLVMSub, trend_in_turn(&plan->trends, linear, 1), first), STORAGE_I64, true);
}

/* Its value after so many turns, which it must reach without wrapping. */
static LLVMValueRef after_turns(Plan *plan, LLVMValueRef linear, LLVMValueRef turns, bool has_sign)
{
    LLVMValueRef gain = binary(plan, LLVMMul, turns, wide_step(plan, linear));
    LLVMValueRef exact = binary(plan, LLVMAdd, wide_first(plan, linear, has_sign), gain);
    LLVMValueRef last = convert(plan, exact, STORAGE_I32, false);
    require_that(plan, compare(plan, LLVMIntEQ, convert(plan, last, STORAGE_I64, has_sign), exact), true);
    trend_of(&plan->trends, linear)->never_wraps[has_sign] = true;
    return last;
}

/* The turns after the first, as an I64. */
static LLVMValueRef count_turns(Plan *plan)
{
    bool is_exact = plan->predicate == LLVMIntNE, has_sign = is_exact || is_signed(plan->predicate);
    LLVMValueRef first = wide_first(plan, plan->counter, has_sign);
    LLVMValueRef bound = convert(plan, plan->bound, STORAGE_I64, has_sign);
    LLVMValueRef distance = plan->rises ? binary(plan, LLVMSub, bound, first) : binary(plan, LLVMSub, first, bound);
    LLVMValueRef stride =
        binary(plan, LLVMMul, convert(plan, plan->step, STORAGE_I64, true), wide(plan, plan->rises ? 1 : -1));
    require_that(plan, compare(plan, LLVMIntSGT, stride, wide(plan, 0)), true);
    bool is_inclusive = !is_exact && order_of(plan->predicate) & ORDER_INCLUSIVE;
    LLVMValueRef span = binary(plan, LLVMAdd, distance, binary(plan, LLVMSub, stride, wide(plan, !is_inclusive)));
    require_that(plan, compare(plan, LLVMIntSGE, span, wide(plan, 0)), true);
    LLVMValueRef turns = binary(plan, LLVMUDiv, span, stride);
    after_turns(plan, plan->counter, turns, has_sign);
    return turns;
}

typedef struct {
    LLVMValueRef first, last;
} Ends;

/* In each turn the value lies between them. */
static Ends find_ends(Plan *plan, LLVMValueRef value, LLVMValueRef turns, bool has_sign)
{
    if (trend_course(&plan->trends, value) == COURSE_INVARIANT)
        return (Ends){trend_in_turn(&plan->trends, value, 0), trend_in_turn(&plan->trends, value, 0)};
    if (trend_course(&plan->trends, value) == COURSE_LINEAR)
        return (Ends){trend_in_turn(&plan->trends, value, 0), after_turns(plan, value, turns, has_sign)};
    Ends whole = find_ends(plan, llvm.GetOperand(value, 0), turns, true);
    LLVMValueRef either = binary(plan, LLVMOr, whole.first, whole.last), divisor = llvm.GetOperand(value, 1);
    require_that(plan, compare(plan, LLVMIntSGE, either, llvm.ConstNull(llvm.TypeOf(either))), true);
    LLVMOpcode opcode = llvm.GetInstructionOpcode(value);
    return (Ends){binary(plan, opcode, whole.first, divisor), binary(plan, opcode, whole.last, divisor)};
}

static void require_in_every_turn(Plan *plan, Test test, LLVMValueRef turns)
{
    if (trend_course(&plan->trends, test.condition) == COURSE_INVARIANT) {
        require_that(plan, trend_in_turn(&plan->trends, test.condition, 0), test.passes_if);
        return;
    }
    LLVMIntPredicate predicate = llvm.GetICmpPredicate(test.condition);
    Ends a = find_ends(plan, llvm.GetOperand(test.condition, 0), turns, is_signed(predicate));
    Ends b = find_ends(plan, llvm.GetOperand(test.condition, 1), turns, is_signed(predicate));
    require_that(plan, compare(plan, predicate, a.first, b.first), test.passes_if);
    require_that(plan, compare(plan, predicate, a.last, b.last), test.passes_if);
}

/* The loop must use the very values that were tested: another thread may store a shorter array meanwhile. */
static void use_tested_values(const Plan *plan)
{
    VECTOR_EACH (member, &plan->loop->blocks) {
        LLVM_EACH_INSTRUCTION (value, member->block) {
            const Trend *trend = trend_of(&plan->trends, value);
            if (trend->course == COURSE_INVARIANT && trend->in_turn[0])
                llvm.ReplaceAllUsesWith(value, trend->in_turn[0]);
        }
    }
}

/* LLVM has to allow for an index that wraps, and so extends it in each turn. A wide one lets it step a pointer. */
static void widen_if_index(Plan *plan, LLVMValueRef value)
{
    bool has_sign = llvm.GetInstructionOpcode(value) == LLVMSExt;
    if ((!has_sign && llvm.GetInstructionOpcode(value) != LLVMZExt) ||
        llvm.TypeOf(value) != plan->translator->types[STORAGE_I64])
        return;
    const Trend *index = trend_of(&plan->trends, llvm.GetOperand(value, 0));
    if (!index || !index->never_wraps[has_sign])
        return;
    LLVMValueRef first = wide_first(plan, index->value, has_sign), step = wide_step(plan, index->value);
    llvm.ReplaceAllUsesWith(value, loop_add_counter(plan->translator, plan->loop, first, step));
}

/* So that LLVM knows the number of turns too, whatever the step. */
static void count_anew(Plan *plan, LLVMValueRef turns)
{
    LLVMValueRef turn = loop_add_counter(plan->translator, plan->loop, wide(plan, 0), wide(plan, 1));
    LLVMValueRef branch = llvm.GetLastInstruction(plan->loop->latch);
    llvm.PositionBuilderBefore(plan->translator->builder, branch);
    llvm.SetCondition(branch,
                      compare(plan, loop_stays_if_true(plan->loop, branch) ? LLVMIntNE : LLVMIntEQ, turn, turns));
}

static void carry_out(Plan *plan)
{
    Translator *translator = plan->translator;
    plan->failed = translate_new_block(translator);
    loop_copy(translator, plan->loop, plan->failed);
    llvm.InstructionEraseFromParent(llvm.GetLastInstruction(plan->loop->preheader));
    llvm.PositionBuilderAtEnd(translator->builder, plan->loop->preheader);
    LLVMValueRef turns = count_turns(plan);
    VECTOR_EACH (test, &plan->tests)
        require_in_every_turn(plan, *test, turns);
    use_tested_values(plan);
    VECTOR_EACH (check, &plan->checks)
        llvm.SetCondition(*check, llvm.ConstInt(llvm.TypeOf(llvm.GetCondition(*check)),
                                                loop_stays_if_true(plan->loop, *check), false));
    VECTOR_EACH (member, &plan->loop->blocks)
        LLVM_EACH_INSTRUCTION (value, member->block)
            widen_if_index(plan, value);
    LLVMBasicBlockRef entry = llvm.GetInsertBlock(translator->builder);
    count_anew(plan, turns);
    loop_enter_from(translator, plan->loop, entry);
}

bool range_checks_hoist(Translator *translator)
{
    uint32_t budget = BUDGET;
    LoopList loops = loops_find(translator);
    VECTOR_EACH (loop, &loops) {
        Plan plan = {.translator = translator, .loop = loop, .trends = {.translator = translator, .loop = loop}};
        uint32_t size = loop_size(loop), turns = loop_usual_turns(translator, loop);
        if (size <= budget && (!turns || turns >= LEAST_TURNS) && find_bound(&plan) &&
            trends_find_writers(&plan.trends) && find_checks(&plan)) {
            carry_out(&plan);
            budget -= size;
        }
        trends_free(&plan.trends);
    }
    return budget < BUDGET;
}
