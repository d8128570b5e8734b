/* Profiles: the counting that baseline code does, its exits to the optimising tier, and the use of the counts. */
#include "base/settings.h"
#include "ir/import/importer.h"

static bool is_tiered(const Importer *importer)
{
    return !is_optimizing(importer) && settings.tiering != TIERING_BASELINE && !importer->watch &&
           !(importer->function->method->implementation & METHOD_IMPLEMENTATION_NO_OPTIMIZATION);
}

static bool is_counting(const Importer *importer)
{
    return is_tiered(importer) && !profile_is_closed(importer->function->method);
}

static MethodProfile *own_profile(Importer *importer)
{
    return profile_make(importer->frame->method, (uint32_t)importer->frame->scan.blocks.count);
}

static void count_block(Importer *importer, uint32_t *counter)
{
    ir_emit(&importer->builder, IR_COUNT, NULL, ir_symbol(counter), ir_none);
}

/* Goes on in a cold block that is reached when the counter runs out, and gives the block for when it has not. */
static IrBlock *count_down(Importer *importer, int32_t *counter)
{
    IrBuilder *builder = &importer->builder;
    IrBlock *expired = ir_new_cold_block(builder), *rest = ir_new_block(builder);
    IrOperand left = ir_load(builder, STORAGE_I32, ir_symbol(counter), ALIAS_RUNTIME);
    left = ir_binary(builder, IR_ADD, left, ir_int32(-1));
    ir_store(builder, STORAGE_I32, ir_symbol(counter), left, ALIAS_RUNTIME);
    ir_branch(builder, IR_LESS, left, ir_int32(0), expired, rest);
    ir_enter_block(builder, expired);
    return rest;
}

/* The same, where the profile is closed: the counter is the frame's own, and winds itself up. */
static IrBlock *count_in_frame(Importer *importer)
{
    enum { ITERATIONS = 4000 };
    IrBuilder *builder = &importer->builder;
    if (!importer->iterations) {
        importer->iterations = ir_new_variable(importer->function, STORAGE_I32);
        importer->iterations->starts_zeroed = true;
    }
    IrBlock *expired = ir_new_cold_block(builder), *rest = ir_new_block(builder);
    ir_move(builder, importer->iterations, ir_binary(builder, IR_ADD, ir_variable(importer->iterations), ir_int32(1)));
    ir_branch(builder, IR_GREATER, ir_variable(importer->iterations), ir_int32(ITERATIONS), expired, rest);
    ir_enter_block(builder, expired);
    ir_move(builder, importer->iterations, ir_int32(0));
    return rest;
}

void count_entry(Importer *importer)
{
    if (!is_counting(importer))
        return;
    MethodProfile *profile = own_profile(importer);
    if (importer->frame->scan.blocks.count > 1)
        count_block(importer, &profile->block_counts[0]);
    importer->function->calls_left = &profile->calls_left;
    importer->function->when_hot = ir_host.hot_method_stub(importer->frame->method);
}

/* The optimised code runs the rest of the method, handlers included, so the call lies in no region. */
static void return_through(Importer *importer, IrOperand code, IrOperand frame)
{
    IrBuilder *builder = &importer->builder;
    const Storage *results = importer->function->results;
    builder->block->region = IR_NO_REGION;
    IrInstruction *call = ir_call(builder, code, results[0], &frame, 1);
    IrVariable *second = results[1] == STORAGE_VOID ? NULL : ir_new_variable(importer->function, results[1]);
    call->call->second_result = second;
    ir_emit(builder, IR_RETURN, NULL, call->result ? ir_variable(call->result) : ir_none,
            second ? ir_variable(second) : ir_none);
}

static void count_turn(Importer *importer, const Label *label, ScannedBlock test)
{
    IrBuilder *builder = &importer->builder;
    const Frame *frame = importer->frame;
    /* Only arguments and locals can be handed over, and this frame stays beneath the new one. */
    bool can_leave = !label->in_handler && !frame->scan.has_tail_calls && importer->stack.count == 0 &&
                     pass_is_enabled(PASS_LOOP_ENTRY) &&
                     !(frame->method->implementation & METHOD_IMPLEMENTATION_SYNCHRONIZED);
    ScannedBlock head = frame->scan.blocks.items[frame->scan.block_numbers[test.tested_head - 1] - 1];
    LoopCounter *loop =
        profile_add_loop(own_profile(importer), (LoopExtent){head.offset, test.offset, head.loop_end}, can_leave);
    IrBlock *rest = is_counting(importer) ? count_down(importer, &loop->turns_left) : count_in_frame(importer);
    IrOperand code = IR_CALL_HELPER(builder, HELPER_LOOP_IS_HOT, STORAGE_I64, ir_symbol(loop),
                                    ir_int32(frame->scan.takes_pointer_to_variable));
    leave_if(importer, IR_EQUAL, code, ir_int64(0), rest);
    return_through(importer, code, ir_unary(builder, IR_FRAME_ADDRESS, STORAGE_I64, ir_none, 0));
    ir_enter_block(builder, rest);
}

/* Called at the start of each CIL block. */
void count_label(Importer *importer, Label *label)
{
    const Frame *frame = importer->frame;
    size_t index = (size_t)(label - frame->labels);
    bool is_loop_head = frame->scan.blocks.items[index].loop_end != 0;
    if (is_loop_head)
        ir_emit(&importer->builder, IR_POLL, NULL, ir_none, ir_none);
    if (frame->caller || !is_tiered(importer))
        return;
    if (frame->scan.blocks.items[index].tested_head && !label->in_filter)
        count_turn(importer, label, frame->scan.blocks.items[index]);
    if ((index > 0 || is_loop_head) && is_counting(importer))
        count_block(importer, &own_profile(importer)->block_counts[index + 1]);
}

void count_receiver(Importer *importer, IrOperand receiver)
{
    if (!is_counting(importer) || !importer->frame->labels)
        return;
    ReceiverCounts *counts = profile_make_receivers(own_profile(importer), importer->frame->instruction.offset);
    IR_CALL_HELPER(&importer->builder, HELPER_COUNT_RECEIVER, STORAGE_VOID, ir_symbol(counts), receiver);
}

static uint32_t block_count(const Frame *frame, size_t index)
{
    bool is_entry = index == 0 && !frame->scan.blocks.items[0].loop_end;
    return frame->profile->block_counts[is_entry ? 0 : index + 1];
}

/* Without counts, a loop is taken to run this often. */
enum { ASSUMED_ITERATIONS = 4 };

/* A block that never ran is cold, unless it is in a loop that never ran: that is a later phase of the method, which
 * will not be compiled again. */
static void weigh_by_counts(Frame *frame, float weight_per_count)
{
    uint32_t unvisited_until = 0;
    for (size_t index = 0; index < frame->scan.blocks.count; index++) {
        ScannedBlock block = frame->scan.blocks.items[index];
        Label *label = &frame->labels[index];
        uint32_t count = block_count(frame, index);
        if (!count && block.loop_end > unvisited_until)
            unvisited_until = block.loop_end;
        label->is_counted = count > 0;
        if (count)
            label->weight = (float)count * weight_per_count;
        else if (block.offset >= unvisited_until)
            label->is_cold = true;
    }
}

static void weigh_by_loops(Frame *frame)
{
    uint32_t loop_end = 0;
    for (size_t index = 0; index < frame->scan.blocks.count; index++) {
        ScannedBlock block = frame->scan.blocks.items[index];
        loop_end = block.loop_end > loop_end ? block.loop_end : loop_end;
        if (block.offset < loop_end)
            frame->labels[index].weight *= ASSUMED_ITERATIONS;
    }
}

static const MethodProfile *held_profile(Importer *importer, const Frame *frame)
{
    return snapshot_profile(importer->profiles, frame->method, (uint32_t)frame->scan.blocks.count);
}

float blocks_per_call(Importer *importer, const Frame *frame)
{
    const MethodProfile *profile = is_optimizing(importer) ? held_profile(importer, frame) : NULL;
    float total = 0;
    for (size_t index = 0; profile && index <= frame->scan.blocks.count; index++)
        total += (float)profile->block_counts[index];
    return profile && profile->block_counts[0] ? total / (float)profile->block_counts[0] : 0;
}

/* Fewer runs of any block say little about which blocks are cold. */
static bool is_telling(const Frame *frame)
{
    enum { TELLING_COUNT = 50 };
    for (size_t index = 0; index <= frame->scan.blocks.count; index++)
        if (frame->profile->block_counts[index] >= TELLING_COUNT)
            return true;
    return false;
}

void weigh_labels(Importer *importer)
{
    Frame *frame = importer->frame;
    if (!is_optimizing(importer))
        return;
    frame->profile = held_profile(importer, frame);
    uint32_t entries = frame->profile ? frame->profile->block_counts[0] : 0;
    if (frame->profile && !frame->caller && importer->loop_entry)
        weigh_by_counts(
            frame,
            ASSUMED_ITERATIONS /
                (1 + (float)block_count(frame, label_at(importer, importer->loop_entry->extent.test) - frame->labels)));
    else if (entries && (!frame->caller || is_telling(frame)))
        weigh_by_counts(frame, importer->weight / (float)entries);
    else
        weigh_by_loops(frame);
    for (const Label *label = frame->labels; label < frame->labels + frame->scan.blocks.count; label++)
        if (label->is_counted && label->weight > importer->greatest_weight)
            importer->greatest_weight = label->weight;
}
