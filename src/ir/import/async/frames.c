/* Entering and leaving a frame that may suspend. */
#include "ir/import/async/async.h"
#include "ir/stubs.h"
#include "ir/watch.h"
#include "types/assembly.h"

#define THREAD "System.Threading.Thread"

/* Code that is only read needs no more than its variant's signature. */
void async_start_frame(Importer *importer, Frame *frame)
{
    AsyncRole role = async_role(frame->method);
    if (role <= ASYNC_TASK_ENTRY || watcher.is_passive)
        return;
    const Stub *stub = stub_of(frame->method);
    frame->async = ARENA_NEW(importer->arena, AsyncFrame);
    *frame->async = (AsyncFrame){
        .role = role, .is_resumer = stub && stub->kind == STUB_RESUMER, .refusals = loader_refusal_count()};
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

/* Only the optimising tier inlines what may suspend, so the import that plan_of() starts never starts another. */
bool async_allows_inlining(const Importer *importer, Method *method)
{
    AsyncRole role = async_role(method);
    return role == ASYNC_NONE ||
           (is_optimizing(importer) && (role != ASYNC_BODY || regions_have_room(importer, MOST_INLINED_CLAUSES + 1)));
}

/* What the thread has now, of the context that the slot keeps. */
static Value current_context(Importer *importer, uint32_t slot)
{
    Field *field = slot == SLOT_EXECUTION_CONTEXT ? CORE_CACHED(core_field(THREAD, "_executionContext"))
                                                  : CORE_CACHED(core_field(THREAD, "_synchronizationContext"));
    return load_place(importer, field_place(importer, hidden_slot(importer->frame, SLOT_THREAD)->value.operand, field));
}

/* A frame that this one is inlined in may have found it already. */
static void push_thread(Importer *importer)
{
    const Frame *outer = importer->frame->caller;
    while (outer && !restores_contexts(outer))
        outer = outer->caller;
    if (outer)
        push_slot(importer, hidden_slot(outer, SLOT_THREAD));
    else
        call_method(importer, CORE_CACHED(core_method(THREAD, "get_CurrentThreadAssumedInitialized", 0)));
}

void emit_context_capture(Importer *importer)
{
    push_thread(importer);
    assign_slot(importer, hidden_slot(importer->frame, SLOT_THREAD), pop(importer));
    for (uint32_t slot = SLOT_EXECUTION_CONTEXT; slot <= SLOT_SYNCHRONIZATION_CONTEXT; slot++)
        assign_slot(importer, hidden_slot(importer->frame, slot), current_context(importer, slot));
}

/* Few methods change either, so CoreLib is called only if this one has. */
void emit_context_restoration(Importer *importer)
{
    IrBuilder *builder = &importer->builder;
    IrBlock *changed = ir_new_cold_block(builder), *done = ir_new_block(builder);
    for (uint32_t slot = SLOT_EXECUTION_CONTEXT; slot <= SLOT_SYNCHRONIZATION_CONTEXT; slot++)
        leave_if(importer, IR_NOT_EQUAL, current_context(importer, slot).operand,
                 hidden_slot(importer->frame, slot)->value.operand, changed);
    ir_jump(builder, done);
    ir_enter_block(builder, changed);
    push_operand(importer, ir_int32(false));
    for (uint32_t slot = SLOT_THREAD; slot <= SLOT_SYNCHRONIZATION_CONTEXT; slot++)
        push_slot(importer, hidden_slot(importer->frame, slot));
    call_method(importer, CORE_CACHED(async_helper("RestoreContexts")));
    join(importer, done);
}

/* The result goes into the caller's continuation, or into the task. */
static void return_from_resumer(Importer *importer)
{
    Type *type = importer->frame->signature->result;
    require(importer, importer->stack.count == (type->storage != STORAGE_VOID));
    if (type->storage != STORAGE_VOID) {
        Place place = {sized_type(importer, type), hidden_slot(importer->frame, SLOT_RESULT)->value.operand, ALIAS_DATA,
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
    if (frame->async->role == ASYNC_VERSION && frame->instruction.next != frame->async->after_plain_return)
        await_transparently(importer, async_declared(frame->method)->signature->result);
    if (restores_contexts(frame)) {
        regions_leave(importer, frame->exit.region);
        emit_context_restoration(importer);
    }
    import_return(importer);
}
