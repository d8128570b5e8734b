/* Which arguments and locals a continuation must keep: those that may have been assigned, and may still be read.
 * No address outlives an await, so taking one counts as a read. Slots are followed 64 at a time. */
#include "ir/import/async/async.h"

enum { BATCH_SIZE = 64, NO_SLOT = UINT32_MAX };

typedef struct {
    const Frame *frame;
    VECTOR(CilInstruction) instructions;
    uint32_t *first_mention; /* By slot: the lowest offset at which it may be given a value. */
    uint32_t first_slot;     /* Of the batch. */
    uint64_t *live;          /* By offset: a bit for each slot of the batch. */
} Analysis;

static uint32_t slot_named(const Frame *frame, const CilInstruction *instruction)
{
    CilOp op = instruction->op;
    if (op == CIL_LOAD_ARGUMENT || op == CIL_STORE_ARGUMENT || op == CIL_ARGUMENT_ADDRESS)
        return instruction->integer < frame->argument_count ? (uint32_t)instruction->integer : NO_SLOT;
    if (op == CIL_LOAD_LOCAL || op == CIL_STORE_LOCAL || op == CIL_LOCAL_ADDRESS)
        return instruction->integer < frame->local_count ? frame->argument_count + (uint32_t)instruction->integer
                                                         : NO_SLOT;
    return NO_SLOT;
}

static bool overwrites(const Analysis *analysis, size_t index)
{
    const CilInstruction *instruction = &analysis->instructions.items[index];
    if (instruction->op == CIL_LOCAL_ADDRESS)
        return index + 1 < analysis->instructions.count && instruction[1].op == CIL_ZERO_VALUE;
    return instruction->op == CIL_STORE_LOCAL || instruction->op == CIL_STORE_ARGUMENT;
}

static uint64_t live_in_handlers(const Analysis *analysis, uint32_t offset)
{
    const MethodBody *body = &analysis->frame->scan.body;
    uint64_t live = 0;
    for (const BodyClause *clause = body->clauses; clause < body->clauses + body->clause_count; clause++)
        if (offset >= clause->try_start && offset < clause->try_end)
            live |= analysis->live[clause->handler_start] |
                    (clause->kind == CLAUSE_FILTER ? analysis->live[clause->filter_start] : 0);
    return live;
}

static uint64_t live_before(const Analysis *analysis, size_t index)
{
    const CilInstruction *instruction = &analysis->instructions.items[index];
    uint64_t live = cil_falls_through(instruction->op) ? analysis->live[instruction->next] : 0;
    for (uint32_t target = 0; target < instruction->target_count; target++)
        live |= analysis->live[cil_target(analysis->frame->scan.body.code, instruction, target)];
    uint32_t position = slot_named(analysis->frame, instruction) - analysis->first_slot;
    uint64_t bit = position < BATCH_SIZE ? UINT64_C(1) << position : 0;
    live = overwrites(analysis, index) ? live & ~bit : live | bit;
    return live | live_in_handlers(analysis, instruction->offset);
}

static void solve_batch(Analysis *analysis)
{
    VECTOR_EACH (instruction, &analysis->instructions)
        analysis->live[instruction->offset] = 0;
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (size_t index = analysis->instructions.count; index-- > 0;) {
            uint64_t live = live_before(analysis, index);
            uint64_t *known = &analysis->live[analysis->instructions.items[index].offset];
            has_changed |= live != *known;
            *known = live;
        }
    }
}

static void read_instructions(Analysis *analysis, Arena *arena)
{
    const Frame *frame = analysis->frame;
    for (uint32_t local = 0; local < frame->local_count; local++)
        analysis->first_mention[frame->argument_count + local] = UINT32_MAX;
    for (CilInstruction instruction = {0}; cil_decode(frame->scan.body.code, instruction.next, &instruction);) {
        VECTOR_PUSH_IN(arena, &analysis->instructions, instruction);
        uint32_t slot = slot_named(frame, &instruction);
        if (slot != NO_SLOT && analysis->first_mention[slot] == UINT32_MAX)
            analysis->first_mention[slot] = instruction.offset;
    }
}

/* No instruction from this offset on can have run before the one at `offset`. */
static uint32_t end_of_past(const Frame *frame, uint32_t offset)
{
    VECTOR_EACH (block, &frame->scan.blocks)
        if (block->offset <= offset && block->loop_end > offset)
            offset = block->loop_end;
    return offset;
}

void find_live_slots(Importer *importer, SuspensionPoint *points, uint32_t count)
{
    const Frame *frame = importer->frame;
    uint32_t slot_count = frame->argument_count + frame->local_count;
    Analysis analysis = {.frame = frame,
                         .first_mention = ARENA_ARRAY(importer->arena, uint32_t, slot_count),
                         .live = ARENA_ARRAY(importer->arena, uint64_t, frame->scan.body.code.size + 1)};
    read_instructions(&analysis, importer->arena);
    for (; analysis.first_slot < slot_count; analysis.first_slot += BATCH_SIZE) {
        solve_batch(&analysis);
        for (SuspensionPoint *point = points; point < points + count; point++) {
            uint32_t end = end_of_past(frame, point->site.offset), slot = analysis.first_slot;
            for (uint64_t live = analysis.live[point->site.next]; live; live >>= 1, slot++)
                point->keeps_slot[slot] = live & 1 && analysis.first_mention[slot] <= end;
        }
    }
}
