/* Each variable is followed backwards from the blocks that read it before assigning it, until an assignment stops the
 * walk. There is no iteration to a fixed point and no bit matrix: the work is the size of the answer, and a variable
 * that stays within one block costs nothing beyond being seen. */
#include "ir/liveness.h"

/* What one block does to one variable. */
typedef struct Mention {
    struct Mention *earlier;
    uint32_t block_number; /* IrBlock.index + 1, so that 0 is none. */
    bool reads_first;
    bool assigns;
    bool assigns_before_safepoints; /* So the block's pad never sees the value that the block started with. */
} Mention;

typedef struct Edge {
    struct Edge *next;
    uint32_t source;
    bool is_to_pad;
} Edge;

typedef struct Member {
    struct Member *next;
    IrVariable *variable;
} Member;

typedef struct {
    Member *live_at_start;
    Edge *edges_in;
    bool reaches_pad;
    /* IrVariable.index + 1 of the variable being followed, if that holds of it here. */
    uint32_t is_live, assigns, assigns_before_safepoints;
} BlockFacts;

struct Liveness {
    IrFunction *function;
    LiveSet set;
    bool *is_tracked;   /* By IrVariable.index. */
    Mention *mentions;  /* By IrVariable.index: the latest. */
    BlockFacts *blocks; /* By IrBlock.index. */
    uint32_t *pending;  /* Blocks whose predecessors have yet to be visited. */
    uint32_t pending_count;
    const IrBlock *scanned;
};

/* The record of the variable in this block, and whether it is the first time that the block names it. */
static inline Mention *mention(Liveness *liveness, const IrVariable *variable, const IrBlock *block, bool *is_first)
{
    Mention *latest = &liveness->mentions[variable->index];
    *is_first = latest->block_number != block->index + 1;
    if (!*is_first)
        return latest;
    Mention *earlier = NULL;
    if (latest->block_number) {
        earlier = ARENA_NEW(liveness->function->arena, Mention);
        *earlier = *latest;
    }
    *latest = (Mention){.earlier = earlier, .block_number = block->index + 1};
    return latest;
}

static inline void note_read(void *context, IrVariable *variable)
{
    Liveness *liveness = context;
    if (!liveness->is_tracked[variable->index])
        return;
    bool is_first;
    Mention *record = mention(liveness, variable, liveness->scanned, &is_first);
    record->reads_first |= is_first;
}

static inline void note_assignment(Liveness *liveness, const IrBlock *block, const IrVariable *variable)
{
    if (!variable || !liveness->is_tracked[variable->index])
        return;
    bool is_first;
    Mention *record = mention(liveness, variable, block, &is_first);
    record->assigns = true;
    record->assigns_before_safepoints |= !liveness->blocks[block->index].reaches_pad;
}

static void add_edge(Liveness *liveness, const IrBlock *source, const IrBlock *target, bool is_to_pad)
{
    Edge **edges = &liveness->blocks[target->index].edges_in;
    Edge *edge = ARENA_NEW(liveness->function->arena, Edge);
    *edge = (Edge){.next = *edges, .source = source->index, .is_to_pad = is_to_pad};
    *edges = edge;
}

static void scan_block(Liveness *liveness, const IrBlock *block)
{
    const IrBlock *pad = ir_pad_of(liveness->function, block);
    BlockFacts *facts = &liveness->blocks[block->index];
    liveness->scanned = block;
    IR_EACH_INSTRUCTION (instruction, block) {
        ir_visit_reads(instruction, note_read, liveness);
        facts->reaches_pad |= pad && ir_is_safepoint(instruction);
        note_assignment(liveness, block, instruction->result);
        if (instruction->op == IR_CALL)
            note_assignment(liveness, block, instruction->call->second_result);
    }
    for (uint32_t index = 0; index < block->target_count; index++)
        add_edge(liveness, block, block->targets[index], false);
    if (pad && facts->reaches_pad)
        add_edge(liveness, block, pad, true);
}

static void mark_live_at_start(Liveness *liveness, uint32_t block, IrVariable *variable)
{
    BlockFacts *facts = &liveness->blocks[block];
    if (facts->is_live == variable->index + 1)
        return;
    facts->is_live = variable->index + 1;
    Member *member = ARENA_NEW(liveness->function->arena, Member);
    *member = (Member){.next = facts->live_at_start, .variable = variable};
    facts->live_at_start = member;
    liveness->pending[liveness->pending_count++] = block;
}

static void follow_variable(Liveness *liveness, IrVariable *variable)
{
    uint32_t stamp = variable->index + 1;
    for (const Mention *record = &liveness->mentions[variable->index]; record; record = record->earlier) {
        BlockFacts *facts = &liveness->blocks[record->block_number - 1];
        facts->assigns = record->assigns ? stamp : 0;
        facts->assigns_before_safepoints = record->assigns_before_safepoints ? stamp : 0;
        if (record->reads_first)
            mark_live_at_start(liveness, record->block_number - 1, variable);
    }
    while (liveness->pending_count) {
        uint32_t block = liveness->pending[--liveness->pending_count];
        for (const Edge *edge = liveness->blocks[block].edges_in; edge; edge = edge->next) {
            const BlockFacts *source = &liveness->blocks[edge->source];
            if ((edge->is_to_pad ? source->assigns_before_safepoints : source->assigns) != stamp)
                mark_live_at_start(liveness, edge->source, variable);
        }
    }
}

Liveness *liveness_compute(IrFunction *function, bool (*is_tracked)(const IrVariable *variable))
{
    Arena *arena = function->arena;
    size_t count = function->variables.count;
    Liveness *liveness = ARENA_NEW(arena, Liveness);
    liveness->function = function;
    liveness->set.members = ARENA_ARRAY(arena, IrVariable *, count);
    liveness->set.positions = ARENA_ARRAY(arena, uint32_t, count);
    liveness->is_tracked = ARENA_ARRAY(arena, bool, count);
    liveness->mentions = ARENA_ARRAY(arena, Mention, count);
    liveness->blocks = ARENA_ARRAY(arena, BlockFacts, function->block_count);
    liveness->pending = ARENA_ARRAY(arena, uint32_t, function->block_count);

    for (size_t index = 0; index < count; index++) {
        const IrVariable *variable = function->variables.items[index];
        liveness->is_tracked[index] = !variable->in_memory && is_tracked(variable);
    }
    IR_EACH_BLOCK (block, function)
        scan_block(liveness, block);
    for (size_t index = 0; index < count; index++)
        if (liveness->mentions[index].reads_first || liveness->mentions[index].earlier)
            follow_variable(liveness, function->variables.items[index]);
    return liveness;
}

static inline void set_add(LiveSet *set, IrVariable *variable)
{
    if (live_set_contains(set, variable))
        return;
    set->positions[variable->index] = set->count;
    set->members[set->count++] = variable;
}

static inline void set_remove(LiveSet *set, const IrVariable *variable)
{
    if (!variable || !live_set_contains(set, variable))
        return;
    uint32_t position = set->positions[variable->index];
    IrVariable *last = set->members[--set->count];
    set->members[position] = last;
    set->positions[last->index] = position;
}

static void add_live_at_start(Liveness *liveness, const IrBlock *block)
{
    for (const Member *member = liveness->blocks[block->index].live_at_start; member; member = member->next)
        set_add(&liveness->set, member->variable);
}

LiveSet *liveness_at_start(Liveness *liveness, const IrBlock *block)
{
    liveness->set.count = 0;
    add_live_at_start(liveness, block);
    return &liveness->set;
}

LiveSet *liveness_at_end(Liveness *liveness, const IrBlock *block)
{
    liveness->set.count = 0;
    for (uint32_t index = 0; index < block->target_count; index++)
        add_live_at_start(liveness, block->targets[index]);
    return &liveness->set;
}

void liveness_step_into(Liveness *liveness, const IrBlock *block, IrInstruction *instruction)
{
    set_remove(&liveness->set, instruction->result);
    if (instruction->op == IR_CALL)
        set_remove(&liveness->set, instruction->call->second_result);
    if (liveness->blocks[block->index].reaches_pad && ir_is_safepoint(instruction))
        add_live_at_start(liveness, ir_pad_of(liveness->function, block));
}

static inline void add_read(void *context, IrVariable *variable)
{
    Liveness *liveness = context;
    if (liveness->is_tracked[variable->index])
        set_add(&liveness->set, variable);
}

void liveness_step_back(Liveness *liveness, IrInstruction *instruction)
{
    ir_visit_reads(instruction, add_read, liveness);
}
