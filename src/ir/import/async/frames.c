/* Entering and leaving a frame that may suspend. */
#include "ir/import/async/async.h"
#include "ir/stubs.h"
#include "ir/watch.h"

#define THREAD "System.Threading.Thread"

/* Code that is only read needs no more than its variant's signature. */
void async_start_frame(Importer *importer, Frame *frame)
{
    AsyncRole role = async_role(frame->method);
    if (role <= ASYNC_TASK_ENTRY || watcher.is_passive)
        return;
    const Stub *stub = stub_of(frame->method);
    frame->async = ARENA_NEW(importer->arena, AsyncFrame);
    *frame->async = (AsyncFrame){.role = role, .is_resumer = stub && stub->kind == STUB_RESUMER};
    Type **types = ARENA_ARRAY(importer->arena, Type *, SLOT_SYNCHRONIZATION_CONTEXT + 1);
    types[SLOT_THREAD] = types[SLOT_EXECUTION_CONTEXT] = types[SLOT_SYNCHRONIZATION_CONTEXT] = core.object;
    if (frame->async->is_resumer) {
        types[SLOT_RESULT] = type_byref_to(core.uint8);
        frame->hidden_types = (TypeList){types, SLOT_RESULT + 1};
    } else if (role == ASYNC_BODY) {
        frame->hidden_types = (TypeList){types, SLOT_SYNCHRONIZATION_CONTEXT + 1};
    }
}

bool is_resumer(const Frame *frame)
{
    return frame->async && frame->async->is_resumer;
}

/* A resumer's caller sees to the contexts itself. */
bool restores_contexts(const Frame *frame)
{
    return frame->async && frame->async->role == ASYNC_BODY && !frame->async->is_resumer;
}

/* Only the optimising tier inlines what may suspend, so the import that need_plan() starts never starts another. */
bool async_allows_inlining(const Importer *importer, Method *method)
{
    AsyncRole role = async_role(method);
    return role == ASYNC_NONE ||
           (is_optimizing(importer) && (role != ASYNC_BODY || regions_have_room(importer, MOST_INLINED_CLAUSES + 1)));
}

void emit_context_capture(Importer *importer)
{
    call_method(importer, CORE_CACHED(core_method(THREAD, "get_CurrentThreadAssumedInitialized", 0)));
    assign_slot(importer, hidden_slot(importer, SLOT_THREAD), pop(importer));
    IrOperand thread = hidden_slot(importer, SLOT_THREAD)->value.operand;
    Place execution = field_place(importer, thread, CORE_CACHED(core_field(THREAD, "_executionContext")));
    assign_slot(importer, hidden_slot(importer, SLOT_EXECUTION_CONTEXT), load_place(importer, execution));
    Place synchronization = field_place(importer, thread, CORE_CACHED(core_field(THREAD, "_synchronizationContext")));
    assign_slot(importer, hidden_slot(importer, SLOT_SYNCHRONIZATION_CONTEXT), load_place(importer, synchronization));
}

void emit_context_restoration(Importer *importer)
{
    push_operand(importer, ir_int32(false));
    for (uint32_t slot = SLOT_THREAD; slot <= SLOT_SYNCHRONIZATION_CONTEXT; slot++)
        push_slot(importer, hidden_slot(importer, slot));
    call_method(importer, CORE_CACHED(async_helper("RestoreContexts")));
}

/* The result goes into the caller's continuation, or into the task. */
static void return_from_resumer(Importer *importer)
{
    Type *type = importer->frame->signature->result;
    require(importer, importer->stack.count == (type->storage != STORAGE_VOID));
    if (type->storage != STORAGE_VOID) {
        Place place = {sized_type(importer, type), hidden_slot(importer, SLOT_RESULT)->value.operand, ALIAS_DATA,
                       false};
        store_place(importer, place, coerce(importer, pop(importer), type));
    }
    ir_emit(&importer->builder, IR_RETURN, NULL, ir_null(), ir_none);
}

void async_return(Importer *importer)
{
    Frame *frame = importer->frame;
    if (frame->async->is_resumer) {
        return_from_resumer(importer);
        return;
    }
    if (frame->async->role == ASYNC_VERSION &&
        (!frame->instruction.offset || frame->instruction.offset != frame->async->plain_return))
        await_transparently(importer, async_declared(frame->method)->signature->result);
    if (restores_contexts(frame)) {
        regions_leave(importer, frame->exit.region);
        emit_context_restoration(importer);
    }
    import_return(importer);
}
