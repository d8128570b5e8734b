/* Between tasks and variants: the body of a method marked async as other code calls it, and that of an adapter. */
#include "ir/import/async/async.h"
#include "ir/stubs.h"
#include "types/async.h"

#define AWAIT_STATE "System.Runtime.CompilerServices.AsyncHelpers+RuntimeAsyncAwaitState"
#define STACK_STATE "System.Runtime.CompilerServices.AsyncHelpers+RuntimeAsyncStackState"

void emit_async_adapter(Importer *importer, const Stub *stub)
{
    push_arguments(importer, 0);
    (stub->kind == STUB_ASYNC_OVERRIDE ? call_virtual : call_method)(importer, stub->target);
    await_transparently(importer, stub->target->signature->result);
}

/* CoreLib notes what the innermost callee awaits in a record of this frame. Gives the thread's list of them. */
static IrOperand push_await_state(Importer *importer)
{
    Field *field = CORE_CACHED(core_field("System.Runtime.CompilerServices.AsyncHelpers", "t_runtimeAsyncAwaitState"));
    IrOperand state = static_address(importer, field);
    IrVariable *record = ir_new_memory(importer->function, CORE_CACHED(core_type(STACK_STATE)));
    push_address(importer, state);
    push_address(importer, ir_address_of(record));
    call_method(importer, CORE_CACHED(core_method(AWAIT_STATE, "Push", 1)));
    return state;
}

static void pop_await_state(Importer *importer, IrOperand state)
{
    regions_leave(importer, IR_NO_REGION);
    push_address(importer, state);
    call_method(importer, CORE_CACHED(core_method(AWAIT_STATE, "Pop", 0)));
}

static void return_completed(Importer *importer, IrOperand state, Type *task)
{
    pop_await_state(importer, state);
    const char *owner = task->is_value_type ? "System.Threading.Tasks.ValueTask" : "System.Threading.Tasks.Task";
    call_method(importer, task->arguments.count
                              ? method_instantiate(core_method(owner, "FromResult", 1), task->arguments)
                              : core_method(owner, "get_CompletedTask", 0));
    make_return(importer);
}

/* CoreLib finds the continuations by itself. */
static void return_suspended(Importer *importer, IrOperand state, Type *task)
{
    ir_store(&importer->builder, STORAGE_I64, pending_cell(), ir_int64(0), ALIAS_RUNTIME);
    push_address(importer, state);
    const char *maker = task->is_value_type ? "CreateRuntimeAsyncValueTask" : "CreateRuntimeAsyncTask";
    call_method(importer, async_helper_for(importer, maker, task));
    pop_await_state(importer, state);
    make_return(importer);
}

static void return_failed(Importer *importer, IrOperand state, Type *task)
{
    push_operand(importer, ir_load(&importer->builder, STORAGE_REFERENCE, ir_host.exception, ALIAS_RUNTIME));
    ir_store(&importer->builder, STORAGE_REFERENCE, ir_host.exception, ir_null(), ALIAS_RUNTIME);
    pop_await_state(importer, state);
    const char *maker = task->is_value_type ? "ValueTaskFromException" : "TaskFromException";
    call_method(importer, async_helper_for(importer, maker, task));
    make_return(importer);
}

void emit_task_entry(Importer *importer)
{
    IrBuilder *builder = &importer->builder;
    Type *task = importer->frame->signature->result;
    initialize_owner_on_entry(importer);
    IrOperand state = push_await_state(importer);
    regions_begin_stub(importer);
    IrRegion *region = importer->function->regions;
    region->kind = CLAUSE_CATCH;
    region->catch_type = core.object;

    push_arguments(importer, 0);
    call_method(importer, async_body(importer->frame->method));
    IrBlock *suspended = ir_new_block(builder);
    leave_if(importer, IR_NOT_EQUAL, ir_load(builder, STORAGE_I64, pending_cell(), ALIAS_RUNTIME), ir_int64(0),
             suspended);
    return_completed(importer, state, task);
    importer->is_dead = false;
    importer->weight = 0;
    ir_enter_block(builder, suspended);
    return_suspended(importer, state, task);
    ir_enter_block(builder, region->pad);
    return_failed(importer, state, task);
}
