/* Makes the checks of a counted loop once, before it.
 *
 *     for (; i < n; i++) { check(i + k <u a.Length); ... }
 *
 * An index that changes by the same step in each turn passes in all of them if it passes in the first and the last, and
 * does not wrap between. The loop then runs without those checks, and may be vectorised. Otherwise a copy that keeps
 * them runs, and throws in the very turn that it should. */
#include "base/check.h"
#include "codegen/llvm/loops.h"

/* Fewer turns do not repay the tests. The budget bounds the instructions that one function may have copied. */
enum { LEAST_TURNS = 4, BUDGET = 1200, FAILING_ODDS = 1 << 20 };

typedef enum { COURSE_INVARIANT, COURSE_LINEAR, COURSE_UNKNOWN } Course;

/* How a value of the loop changes from turn to turn. A linear one is an I32. */
typedef struct {
    LLVMValueRef value;
    Course course;
    LLVMValueRef in_turn[2]; /* Computed before the loop, for its first two turns. */
} Trend;

typedef struct {
    LLVMValueRef condition;
    bool passes_if;
} Test;

typedef struct {
    Translator *translator;
    const Loop *loop;
    Table trends;
    VECTOR(LLVMValueRef) writers;
    VECTOR(LLVMValueRef) checks; /* The branches to remove, in order. */
    VECTOR(Test) tests;          /* What they ask. */
    bool may_have_thrown;        /* At a check that stays, so later loads may not be safe ahead of time. */

    /* The loop goes on while `counter predicate bound`. */
    LLVMValueRef counter, bound;
    LLVMIntPredicate predicate;
    int64_t step;

    LLVMBasicBlockRef failed;
} Plan;

static bool trend_matches(const void *item, const void *key)
{
    return ((const Trend *)item)->value == key;
}

static Trend *trend_of(const Plan *plan, LLVMValueRef value)
{
    return table_find(&plan->trends, hash_mix(0, (uintptr_t)value), trend_matches, value);
}

static bool is_outside(const Plan *plan, LLVMValueRef value)
{
    return !llvm.IsAInstruction(value) || !loop_holds(plan->loop, llvm.GetInstructionParent(value));
}

static Course course_of(const Plan *plan, LLVMValueRef value)
{
    const Trend *trend = trend_of(plan, value);
    return trend ? trend->course : is_outside(plan, value) ? COURSE_INVARIANT : COURSE_UNKNOWN;
}

static Course operand_course(const Plan *plan, LLVMValueRef value, unsigned index)
{
    return course_of(plan, llvm.GetOperand(value, index));
}

/* What the loop holds */

/* Gives the number of instructions, or 0 if one of them may do anything. */
static uint32_t find_writers(Plan *plan)
{
    uint32_t size = 0;
    VECTOR_EACH (member, &plan->loop->blocks) {
        LLVM_EACH_INSTRUCTION (value, member->block) {
            size++;
            LLVMOpcode opcode = llvm.GetInstructionOpcode(value);
            bool is_statement = opcode == LLVMCall && llvm.IsAInlineAsm(llvm.GetCalledValue(value));
            bool is_ordered = (opcode == LLVMLoad || opcode == LLVMStore) && llvm.GetVolatile(value);
            if (is_ordered || opcode == LLVMInvoke || opcode == LLVMFence || opcode == LLVMAtomicRMW ||
                opcode == LLVMAtomicCmpXchg || (opcode == LLVMCall && !is_statement && !llvm.IsAIntrinsicInst(value)))
                return 0;
            bool is_void = llvm.TypeOf(value) == plan->translator->types[STORAGE_VOID];
            if (opcode == LLVMStore || (opcode == LLVMCall && is_void && !is_statement && !polls_is_marker(value)))
                VECTOR_PUSH_IN(plan->translator->source->arena, &plan->writers, value);
        }
    }
    return size;
}

static bool is_overwritten(const Plan *plan, LLVMValueRef load)
{
    for (size_t index = 0; index < plan->writers.count; index++)
        if (translate_may_overlap(plan->translator, load, plan->writers.items[index]))
            return true;
    return false;
}

/* What a phi of the header gains in each turn, if that is always the same. */
static LLVMValueRef step_of(const Plan *plan, LLVMValueRef phi)
{
    if (!llvm.IsAPHINode(phi) || llvm.GetInstructionParent(phi) != plan->loop->header ||
        llvm.TypeOf(phi) != plan->translator->types[STORAGE_I32])
        return NULL;
    LLVMValueRef next = loop_incoming(phi, plan->loop->latch);
    for (unsigned side = 0; side < 2 && llvm.GetInstructionOpcode(next) == LLVMAdd; side++)
        if (llvm.GetOperand(next, side) == phi && is_outside(plan, llvm.GetOperand(next, !side)))
            return llvm.GetOperand(next, !side);
    return NULL;
}

static Course widest_course(const Plan *plan, LLVMValueRef value)
{
    Course widest = COURSE_INVARIANT;
    for (int index = 0; index < llvm.GetNumOperands(value); index++)
        widest = operand_course(plan, value, index) > widest ? operand_course(plan, value, index) : widest;
    return widest;
}

static Course find_course(const Plan *plan, LLVMValueRef value, bool runs_every_turn)
{
    LLVMOpcode opcode = llvm.GetInstructionOpcode(value);
    if (opcode == LLVMPHI)
        return step_of(plan, value) ? COURSE_LINEAR : COURSE_UNKNOWN;
    Course widest = widest_course(plan, value), if_invariant = widest == COURSE_INVARIANT ? widest : COURSE_UNKNOWN;
    switch (opcode) {
    case LLVMAdd:
    case LLVMSub: return widest;
    case LLVMOr: return llvm.GetIsDisjoint(value) && runs_every_turn && !plan->may_have_thrown ? widest : if_invariant;
    case LLVMXor:
        return llvm.GetOperand(value, 1) == translate_constant(plan->translator, STORAGE_I32, -1) ? widest
                                                                                                  : if_invariant;
    case LLVMMul: return operand_course(plan, value, 0) && operand_course(plan, value, 1) ? COURSE_UNKNOWN : widest;
    case LLVMShl: return llvm.IsAConstantInt(llvm.GetOperand(value, 1)) ? widest : if_invariant;
    case LLVMLoad:
        if (is_overwritten(plan, value))
            return COURSE_UNKNOWN;
        /* Fall through. */
    case LLVMGetElementPtr:
    case LLVMZExt:
    case LLVMSExt:
    case LLVMTrunc:
    case LLVMAnd:
    case LLVMICmp: return runs_every_turn && !plan->may_have_thrown ? if_invariant : COURSE_UNKNOWN;
    default: return COURSE_UNKNOWN;
    }
}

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

static bool is_range_test(const Plan *plan, LLVMValueRef condition)
{
    return llvm.GetInstructionOpcode(condition) == LLVMICmp && llvm.GetICmpPredicate(condition) > LLVMIntNE &&
           operand_course(plan, condition, 0) + operand_course(plan, condition, 1) == COURSE_LINEAR;
}

/* LLVM joins the checks that throw from one place, by `and`, `or` or `select`. */
static bool add_tests(Plan *plan, LLVMValueRef condition, bool passes_if)
{
    if (course_of(plan, condition) == COURSE_INVARIANT || is_range_test(plan, condition)) {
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

static bool stays_if_true(const Plan *plan, LLVMValueRef branch)
{
    return loop_holds(plan->loop, llvm.GetSuccessor(branch, 0));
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
        add_tests(plan, llvm.GetCondition(last), stays_if_true(plan, last))) {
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
        LLVM_EACH_INSTRUCTION (value, member->block) {
            Trend *trend = ARENA_NEW(plan->translator->source->arena, Trend);
            *trend = (Trend){value, find_course(plan, value, member->runs_every_turn), {NULL}};
            table_insert(&plan->trends, hash_mix(0, (uintptr_t)value), trend);
        }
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

static bool find_bound(Plan *plan)
{
    LLVMValueRef branch = llvm.GetLastInstruction(plan->loop->latch), test = llvm.GetCondition(branch);
    if (llvm.GetInstructionOpcode(test) != LLVMICmp)
        return false;
    unsigned side = is_outside(plan, llvm.GetOperand(test, 0));
    plan->counter = llvm.GetOperand(test, side);
    plan->bound = llvm.GetOperand(test, !side);
    LLVMIntPredicate predicate = reordered(llvm.GetICmpPredicate(test), side ? ORDER_LESS : 0);
    if (!stays_if_true(plan, branch))
        predicate = predicate <= LLVMIntNE ? predicate ^ 1 : reordered(predicate, ORDER_LESS | ORDER_INCLUSIVE);
    plan->predicate = predicate;

    bool is_sum =
        llvm.GetInstructionOpcode(plan->counter) == LLVMAdd && is_outside(plan, llvm.GetOperand(plan->counter, 1));
    LLVMValueRef step = step_of(plan, is_sum ? llvm.GetOperand(plan->counter, 0) : plan->counter);
    plan->step = step && llvm.IsAConstantInt(step) ? (int32_t)llvm.ConstIntGetZExtValue(step) : 0;
    if (!plan->step || !is_outside(plan, plan->bound) || predicate == LLVMIntEQ)
        return false;
    return predicate == LLVMIntNE ? llabs(plan->step) == 1 : (plan->step > 0) == (order_of(predicate) >= ORDER_LESS);
}

static bool is_known_to_be_short(const Plan *plan)
{
    LLVMValueRef branch = llvm.GetLastInstruction(plan->loop->latch);
    LLVMValueRef weights = translate_annotation(plan->translator, branch, "prof"), members[3];
    if (!weights || llvm.GetMDNodeNumOperands(weights) != COUNT_OF(members))
        return false;
    llvm.GetMDNodeOperands(weights, members);
    bool stays = stays_if_true(plan, branch);
    return llvm.ConstIntGetZExtValue(members[1 + !stays]) < LEAST_TURNS * llvm.ConstIntGetZExtValue(members[1 + stays]);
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

static LLVMValueRef in_turn(Plan *plan, LLVMValueRef value, unsigned turn);

/* Arithmetic is built anew, since what LLVM has inferred of its overflow holds only for turns that happen. */
static LLVMValueRef compute(Plan *plan, LLVMValueRef value, unsigned turn)
{
    LLVMOpcode opcode = llvm.GetInstructionOpcode(value);
    if (opcode == LLVMPHI) {
        LLVMValueRef first = loop_incoming(value, plan->loop->preheader);
        return turn ? binary(plan, LLVMAdd, first, step_of(plan, value)) : first;
    }
    if (llvm.IsABinaryOperator(value)) {
        LLVMValueRef a = in_turn(plan, llvm.GetOperand(value, 0), turn),
                     b = in_turn(plan, llvm.GetOperand(value, 1), turn);
        return binary(plan, opcode == LLVMOr && course_of(plan, value) == COURSE_LINEAR ? LLVMAdd : opcode, a, b);
    }
    LLVMValueRef clone = llvm.InstructionClone(value);
    for (int index = 0; index < llvm.GetNumOperands(value); index++)
        llvm.SetOperand(clone, index, in_turn(plan, llvm.GetOperand(value, index), turn));
    llvm.InsertIntoBuilder(plan->translator->builder, clone);
    return clone;
}

static LLVMValueRef in_turn(Plan *plan, LLVMValueRef value, unsigned turn)
{
    Trend *trend = trend_of(plan, value);
    if (!trend)
        return value;
    turn = trend->course == COURSE_INVARIANT ? 0 : turn;
    if (!trend->in_turn[turn])
        trend->in_turn[turn] = compute(plan, value, turn);
    return trend->in_turn[turn];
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

/* Its value after so many turns, which it must reach without wrapping. */
static LLVMValueRef after_turns(Plan *plan, LLVMValueRef linear, LLVMValueRef turns, bool has_sign)
{
    LLVMValueRef first = in_turn(plan, linear, 0);
    LLVMValueRef step = convert(plan, binary(plan, LLVMSub, in_turn(plan, linear, 1), first), STORAGE_I64, true);
    LLVMValueRef exact =
        binary(plan, LLVMAdd, convert(plan, first, STORAGE_I64, has_sign), binary(plan, LLVMMul, turns, step));
    LLVMValueRef last = convert(plan, exact, STORAGE_I32, false);
    require_that(plan, compare(plan, LLVMIntEQ, convert(plan, last, STORAGE_I64, has_sign), exact), true);
    return last;
}

/* The turns after the first, as an I64. */
static LLVMValueRef count_turns(Plan *plan)
{
    bool is_exact = plan->predicate == LLVMIntNE, has_sign = is_exact || is_signed(plan->predicate);
    LLVMValueRef first = convert(plan, in_turn(plan, plan->counter, 0), STORAGE_I64, has_sign);
    LLVMValueRef bound = convert(plan, plan->bound, STORAGE_I64, has_sign);
    LLVMValueRef distance = plan->step > 0 ? binary(plan, LLVMSub, bound, first) : binary(plan, LLVMSub, first, bound);
    int64_t rounding = llabs(plan->step) - 1 + (!is_exact && order_of(plan->predicate) & ORDER_INCLUSIVE);
    LLVMValueRef turns =
        binary(plan, LLVMSDiv, binary(plan, LLVMAdd, distance, wide(plan, rounding)), wide(plan, llabs(plan->step)));
    require_that(plan, compare(plan, LLVMIntSGE, turns, wide(plan, 0)), true);
    after_turns(plan, plan->counter, turns, has_sign);
    return turns;
}

static void require_in_every_turn(Plan *plan, Test test, LLVMValueRef turns)
{
    if (course_of(plan, test.condition) == COURSE_INVARIANT) {
        require_that(plan, in_turn(plan, test.condition, 0), test.passes_if);
        return;
    }
    LLVMIntPredicate predicate = llvm.GetICmpPredicate(test.condition);
    LLVMValueRef first[2], last[2];
    for (unsigned side = 0; side < 2; side++) {
        LLVMValueRef operand = llvm.GetOperand(test.condition, side);
        first[side] = last[side] = in_turn(plan, operand, 0);
        if (course_of(plan, operand) == COURSE_LINEAR)
            last[side] = after_turns(plan, operand, turns, is_signed(predicate));
    }
    require_that(plan, compare(plan, predicate, first[0], first[1]), test.passes_if);
    require_that(plan, compare(plan, predicate, last[0], last[1]), test.passes_if);
}

/* The loop must use the very values that were tested: another thread may store a shorter array meanwhile. */
static void use_tested_values(const Plan *plan)
{
    VECTOR_EACH (member, &plan->loop->blocks) {
        LLVM_EACH_INSTRUCTION (value, member->block) {
            const Trend *trend = trend_of(plan, value);
            if (trend->course == COURSE_INVARIANT && trend->in_turn[0])
                llvm.ReplaceAllUsesWith(value, trend->in_turn[0]);
        }
    }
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
        llvm.SetCondition(*check,
                          llvm.ConstInt(llvm.TypeOf(llvm.GetCondition(*check)), stays_if_true(plan, *check), false));
    loop_enter_from(translator, plan->loop, llvm.GetInsertBlock(translator->builder));
}

bool range_checks_hoist(Translator *translator)
{
    uint32_t budget = BUDGET;
    LoopList loops = loops_find(translator);
    VECTOR_EACH (loop, &loops) {
        Plan plan = {.translator = translator, .loop = loop};
        uint32_t size = find_bound(&plan) && !is_known_to_be_short(&plan) ? find_writers(&plan) : 0;
        if (size && size <= budget && find_checks(&plan)) {
            carry_out(&plan);
            budget -= size;
        }
        table_free(&plan.trends);
    }
    return budget < BUDGET;
}
