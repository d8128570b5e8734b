#include "inspect/profile/probes.h"

#include "inspect/profile/budgets.h"
#include "inspect/profile/lookups.h"
#include "inspect/profile/user_code.h"
#include "ir/async.h"
#include "ir/host.h"
#include "ir/passes/graph.h"
#include "ir/rewrite.h"
#include "ir/stubs.h"
#include "types/core.h"
#include "vm/machine.h"

#include <string.h>

/* The methods of CoreLib that run work which was handed over earlier, perhaps by another thread. The first argument
 * gives the work, and its site tells which of the user's lines asked for it. */
static const struct {
    const char *type, *method;
    uint32_t parameter_count;
    bool starts_thread;
} resumers[] = {
    {"Task", "ExecuteWithThreadLocal", 2, false},
    {"AsyncStateMachineBox`1", "MoveNext", 1, false},
    {"RuntimeAsyncTask`1", "DispatchContinuations", 0, false},
    {"QueueUserWorkItemCallback", "Execute", 0, false},
    {"QueueUserWorkItemCallback`1", "Execute", 0, false},
    {"QueueUserWorkItemCallbackDefaultContext", "Execute", 0, false},
    {"QueueUserWorkItemCallbackDefaultContext`1", "Execute", 0, false},
    {"TimerQueueTimer", "CallCallback", 1, false},
    {"Thread", "StartCallback", 1, true},
};

static Code resume, resume_thread;

typedef struct {
    IrFunction *function;
    Trace trace;                /* Scratch. */
    const InlineFrame *checked; /* The latest frame asked about, and the answer. */
    bool is_checked_users;

    /* Contexts. `base` is what its own probes add to, and `node` the same path as a node alone. */
    IrVariable *on_entry, *base, *node;
    bool calls_from_users_code, changes_context;
    IrOrigin announced; /* The origin whose context was last stored in this block. */

    /* Where `node` is set already: at the start of each imported block, or NULL if the prologue sets it; and here. */
    bool *starts_with_node, has_node;
    uint32_t block_count;
} Instrumenter;

void probes_start(void)
{
    lookups_start();
    resume = machine_foreign_stub((const void *)tally_resume, CALL_LEAF, 0);
    resume_thread = machine_foreign_stub((const void *)tally_resume_thread, CALL_LEAF, 0);
}

static Code resumer_of(Method *method)
{
    if (stub_of(method) && stub_of(method)->kind == STUB_RESUMER)
        return resume;
    if (method->owner->assembly != core.assembly || method->kind != METHOD_DEFINED)
        return NULL;
    for (size_t index = 0; index < COUNT_OF(resumers); index++)
        if (!strcmp(method->name, resumers[index].method) && !strcmp(method->owner->name, resumers[index].type) &&
            method->signature->parameters.count == resumers[index].parameter_count)
            return resumers[index].starts_thread ? resume_thread : resume;
    return NULL;
}

/* A budget's method is compiled when it first runs, which is how one knows that it did. */
bool probes_forbid_inlining(Method *method)
{
    return resumer_of(method) || budgets_watch(async_declared(method));
}

/* Probes */

/* What the compiler made, such as a record's Equals, has no line, and counts as a library. */
static bool frame_of(CodePlace place, CallFrame *frame)
{
    Assembly *assembly = place.method->owner->assembly;
    if (place.method->kind != METHOD_DEFINED || !assembly_is_users(assembly))
        return false;
    SourcePosition position;
    *frame =
        (CallFrame){place, !assembly_pdb(assembly) || place_position(place, &position), budgets_watch(place.method)};
    return frame->is_located || frame->is_watched;
}

Probe *probe_of_trace(Method *function, const Trace *trace, Type *type_or_null)
{
    CallFrame frames[trace->count + 1];
    uint32_t count = 0;
    for (size_t index = trace->count; index-- > 0;)
        count += frame_of((CodePlace){trace->items[index].method, trace->items[index].offset}, &frames[count]);
    Probe *probe = near_allocate(sizeof(Probe) + count * sizeof(CallFrame));
    *probe = (Probe){.function = function, .type = type_or_null, .frame_count = count};
    if (trace->count)
        probe->place = (CodePlace){trace->items->method, trace->items->offset};
    memcpy(probe->frames, frames, count * sizeof(CallFrame));
    return probe;
}

static const Probe *probe_at(Instrumenter *instrumenter, IrOrigin origin, Type *type_or_null)
{
    instrumenter->trace.count = 0;
    /* A stub is inlined only at times, so its caller must not stand for it. */
    bool is_stub = origin.frame && origin.frame->method->kind != METHOD_DEFINED;
    for (; origin.frame; origin = (IrOrigin){origin.frame->caller, origin.frame->caller_offset})
        VECTOR_PUSH_IN(instrumenter->function->arena, &instrumenter->trace,
                       (TraceFrame){origin.frame->method, origin.offset, false});
    Probe *probe = probe_of_trace(instrumenter->function->method, &instrumenter->trace, type_or_null);
    if (is_stub)
        probe->place = (CodePlace){0};
    return probe;
}

static bool is_in_users_code(Instrumenter *instrumenter, IrOrigin origin)
{
    if (origin.frame != instrumenter->checked) {
        const InlineFrame *frame = instrumenter->checked = origin.frame;
        CallFrame ignored;
        while (frame && !frame_of((CodePlace){frame->method, 0}, &ignored))
            frame = frame->caller;
        instrumenter->is_checked_users = frame;
    }
    return instrumenter->is_checked_users;
}

/* Instructions */

static bool allocates(const IrInstruction *instruction)
{
    return instruction->op == IR_NEW_OBJECT || instruction->op == IR_NEW_VECTOR;
}

static bool may_allocate_inside(const IrInstruction *instruction)
{
    if (instruction->op != IR_CALL)
        return instruction->op == IR_INITIALIZE_CLASS;
    const void *target = instruction->a.kind == OPERAND_SYMBOL ? instruction->a.symbol : NULL;
    return !instruction->call->is_leaf && target != ir_host.helpers[HELPER_LOOP_IS_HOT];
}

/* A baseline frame takes its own address only to hand itself over to a loop entry. */
static bool leaves_function(const IrInstruction *instruction)
{
    return instruction->op == IR_RETURN || instruction->op == IR_FRAME_ADDRESS ||
           (instruction->op == IR_CALL && instruction->call->is_tail);
}

static bool has_filter(const IrFunction *function)
{
    for (uint32_t index = 0; index < function->region_count; index++)
        if (function->regions[index].kind == CLAUSE_FILTER)
            return true;
    return false;
}

/* A filter shares only its method's memory. */
static IrVariable *keep(IrBuilder *builder, IrOperand context)
{
    if (!has_filter(builder->function))
        return context.variable;
    IrVariable *memory = ir_new_memory(builder->function, core.native_int);
    ir_store(builder, STORAGE_I64, ir_address_of(memory), context, ALIAS_DATA);
    return memory;
}

static IrOperand kept(IrBuilder *builder, IrVariable *context)
{
    return context->in_memory ? ir_load(builder, STORAGE_I64, ir_address_of(context), ALIAS_DATA)
                              : ir_variable(context);
}

static IrOperand load_context(IrBuilder *builder)
{
    return ir_load(builder, STORAGE_I64, ir_thread_local(&tally.context), ALIAS_RUNTIME);
}

static void store_context(IrBuilder *builder, IrOperand context)
{
    ir_store(builder, STORAGE_I64, ir_thread_local(&tally.context), context, ALIAS_RUNTIME);
}

static void announce_call(Instrumenter *instrumenter, IrBuilder *builder, IrOrigin origin)
{
    if (!is_in_users_code(instrumenter, origin))
        origin = (IrOrigin){NULL, 1};
    if (origin.frame == instrumenter->announced.frame && origin.offset == instrumenter->announced.offset)
        return;
    instrumenter->announced = origin;
    if (origin.frame && !instrumenter->has_node) {
        ir_move(builder, instrumenter->node, emit_entering(builder, kept(builder, instrumenter->base)));
        instrumenter->has_node = true;
    }
    IrOperand context = kept(builder, origin.frame ? instrumenter->node : instrumenter->base);
    if (origin.frame)
        context = ir_binary(builder, IR_ADD, context, ir_symbol(probe_at(instrumenter, origin, NULL)));
    store_context(builder, context);
}

static void count_object(Instrumenter *instrumenter, IrBuilder *builder, const IrInstruction *allocation)
{
    bool has_node = instrumenter->node && instrumenter->has_node;
    IrVariable *context = has_node ? instrumenter->node : instrumenter->base;
    emit_counting(builder, allocation, context ? kept(builder, context) : load_context(builder), has_node,
                  probe_at(instrumenter, allocation->origin, allocation->type));
}

static void add_prologue(Instrumenter *instrumenter, IrBuilder *builder)
{
    IrFunction *function = instrumenter->function;
    IrOperand context = load_context(builder);
    instrumenter->on_entry = instrumenter->base = keep(builder, context);
    Code resumer = function->is_loop_entry ? NULL : resumer_of(function->method);
    if (resumer) {
        IrOperand arguments[] = {ir_variable(function->parameters.items[0]), context};
        context = ir_call_leaf(builder, resumer, STORAGE_I64, arguments, 2);
        store_context(builder, context);
        instrumenter->base = keep(builder, context);
    }
    if (instrumenter->starts_with_node)
        instrumenter->node = ir_new_variable(function, STORAGE_I64);
    else if (instrumenter->calls_from_users_code)
        instrumenter->node = keep(builder, emit_entering(builder, context));
}

static bool is_pad(const IrFunction *function, const IrBlock *block)
{
    for (uint32_t index = 0; index < function->region_count; index++)
        if (function->regions[index].pad == block || function->regions[index].filter == block)
            return true;
    return false;
}

static void start_block(Instrumenter *instrumenter, IrBuilder *builder)
{
    instrumenter->announced = (IrOrigin){0};
    instrumenter->has_node = !instrumenter->starts_with_node || instrumenter->starts_with_node[builder->block->index];
    if (builder->block == instrumenter->function->first_block &&
        (instrumenter->changes_context || instrumenter->function->region_count))
        add_prologue(instrumenter, builder);
    else if (builder->block->is_cold && is_pad(instrumenter->function, builder->block))
        store_context(builder, kept(builder, instrumenter->base));
}

static void instrument_instruction(void *context, IrBuilder *builder, IrInstruction *instruction)
{
    Instrumenter *instrumenter = context;
    if (!builder->block->last && builder->block->index < instrumenter->block_count)
        start_block(instrumenter, builder);
    bool hands_over = builder->block->last && builder->block->last->op == IR_FRAME_ADDRESS;
    if (instrumenter->changes_context && leaves_function(instruction))
        store_context(builder, kept(builder, instrumenter->on_entry));
    else if (instrumenter->calls_from_users_code && may_allocate_inside(instruction) && !hands_over)
        announce_call(instrumenter, builder, instruction->origin);
    ir_append(builder, instruction);
    if (allocates(instruction))
        count_object(instrumenter, builder, instruction);
}

static bool needs_node(Instrumenter *instrumenter, const IrBlock *block)
{
    IR_EACH_INSTRUCTION (instruction, block)
        if (may_allocate_inside(instruction) && is_in_users_code(instrumenter, instruction->origin))
            return true;
    return false;
}

/* Many runs of a function call nothing, such as those at the leaves of a recursion. So the node is looked up where it
 * is first needed, unless that would be in a loop or in many places. */
static bool *plan_late_lookups(Instrumenter *instrumenter)
{
    enum { MOST_LOOKUPS = 4 };
    IrFunction *function = instrumenter->function;
    Graph graph = graph_of(function);
    bool *at_start = ARENA_ARRAY(function->arena, bool, function->block_count);
    bool *at_end = ARENA_ARRAY(function->arena, bool, function->block_count), has_met_loop = false;
    uint32_t lookups = 0;
    VECTOR_EACH (block, &graph.order) {
        GraphNode *node = &graph.nodes[(*block)->index];
        bool is_set = !node->is_entered_from_outside, needs = needs_node(instrumenter, *block);
        VECTOR_EACH (predecessor, &node->predecessors) {
            is_set &= at_end[(*predecessor)->index];
            has_met_loop |= graph.nodes[(*predecessor)->index].position >= node->position;
        }
        if (needs && !is_set && !(*block)->is_cold && (has_met_loop || ++lookups > MOST_LOOKUPS))
            return NULL;
        at_start[(*block)->index] = is_set;
        at_end[(*block)->index] = is_set || needs;
    }
    return at_start;
}

void probes_instrument(IrFunction *function)
{
    Instrumenter instrumenter = {.function = function, .block_count = function->block_count};
    IR_EACH_BLOCK (block, function)
        instrumenter.calls_from_users_code = instrumenter.calls_from_users_code || needs_node(&instrumenter, block);
    instrumenter.changes_context = instrumenter.calls_from_users_code || resumer_of(function->method);
    if (instrumenter.calls_from_users_code && function->tier == TIER_OPTIMIZED && !has_filter(function))
        instrumenter.starts_with_node = plan_late_lookups(&instrumenter);
    ir_rewrite(function, instrument_instruction, &instrumenter);
}
