/* Rule R1 of translator.h.
 *
 * A keep-alive is a stack map, whose record is never read: it is the one use that emits no instruction and lets its
 * operands stay in spill slots. What is live is worked out on LLVM's SSA form right after SROA. By then each reference
 * in a split struct is a value of its own, and no pass has yet disguised a pointer. To use a local's address any
 * earlier would keep the local in memory. */
#include "codegen/llvm/translator.h"

enum {
    FIXED_ARGUMENTS = 2,
};

/* Values of the `memory` attribute. */
enum { TOUCHES_ONLY_INACCESSIBLE_MEMORY = 0x0C, ALSO_READS_ANY_MEMORY = 0x1D };

static const char stack_map[] = "llvm.experimental.stackmap";

/* An empty keep-alive, or the end of a block. */
typedef struct {
    LLVMValueRef key;
    LLVMValueRef last_reached_by;
    VECTOR(LLVMValueRef) live;
} Point;

typedef struct {
    Translator *translator;
    Arena *arena;
    Table points;
    VECTOR(Point *) keep_alives;
    VECTOR(LLVMBasicBlockRef) pending; /* The value being traced is live at the end of these. */
} Tracer;

LLVMValueRef keep_alive(Translator *translator, LLVMValueRef *values, size_t count)
{
    LLVMValueRef *arguments = ARENA_ARRAY(translator->source->arena, LLVMValueRef, FIXED_ARGUMENTS + count);
    arguments[0] = translate_constant(translator, STORAGE_I64, 0);
    arguments[1] = translate_constant(translator, STORAGE_I32, 0);
    for (size_t index = 0; index < count; index++)
        arguments[FIXED_ARGUMENTS + index] = values[index];
    LLVMValueRef call = translate_intrinsic(translator, stack_map, NULL, 0, arguments, FIXED_ARGUMENTS + count);
    llvm.AddCallSiteAttribute(call, LLVMAttributeFunctionIndex, translate_attribute(translator, "nounwind", 0));
    llvm.AddCallSiteAttribute(call, LLVMAttributeFunctionIndex,
                              translate_attribute(translator, "memory", TOUCHES_ONLY_INACCESSIBLE_MEMORY));
    return call;
}

static bool point_matches(const void *item, const void *key)
{
    return ((const Point *)item)->key == key;
}

static Point *find_point(Tracer *tracer, LLVMValueRef key)
{
    return table_find(&tracer->points, hash_mix(0, (uintptr_t)key), point_matches, key);
}

static Point *add_point(Tracer *tracer, LLVMValueRef key)
{
    Point *point = ARENA_NEW(tracer->arena, Point);
    point->key = key;
    table_insert(&tracer->points, hash_mix(0, (uintptr_t)key), point);
    return point;
}

static void find_keep_alives(Tracer *tracer)
{
    LLVMValueRef intrinsic = llvm.GetNamedFunction(tracer->translator->module, stack_map);
    for (LLVMUseRef use = intrinsic ? llvm.GetFirstUse(intrinsic) : NULL; use; use = llvm.GetNextUse(use))
        if (llvm.GetNumArgOperands(llvm.GetUser(use)) == FIXED_ARGUMENTS)
            VECTOR_PUSH_IN(tracer->arena, &tracer->keep_alives, add_point(tracer, llvm.GetUser(use)));
}

static void reach_end_of(Tracer *tracer, LLVMValueRef value, LLVMBasicBlockRef block)
{
    LLVMValueRef key = llvm.BasicBlockAsValue(block);
    Point *end = find_point(tracer, key);
    if (!end)
        end = add_point(tracer, key);
    if (end->last_reached_by != value)
        VECTOR_PUSH_IN(tracer->arena, &tracer->pending, block);
    end->last_reached_by = value;
}

/* Walks back from `instruction`, which is NULL at the block's start, until it meets the value's definition. */
static void trace_back(Tracer *tracer, LLVMValueRef value, LLVMBasicBlockRef block, LLVMValueRef instruction)
{
    for (; instruction; instruction = llvm.GetPreviousInstruction(instruction)) {
        if (instruction == value)
            return;
        Point *point = llvm.IsACallInst(instruction) ? find_point(tracer, instruction) : NULL;
        if (!point || llvm.GetPreviousInstruction(instruction) == value)
            continue;
        if (point->last_reached_by == value)
            return;
        point->last_reached_by = value;
        VECTOR_PUSH_IN(tracer->arena, &point->live, value);
    }
    for (LLVMUseRef use = llvm.GetFirstUse(llvm.BasicBlockAsValue(block)); use; use = llvm.GetNextUse(use))
        reach_end_of(tracer, value, llvm.GetInstructionParent(llvm.GetUser(use)));
}

static void trace_use(Tracer *tracer, LLVMValueRef value, LLVMValueRef address, LLVMValueRef user)
{
    if (!llvm.IsAPHINode(user)) {
        trace_back(tracer, value, llvm.GetInstructionParent(user), llvm.GetPreviousInstruction(user));
        return;
    }
    for (unsigned index = 0; index < llvm.CountIncoming(user); index++)
        if (llvm.GetIncomingValue(user, index) == address)
            reach_end_of(tracer, value, llvm.GetIncomingBlock(user, index));
}

static LLVMValueRef base_of(LLVMValueRef pointer)
{
    while (llvm.IsAGetElementPtrInst(pointer) && llvm.GetOperand(pointer, 0) != pointer)
        pointer = llvm.GetOperand(pointer, 0);
    return pointer;
}

static bool may_point_into_heap(const Translator *translator, LLVMValueRef value)
{
    return llvm.TypeOf(value) == translator->types[STORAGE_REFERENCE] && !llvm.IsAAllocaInst(base_of(value)) &&
           !llvm.IsAGlobalValue(base_of(value));
}

/* An object stands for the addresses of its fields. To keep one of those would hold it in a slot of its own. */
static void trace_uses(Tracer *tracer, LLVMValueRef value, LLVMValueRef address)
{
    for (LLVMUseRef use = llvm.GetFirstUse(address); use; use = llvm.GetNextUse(use)) {
        LLVMValueRef user = llvm.GetUser(use);
        trace_use(tracer, value, address, user);
        if (address_is_displaced(user))
            trace_uses(tracer, value, user);
    }
}

static void trace_value(Tracer *tracer, LLVMValueRef value)
{
    if (!may_point_into_heap(tracer->translator, value) || address_is_displaced(value))
        return;
    trace_uses(tracer, value, value);
    while (tracer->pending.count) {
        LLVMBasicBlockRef block = tracer->pending.items[--tracer->pending.count];
        trace_back(tracer, value, block, llvm.GetLastInstruction(block));
    }
}

static void trace_function(Tracer *tracer)
{
    LLVMValueRef function = tracer->translator->function;
    for (uint32_t index = 0; index < tracer->translator->source->parameters.count; index++)
        trace_value(tracer, llvm.GetParam(function, index));
    for (LLVMBasicBlockRef block = llvm.GetFirstBasicBlock(function); block; block = llvm.GetNextBasicBlock(block))
        for (LLVMValueRef value = llvm.GetFirstInstruction(block); value; value = llvm.GetNextInstruction(value))
            trace_value(tracer, value);
}

/* A local that SROA left in memory escapes from the start. Every safepoint may then read it, so no later pass takes
 * a reference out of it and past a safepoint. */
static void expose_locals(Tracer *tracer)
{
    LLVMBasicBlockRef entry = llvm.GetFirstBasicBlock(tracer->translator->function);
    VECTOR(LLVMValueRef) locals = {0};
    for (LLVMValueRef value = llvm.GetFirstInstruction(entry); value; value = llvm.GetNextInstruction(value))
        if (llvm.IsAAllocaInst(value))
            VECTOR_PUSH_IN(tracer->arena, &locals, value);
    llvm.PositionBuilderBefore(tracer->translator->builder, llvm.GetLastInstruction(entry));
    if (locals.count)
        keep_alive(tracer->translator, locals.items, locals.count);
}

static void fill_keep_alives(Tracer *tracer, bool keeps_bases)
{
    trace_function(tracer);
    VECTOR_EACH (point, &tracer->keep_alives) {
        for (size_t index = 0; keeps_bases && index < (*point)->live.count; index++)
            (*point)->live.items[index] = base_of((*point)->live.items[index]);
        llvm.PositionBuilderBefore(tracer->translator->builder, (*point)->key);
        if ((*point)->live.count)
            keep_alive(tracer->translator, (*point)->live.items, (*point)->live.count);
        llvm.InstructionEraseFromParent((*point)->key);
    }
    table_free(&tracer->points);
}

void keep_alive_complete(Translator *translator)
{
    Tracer tracer = {.translator = translator, .arena = translator->source->arena};
    find_keep_alives(&tracer);
    if (!tracer.keep_alives.count)
        return;
    fill_keep_alives(&tracer, false);
    expose_locals(&tracer);
}

/* The call reads everything, so no store moves past it, and a statement of no instructions stands for its writes. */
void translate_collector_effects(Translator *translator, LLVMValueRef call)
{
    llvm.AddCallSiteAttribute(call, LLVMAttributeFunctionIndex,
                              translate_attribute(translator, "memory", ALSO_READS_ANY_MEMORY));
    translate_alias(translator, translate_assembly(translator, "", "", NULL), ALIAS_COLLECTOR);
}

void keep_memory_across(Translator *translator, LLVMValueRef call)
{
    VECTOR_PUSH_IN(translator->source->arena, &translator->collectors, llvm.GetCalledValue(call));
    translate_collector_effects(translator, call);
}

static void add_keep_alive_after(Tracer *tracer, LLVMValueRef call)
{
    llvm.PositionBuilderBefore(tracer->translator->builder, llvm.GetNextInstruction(call));
    VECTOR_PUSH_IN(tracer->arena, &tracer->keep_alives, add_point(tracer, keep_alive(tracer->translator, NULL, 0)));
}

void keep_alive_after_passes(Translator *translator)
{
    Tracer tracer = {.translator = translator, .arena = translator->source->arena};
    VECTOR_EACH (callee, &translator->collectors)
        for (LLVMUseRef use = llvm.GetFirstUse(*callee); use; use = llvm.GetNextUse(use))
            add_keep_alive_after(&tracer, llvm.GetUser(use));
    VECTOR_EACH (poll, &translator->polls)
        add_keep_alive_after(&tracer, *poll);
    if (tracer.keep_alives.count)
        fill_keep_alives(&tracer, true);
}
