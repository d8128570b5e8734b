#include "inspect/profile/profiler.h"

#include "base/settings.h"
#include "inspect/profile/probes.h"
#include "ir/async.h"
#include "ir/rewrite.h"
#include "ir/watch.h"
#include "vm/machine.h"
#include "vm/observer.h"

#include <string.h>

static ProfilerOptions *chosen;
static Method *main_method;
static Code look_at_heap, before_console_write;

static void start(Method *main)
{
    main_method = main;
    user_code_start(main->owner->assembly, &chosen->user_code);
    probes_start();
    if (chosen->counts_copies)
        copies_start();
    look_at_heap = machine_foreign_stub((const void *)heap_history_look, CALL_RUNTIME, 0);
    if (chosen->started)
        chosen->started();
    if (chosen->before_console_write)
        before_console_write = machine_foreign_stub((const void *)chosen->before_console_write, CALL_LEAF, 0);
}

/* The baseline tier keeps a method's variables alive throughout. A loop entry takes them over in its first block. */
static void keep_variables_alive(IrBuilder *builder)
{
    IrFunction *function = builder->function;
    VECTOR_EACH (variable, &function->variables)
        if ((*variable)->is_source && !(*variable)->in_memory && (*variable)->storage == STORAGE_REFERENCE)
            ir_emit(builder, IR_KEEP_ALIVE, NULL, ir_variable(*variable), ir_none);
    if (function->is_loop_entry)
        IR_EACH_INSTRUCTION (instruction, function->first_block)
            if (instruction->op == IR_LOAD && instruction->storage == STORAGE_REFERENCE)
                ir_emit(builder, IR_KEEP_ALIVE, NULL, ir_variable(instruction->result), ir_none);
}

/* Many programs hold most just before Main returns, in variables that are gone a moment later. */
static void look_before_return(void *unused, IrBuilder *builder, IrInstruction *instruction)
{
    (void)unused;
    if (instruction->op == IR_RETURN) {
        ir_call(builder, ir_symbol(look_at_heap), STORAGE_VOID, NULL, 0);
        if (builder->function->tier == TIER_OPTIMIZED)
            keep_variables_alive(builder);
    }
    ir_append(builder, instruction);
}

static void announce_write(void *unused, IrBuilder *builder, IrInstruction *instruction)
{
    (void)unused;
    if (builder->block == builder->function->first_block && !builder->block->last)
        ir_call_leaf(builder, before_console_write, STORAGE_VOID, NULL, 0);
    ir_append(builder, instruction);
}

static bool writes_to_console(const Method *method)
{
    return before_console_write && method->owner->assembly->is_framework &&
           !strcmp(method->name, "WriteFromConsoleStream");
}

static void instrument(IrFunction *function)
{
    budgets_note_run(async_declared(function->method));
    probes_instrument(function);
    if (function->method == main_method)
        ir_rewrite(function, look_before_return, NULL);
    if (writes_to_console(function->method))
        ir_rewrite(function, announce_write, NULL);
}

static bool forbids_inlining(Method *method)
{
    return probes_forbid_inlining(method) || writes_to_console(method);
}

void profiler_install(ProfilerOptions *options)
{
    chosen = options;
    settings.disabled_passes |= 1U << PASS_ESCAPE; /* Counts must not depend on the tier. */
    budgets_start(&options->budgets);
    tally_start();
    heap_history_start();
    gc_watcher.made = tally_runtime_object;
    observer.start = start;
    observer.instrument = instrument;
    watcher.forbids_inlining = forbids_inlining;
    watcher.mark = options->counts_copies ? copies_mark : NULL;
}

const ProfileSummary *profiler_finish(void)
{
    threads_stop_world();
    loader_host = NULL; /* Reading code for the report must run none of the program's handlers. */
    return profile_summarize(&chosen->budgets);
}
