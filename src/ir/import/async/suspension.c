/* Moving a frame into a continuation, and out of it again. */
#include "ir/import/async/async.h"
#include "ir/watch.h"
#include "types/async.h"

#include <string.h>

static Place member_place(Importer *importer, IrOperand continuation, Member member)
{
    IrOperand address = ir_displace(&importer->builder, continuation, (int64_t)sizeof(Object) + member.offset);
    return (Place){member.type, address, ALIAS_DATA, false};
}

static Place header_place(Importer *importer, IrOperand continuation, const char *name)
{
    return field_place(importer, continuation, type_find_field(type_continuation(), name));
}

static uint32_t slot_count(const Frame *frame)
{
    return frame->argument_count + frame->local_count;
}

/* Suspending */

/* The call has just been made. What follows from its suspending is written once the frame's plan is known. */
void suspend_if_pending(Importer *importer, AwaitSite site, IrInstruction *awaiter_offset_or_null)
{
    IrBuilder *builder = &importer->builder;
    Frame *frame = importer->frame;
    if (importer->is_dead)
        return;
    require(importer, !is_in_handler(importer));
    uint32_t depth = (uint32_t)importer->stack.count - frame->stack_base - (site.result->storage != STORAGE_VOID);
    Await await = {site,
                   ARENA_ARRAY(importer->arena, Value, depth),
                   depth,
                   awaiter_offset_or_null,
                   ir_new_block(builder),
                   importer->weight};
    for (uint32_t index = 0; index < depth; index++)
        await.stack[index] = importer->stack.items[frame->stack_base + index];
    await.suspension->region = frame->exit.region;
    await.suspension->is_cold |= !frame->async->is_resumer; /* What has suspended once is likely to again. */
    VECTOR_PUSH_IN(importer->arena, &frame->async->awaits, await);
    IrOperand pending = ir_load(builder, STORAGE_I64, pending_cell(), ALIAS_RUNTIME);
    leave_if(importer, IR_NOT_EQUAL, pending, ir_int64(0), await.suspension);
}

static void save_values(Importer *importer, IrOperand continuation, const Plan *plan, const SuspensionPoint *point,
                        const Await *await)
{
    Frame *frame = importer->frame;
    for (uint32_t slot = 0; slot < slot_count(frame); slot++) {
        if (!point->keeps_slot[slot])
            continue;
        push_slot(importer, &frame->slots[slot]);
        store_place(importer, member_place(importer, continuation, plan->slots[slot]), pop(importer));
    }
    require(importer, await->depth == point->depth);
    for (uint32_t index = 0; index < point->depth; index++)
        if (point->stack[index].offset)
            store_place(importer, member_place(importer, continuation, point->stack[index]), await->stack[index]);
    if (await->awaiter_offset)
        await->awaiter_offset->a = ir_int32(point->stack[point->depth - 1].offset);
}

/* Captures the thread's contexts. A body that has been called also gives the thread back those that it began with. */
static void save_contexts(Importer *importer, IrOperand continuation, const Plan *plan, Continuing continuing)
{
    bool restores = restores_contexts(importer->frame);
    if (continuing == CONTINUE_ON_CONTEXT) {
        push_address(importer, member_place(importer, continuation, plan->context).address);
        push_address(importer, header_place(importer, continuation, "Flags").address);
    }
    push_address(importer, member_place(importer, continuation, plan->execution_context).address);
    push_operand(importer, ir_int32(!restores));
    for (uint32_t slot = SLOT_EXECUTION_CONTEXT; slot <= SLOT_SYNCHRONIZATION_CONTEXT; slot++) {
        if (restores)
            push_slot(importer, hidden_slot(importer->frame, slot));
        else
            push_operand(importer, ir_null());
    }
    call_method(importer, continuing == CONTINUE_ON_CONTEXT
                              ? CORE_CACHED(async_helper("FinishSuspensionWithContinuationContext"))
                              : CORE_CACHED(async_helper("FinishSuspensionNoContinuationContext")));
}

static IrOperand emit_suspension(Importer *importer, const Plan *plan, const SuspensionPoint *point, const Await *await)
{
    IrBuilder *builder = &importer->builder;
    Value callee = scalar_value(ir_load(builder, STORAGE_REFERENCE, pending_cell(), ALIAS_RUNTIME));
    ir_store(builder, STORAGE_I64, pending_cell(), ir_int64(0), ALIAS_RUNTIME);
    IrOperand own = importer->frame->async->is_resumer ? hidden_slot(importer->frame, SLOT_CONTINUATION)->value.operand
                                                       : new_object(importer, plan->type);
    store_place(importer, header_place(importer, callee.operand, "Next"), scalar_value(own));
    store_place(importer, header_place(importer, own, "ResumeInfo"), scalar_value(ir_symbol(&point->resume_info)));
    store_place(importer, header_place(importer, own, "Flags"), scalar_value(ir_int32(point->flags)));
    store_place(importer, header_place(importer, own, "State"), scalar_value(ir_int32(point - plan->points)));
    save_values(importer, own, plan, point, await);
    save_contexts(importer, own, plan, point->site.continuing);
    return own;
}

static void leave_suspended(Importer *importer, IrOperand continuation)
{
    Frame *frame = importer->frame;
    if (frame->async->is_resumer) {
        ir_emit(&importer->builder, IR_RETURN, NULL, continuation, ir_none);
        return;
    }
    ir_store(&importer->builder, STORAGE_REFERENCE, pending_cell(), continuation, ALIAS_RUNTIME);
    push_unreached(importer, frame->signature->result);
    import_return(importer);
}

static const SuspensionPoint *find_point(const Plan *plan_or_null, const Await *await)
{
    for (uint32_t index = 0; plan_or_null && index < plan_or_null->point_count; index++)
        if (plan_or_null->points[index].site.offset == await->site.offset)
            return &plan_or_null->points[index];
    return NULL;
}

void async_finish_frame(Importer *importer)
{
    IrBuilder *builder = &importer->builder;
    Frame *frame = importer->frame;
    if (!frame->async || !frame->async->awaits.count)
        return;
    const Plan *plan = plan_of(importer);
    reserve_temporaries(importer);
    VECTOR_EACH (await, &frame->async->awaits) {
        const SuspensionPoint *point = find_point(plan, await);
        importer->stack.count = frame->stack_base;
        importer->is_dead = false;
        importer->weight = await->weight;
        builder->origin.offset = await->site.offset;
        ir_enter_block(builder, await->suspension);
        if (point)
            leave_suspended(importer, emit_suspension(importer, plan, point, await));
        else
            ir_emit(builder, IR_UNREACHABLE, NULL, ir_none, ir_none);
    }
}

/* Resuming */

void async_split_blocks(Importer *importer)
{
    enum { ADDED = UINT32_MAX };
    BodyScan *scan = &importer->frame->scan;
    const Plan *plan = plan_of(importer);
    require(importer, plan != NULL);
    for (const SuspensionPoint *point = plan->points; point < plan->points + plan->point_count; point++)
        if (!scan->block_numbers[point->site.next])
            scan->block_numbers[point->site.next] = ADDED;
    const ScannedBlock *old = scan->blocks.items;
    memset(&scan->blocks, 0, sizeof scan->blocks);
    for (uint32_t offset = 0; offset < scan->body.code.size; offset++) {
        uint32_t number = scan->block_numbers[offset];
        if (!number)
            continue;
        VECTOR_PUSH_IN(importer->arena, &scan->blocks,
                       number == ADDED ? (ScannedBlock){.offset = offset} : old[number - 1]);
        scan->block_numbers[offset] = (uint32_t)scan->blocks.count;
    }
}

/* CoreLib has added this method to the exception's trace already. */
static void throw_if_failed(Importer *importer, Place slot, int32_t region)
{
    IrBuilder *builder = &importer->builder;
    IrBlock *succeeded = ir_new_block(builder);
    IrOperand exception = load_place(importer, slot).operand;
    leave_if(importer, IR_EQUAL, exception, ir_null(), succeeded);
    builder->block->region = region;
    zero_place(importer, slot);
    IR_CALL_HELPER(builder, HELPER_RETHROW, STORAGE_VOID, exception);
    ir_enter_block(builder, succeeded);
}

static void push_member(Importer *importer, IrOperand continuation, Member member)
{
    if (member.offset)
        push(importer, load_place(importer, member_place(importer, continuation, member)));
    else
        push_unreached(importer, member.type);
}

static void emit_resumption(Importer *importer, const Plan *plan, const SuspensionPoint *point, IrBlock *block)
{
    Frame *frame = importer->frame;
    IrOperand continuation = hidden_slot(importer->frame, SLOT_CONTINUATION)->value.operand;
    Label *label = label_at(importer, point->site.next);
    importer->builder.origin.offset = point->site.offset;
    regions_open(importer, label->region);
    ir_enter_block(&importer->builder, block);
    importer->is_dead = false;
    for (uint32_t slot = 0; slot < slot_count(frame); slot++)
        if (point->keeps_slot[slot])
            assign_slot(importer, &frame->slots[slot],
                        load_place(importer, member_place(importer, continuation, plan->slots[slot])));
    if (importer->watch)
        watcher.resume(importer->watch, point->site.offset);
    if (point->is_protected)
        throw_if_failed(importer, member_place(importer, continuation, plan->exception), label->region);
    for (uint32_t index = 0; index < point->depth; index++)
        push_member(importer, continuation, point->stack[index]);
    if (point->site.drops_awaiter)
        drop(importer, 1);
    if (!point->site.drops_result)
        push_member(importer, continuation, point->result);
    flow_goto(importer, label);
    importer->stack.count = 0;
}

void async_resume(Importer *importer)
{
    const Plan *plan = plan_of(importer);
    IrBlock **blocks = ARENA_ARRAY(importer->arena, IrBlock *, plan->point_count);
    for (uint32_t index = 0; index < plan->point_count; index++)
        blocks[index] = ir_new_block(&importer->builder);
    Place state = header_place(importer, hidden_slot(importer->frame, SLOT_CONTINUATION)->value.operand, "State");
    ir_switch(&importer->builder, load_place(importer, state).operand, blocks, plan->point_count);
    for (uint32_t index = 0; index < plan->point_count; index++)
        emit_resumption(importer, plan, &plan->points[index], blocks[index]);
}
