#include "codegen/llvm/loops.h"

#include "base/check.h"

enum { MOST_BLOCKS = 64 };

typedef struct {
    LLVMBasicBlockRef items[MOST_BLOCKS];
    uint32_t count;
} BlockSet;

#define EACH_PREDECESSOR(use, block) \
    for (LLVMUseRef use = llvm.GetFirstUse(llvm.BasicBlockAsValue(block)); use; (use) = llvm.GetNextUse(use))

static LLVMBasicBlockRef source_of(LLVMUseRef edge)
{
    return llvm.GetInstructionParent(llvm.GetUser(edge));
}

static uint32_t successor_count(LLVMBasicBlockRef block)
{
    return llvm.GetNumSuccessors(llvm.GetLastInstruction(block));
}

static LLVMBasicBlockRef successor(LLVMBasicBlockRef block, uint32_t index)
{
    return llvm.GetSuccessor(llvm.GetLastInstruction(block), index);
}

/* Finding */

static uint32_t position_in(const BlockSet *set, LLVMBasicBlockRef block)
{
    uint32_t position = 0;
    while (position < set->count && set->items[position] != block)
        position++;
    return position;
}

/* Walks back from the latch, and counts the edges into each block. It is a loop if every path ends at the header. */
static bool gather(const Loop *loop, BlockSet *set, uint32_t *edge_counts)
{
    *set = (BlockSet){{loop->header, loop->latch}, loop->header == loop->latch ? 1 : 2};
    for (uint32_t index = 1; index < set->count; index++) {
        EACH_PREDECESSOR (edge, set->items[index]) {
            edge_counts[index]++;
            if (position_in(set, source_of(edge)) < set->count)
                continue;
            if (set->count == MOST_BLOCKS)
                return false;
            set->items[set->count++] = source_of(edge);
        }
        if (!edge_counts[index])
            return false;
    }
    return true;
}

/* A block is taken once all its edges have been, so an inner loop stops this short. One runs in every turn if no other
 * edge is open when it is taken. */
static bool put_in_order(Arena *arena, Loop *loop, const BlockSet *set, const uint32_t *edge_counts)
{
    uint32_t arrived[MOST_BLOCKS] = {0}, open_count = 0;
    VECTOR_PUSH_IN(arena, &loop->blocks, (LoopBlock){loop->header, true});
    for (size_t index = 0; index < loop->blocks.count; index++) {
        LLVMBasicBlockRef block = loop->blocks.items[index].block;
        open_count -= edge_counts[position_in(set, block)];
        loop->blocks.items[index].runs_every_turn = open_count == 0;
        for (uint32_t target = 0; target < successor_count(block); target++) {
            uint32_t position = position_in(set, successor(block, target));
            if (position == 0 || position == set->count)
                continue;
            open_count++;
            if (++arrived[position] == edge_counts[position])
                VECTOR_PUSH_IN(arena, &loop->blocks, (LoopBlock){set->items[position], false});
        }
    }
    return loop->blocks.count == set->count;
}

static bool find_loop(Arena *arena, LLVMBasicBlockRef header, Loop *loop)
{
    LLVMValueRef phi = llvm.IsAPHINode(llvm.GetFirstInstruction(header));
    if (!phi || llvm.CountIncoming(phi) != 2)
        return false;
    unsigned entering = successor_count(llvm.GetIncomingBlock(phi, 0)) != 1;
    *loop = (Loop){llvm.GetIncomingBlock(phi, entering), header, llvm.GetIncomingBlock(phi, !entering), {0}};
    if (successor_count(loop->preheader) != 1 || successor_count(loop->latch) != 2 ||
        !llvm.IsABranchInst(llvm.GetLastInstruction(loop->latch)))
        return false;
    BlockSet set;
    uint32_t edge_counts[MOST_BLOCKS] = {0};
    return gather(loop, &set, edge_counts) && position_in(&set, loop->preheader) == set.count &&
           put_in_order(arena, loop, &set, edge_counts);
}

LoopList loops_find(Translator *translator)
{
    Arena *arena = translator->source->arena;
    LoopList loops = {0};
    Loop loop;
    for (LLVMBasicBlockRef block = llvm.GetFirstBasicBlock(translator->function); block;
         block = llvm.GetNextBasicBlock(block))
        if (find_loop(arena, block, &loop))
            VECTOR_PUSH_IN(arena, &loops, loop);
    return loops;
}

bool loop_holds(const Loop *loop, LLVMBasicBlockRef block)
{
    for (size_t index = 0; index < loop->blocks.count; index++)
        if (loop->blocks.items[index].block == block)
            return true;
    return false;
}

LLVMValueRef loop_incoming(LLVMValueRef phi, LLVMBasicBlockRef from)
{
    unsigned index = 0;
    while (llvm.GetIncomingBlock(phi, index) != from)
        index++;
    return llvm.GetIncomingValue(phi, index);
}

bool loop_defines(const Loop *loop, LLVMValueRef value)
{
    return llvm.IsAInstruction(value) && loop_holds(loop, llvm.GetInstructionParent(value));
}

bool loop_stays_if_true(const Loop *loop, LLVMValueRef branch)
{
    return loop_holds(loop, llvm.GetSuccessor(branch, 0));
}

LLVMValueRef loop_step(const Loop *loop, LLVMValueRef value)
{
    if (!llvm.IsAPHINode(value) || llvm.GetInstructionParent(value) != loop->header)
        return NULL;
    LLVMValueRef next = loop_incoming(value, loop->latch);
    for (unsigned side = 0; side < 2 && llvm.GetInstructionOpcode(next) == LLVMAdd; side++)
        if (llvm.GetOperand(next, side) == value && !loop_defines(loop, llvm.GetOperand(next, !side)))
            return llvm.GetOperand(next, !side);
    return NULL;
}

uint32_t loop_size(const Loop *loop)
{
    uint32_t size = 0;
    VECTOR_EACH (member, &loop->blocks)
        LLVM_EACH_INSTRUCTION (value, member->block)
            size++;
    return size;
}

uint32_t loop_usual_turns(Translator *translator, const Loop *loop)
{
    LLVMValueRef branch = llvm.GetLastInstruction(loop->latch);
    LLVMValueRef weights = translate_annotation(translator, branch, "prof"), members[3];
    if (!weights || llvm.GetMDNodeNumOperands(weights) != COUNT_OF(members))
        return 0;
    llvm.GetMDNodeOperands(weights, members);
    bool stays = loop_stays_if_true(loop, branch);
    uint64_t leaving = llvm.ConstIntGetZExtValue(members[1 + stays]);
    return (uint32_t)(llvm.ConstIntGetZExtValue(members[1 + !stays]) / (leaving ? leaving : 1)) + 1;
}

bool loop_instruction_is_opaque(LLVMValueRef value)
{
    switch (llvm.GetInstructionOpcode(value)) {
    case LLVMCall: return !llvm.IsAInlineAsm(llvm.GetCalledValue(value)) && !llvm.IsAIntrinsicInst(value);
    case LLVMLoad:
    case LLVMStore: return llvm.GetVolatile(value);
    case LLVMInvoke:
    case LLVMFence:
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg: return true;
    default: return false;
    }
}

/* Changing */

LLVMValueRef loop_add_counter(Translator *translator, const Loop *loop, LLVMValueRef first, LLVMValueRef step)
{
    LLVMBuilderRef builder = translator->builder;
    LLVMBasicBlockRef before = llvm.GetInsertBlock(builder);
    llvm.PositionBuilderBefore(builder, llvm.GetFirstInstruction(loop->header));
    LLVMValueRef counter = llvm.BuildPhi(builder, llvm.TypeOf(first), "");
    llvm.PositionBuilderBefore(builder, llvm.GetLastInstruction(loop->latch));
    llvm.AddIncoming(counter, (LLVMValueRef[]){first, llvm.BuildBinOp(builder, LLVMAdd, counter, step, "")},
                     (LLVMBasicBlockRef[]){loop->preheader, loop->latch}, 2);
    llvm.PositionBuilderAtEnd(builder, before);
    return counter;
}

void loop_advise(Translator *translator, LLVMBasicBlockRef latch, const char *advice, int32_t value)
{
    LLVMContextRef context = translator->context;
    LLVMMetadataRef pair[] = {translate_text_node(translator, advice),
                              translate_number_node(translator, STORAGE_I32, value)};
    /* A loop's node starts with itself. */
    LLVMMetadataRef members[] = {llvm.TemporaryMDNode(context, NULL, 0), llvm.MDNodeInContext2(context, pair, 2)};
    LLVMMetadataRef node = llvm.MDNodeInContext2(context, members, COUNT_OF(members));
    translate_annotate(translator, llvm.GetLastInstruction(latch), "llvm.loop", node);
    llvm.MetadataReplaceAllUsesWith(members[0], node);
}

/* Copying */

typedef struct {
    LLVMValueRef original, copy;
} Pair;

typedef struct {
    Translator *translator;
    Table pairs;
} Copier;

static bool pair_matches(const void *item, const void *key)
{
    return ((const Pair *)item)->original == key;
}

static void add_pair(Copier *copier, LLVMValueRef original, LLVMValueRef copy)
{
    Pair *pair = ARENA_NEW(copier->translator->source->arena, Pair);
    *pair = (Pair){original, copy};
    table_insert(&copier->pairs, hash_mix(0, (uintptr_t)original), pair);
}

/* What lies outside the loop stands for itself. */
static LLVMValueRef copy_of(const Copier *copier, LLVMValueRef value)
{
    const Pair *pair = table_find(&copier->pairs, hash_mix(0, (uintptr_t)value), pair_matches, value);
    return pair ? pair->copy : value;
}

static LLVMBasicBlockRef copy_of_block(const Copier *copier, LLVMBasicBlockRef block)
{
    return llvm.ValueAsBasicBlock(copy_of(copier, llvm.BasicBlockAsValue(block)));
}

static void copy_block(Copier *copier, LLVMBasicBlockRef block)
{
    LLVMBuilderRef builder = copier->translator->builder;
    LLVMBasicBlockRef copy = translate_new_block(copier->translator);
    add_pair(copier, llvm.BasicBlockAsValue(block), llvm.BasicBlockAsValue(copy));
    llvm.PositionBuilderAtEnd(builder, copy);
    LLVM_EACH_INSTRUCTION (value, block) {
        bool is_phi = llvm.IsAPHINode(value);
        LLVMValueRef clone = is_phi ? llvm.BuildPhi(builder, llvm.TypeOf(value), "") : llvm.InstructionClone(value);
        if (!is_phi)
            llvm.InsertIntoBuilder(builder, clone);
        add_pair(copier, value, clone);
    }
}

static void add_copied_edge(const Copier *copier, LLVMValueRef phi, LLVMValueRef value, LLVMBasicBlockRef from)
{
    llvm.AddIncoming(phi, (LLVMValueRef[]){copy_of(copier, value)}, (LLVMBasicBlockRef[]){copy_of_block(copier, from)},
                     1);
}

static void connect_instruction(const Copier *copier, LLVMValueRef original)
{
    LLVMValueRef copy = copy_of(copier, original);
    for (int index = 0; index < llvm.GetNumOperands(original); index++) {
        LLVMValueRef operand = llvm.GetOperand(original, index);
        if (llvm.IsAPHINode(original))
            add_copied_edge(copier, copy, operand, llvm.GetIncomingBlock(original, index));
        else
            llvm.SetOperand(copy, index, copy_of(copier, operand));
    }
}

static void connect_exits(const Copier *copier, const Loop *loop, LLVMBasicBlockRef block)
{
    for (uint32_t target = 0; target < successor_count(block); target++) {
        if (loop_holds(loop, successor(block, target)))
            continue;
        for (LLVMValueRef phi = llvm.GetFirstInstruction(successor(block, target)); llvm.IsAPHINode(phi);
             phi = llvm.GetNextInstruction(phi))
            add_copied_edge(copier, phi, loop_incoming(phi, block), block);
    }
}

void loop_copy(Translator *translator, const Loop *loop, LLVMBasicBlockRef entry)
{
    Copier copier = {.translator = translator};
    add_pair(&copier, llvm.BasicBlockAsValue(loop->preheader), llvm.BasicBlockAsValue(entry));
    VECTOR_EACH (member, &loop->blocks)
        copy_block(&copier, member->block);
    VECTOR_EACH (member, &loop->blocks) {
        LLVM_EACH_INSTRUCTION (value, member->block)
            connect_instruction(&copier, value);
        connect_exits(&copier, loop, member->block);
    }
    llvm.PositionBuilderAtEnd(translator->builder, entry);
    llvm.BuildBr(translator->builder, copy_of_block(&copier, loop->header));
    loop_advise(translator, copy_of_block(&copier, loop->latch), "llvm.loop.disable_nonforced", true);
    table_free(&copier.pairs);
}

/* The C interface cannot change the blocks of a phi. */
void loop_enter_from(Translator *translator, const Loop *loop, LLVMBasicBlockRef entry)
{
    llvm.PositionBuilderAtEnd(translator->builder, entry);
    llvm.BuildBr(translator->builder, loop->header);
    for (LLVMValueRef phi = llvm.GetFirstInstruction(loop->header), next; llvm.IsAPHINode(phi); phi = next) {
        next = llvm.GetNextInstruction(phi);
        llvm.PositionBuilderBefore(translator->builder, phi);
        LLVMValueRef renewed = llvm.BuildPhi(translator->builder, llvm.TypeOf(phi), "");
        llvm.AddIncoming(renewed,
                         (LLVMValueRef[]){loop_incoming(phi, loop->preheader), loop_incoming(phi, loop->latch)},
                         (LLVMBasicBlockRef[]){entry, loop->latch}, 2);
        llvm.ReplaceAllUsesWith(phi, renewed);
        llvm.InstructionEraseFromParent(phi);
    }
}
