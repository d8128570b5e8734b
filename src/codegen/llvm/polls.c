/* The polls of loops.
 *
 * While LLVM's passes run, a poll is a marker that touches no memory, so it hinders neither hoisting nor vectorising.
 * What is held in registers across it is pinned, and so stays good. The collector's own memory does change there, so
 * the first access to it after a marker is fenced. Afterwards, the markers that a cycle still needs become reads of
 * the poll page, which cost no register and no branch. */
#include "codegen/llvm/translator.h"

#include <string.h>

static const char marker[] = "llvm.sideeffect";

/* Before the passes */

static bool is_collectors(const IrInstruction *instruction)
{
    return ir_ops[instruction->op].effects == EFFECT_MEMORY && instruction->alias == ALIAS_COLLECTOR;
}

static bool ends_unfenced(const Translator *translator, const IrBlock *block)
{
    bool is_unfenced = translator->unfenced[block->index];
    IR_EACH_INSTRUCTION (instruction, block)
        is_unfenced = instruction->op == IR_TOUCH_POLL_PAGE || (is_unfenced && !is_collectors(instruction));
    return is_unfenced;
}

/* A pad is reached through a call, which is fence enough. */
void polls_plan_fences(Translator *translator)
{
    IrFunction *source = translator->source;
    translator->unfenced = ARENA_ARRAY(source->arena, bool, source->block_count);
    VECTOR(const IrBlock *) pending = {0};
    IR_EACH_BLOCK (block, source)
        VECTOR_PUSH_IN(source->arena, &pending, block);
    while (pending.count) {
        const IrBlock *block = pending.items[--pending.count];
        if (!ends_unfenced(translator, block))
            continue;
        for (IrBlock **target = block->targets; target < block->targets + block->target_count; target++) {
            if (!translator->unfenced[(*target)->index])
                VECTOR_PUSH_IN(source->arena, &pending, *target);
            translator->unfenced[(*target)->index] = true;
        }
    }
}

void polls_mark(Translator *translator, const IrInstruction *instruction)
{
    translator->poll_page = translate_operand(translator, instruction->a, STORAGE_BYREF);
    translate_intrinsic(translator, marker, NULL, 0, NULL, 0);
    translator->unfenced[translator->block->index] = true;
}

bool polls_is_marker(LLVMValueRef call)
{
    size_t length;
    return strcmp(llvm.GetValueName2(llvm.GetCalledValue(call), &length), marker) == 0;
}

/* The fence also holds back the stores before it, so none is parted from its card mark or its allocation. */
void polls_fence(Translator *translator, const IrInstruction *instruction)
{
    bool *is_unfenced = &translator->unfenced[translator->block->index];
    if (!*is_unfenced || !is_collectors(instruction))
        return;
    translate_collector_effects(translator, translate_assembly(translator, "", "", NULL));
    *is_unfenced = false;
}

/* After them */

typedef struct {
    LLVMBasicBlockRef block;
    uint32_t marker_count;
    LLVMValueRef last_searched_for;
} Node;

typedef struct {
    Arena *arena;
    Table nodes;
} Cycles;

static bool node_matches(const void *item, const void *key)
{
    return ((const Node *)item)->block == key;
}

static Node *node_of(Cycles *cycles, LLVMValueRef instruction)
{
    LLVMBasicBlockRef block = llvm.GetInstructionParent(instruction);
    uint32_t hash = hash_mix(0, (uintptr_t)block);
    Node *node = table_find(&cycles->nodes, hash, node_matches, block);
    if (!node) {
        node = ARENA_NEW(cycles->arena, Node);
        node->block = block;
        table_insert(&cycles->nodes, hash, node);
    }
    return node;
}

/* Whether it is the only marker on some cycle. Unrolling leaves many that are not. */
static bool is_needed(Cycles *cycles, LLVMValueRef call)
{
    Node *start = node_of(cycles, call);
    VECTOR(Node *) pending = {0};
    if (start->marker_count == 1)
        VECTOR_PUSH_IN(cycles->arena, &pending, start);
    while (pending.count) {
        LLVMValueRef block = llvm.BasicBlockAsValue(pending.items[--pending.count]->block);
        for (LLVMUseRef use = llvm.GetFirstUse(block); use; use = llvm.GetNextUse(use)) {
            Node *predecessor = node_of(cycles, llvm.GetUser(use));
            if (predecessor == start)
                return true;
            if (!predecessor->marker_count && predecessor->last_searched_for != call)
                VECTOR_PUSH_IN(cycles->arena, &pending, predecessor);
            predecessor->last_searched_for = call;
        }
    }
    return false;
}

static void read_poll_page(Translator *translator, LLVMValueRef call)
{
    llvm.PositionBuilderBefore(translator->builder, call);
    LLVMValueRef read = translate_assembly(translator, "testl %eax, ${0:c}", "i,~{flags}", translator->poll_page);
    VECTOR_PUSH_IN(translator->source->arena, &translator->polls, read);
}

void polls_place(Translator *translator)
{
    LLVMValueRef intrinsic = llvm.GetNamedFunction(translator->module, marker);
    if (!intrinsic)
        return;
    Cycles cycles = {.arena = translator->source->arena};
    for (LLVMUseRef use = llvm.GetFirstUse(intrinsic); use; use = llvm.GetNextUse(use))
        node_of(&cycles, llvm.GetUser(use))->marker_count++;
    for (LLVMUseRef use; (use = llvm.GetFirstUse(intrinsic));) {
        LLVMValueRef call = llvm.GetUser(use);
        if (is_needed(&cycles, call))
            read_poll_page(translator, call);
        else
            node_of(&cycles, call)->marker_count--;
        llvm.InstructionEraseFromParent(call);
    }
    table_free(&cycles.nodes);
    /* vm/faults.c records the stop just below the stack pointer. */
    llvm.AddAttributeAtIndex(translator->function, LLVMAttributeFunctionIndex,
                             translate_attribute(translator, "noredzone", 0));
}
