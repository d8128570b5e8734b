#include "inspect/flow/survey.h"

#include "gc/heap.h"
#include "inspect/names/generated_names.h"
#include "ir/async.h"
#include "ir/host.h"
#include "ir/import.h"
#include "ir/import/facts.h"
#include "ir/watch.h"
#include "types/assembly.h"
#include "types/cast.h"
#include "types/core.h"

#include <string.h>

/* The importer's host. The IR is only read, so one address serves for all code. */

static Code no_code;
static Survey *current;

static void prepare_no_type(Type *type)
{
    (void)type;
}

static void prepare_no_entry(Method *method)
{
    (void)method;
}

static Code no_address(Method *method)
{
    (void)method;
    return no_code;
}

static bool closed_delegate(Type *delegate_type, Method *method, DelegateForm *form, Error *error)
{
    (void)delegate_type, (void)method, (void)error;
    *form = (DelegateForm){no_code, NULL};
    return true;
}

static bool bind_nothing(Method *method, const IrOperand *arguments, uint32_t count, ForeignCall *call, Error *error)
{
    (void)method, (void)arguments, (void)count, (void)error;
    *call = (ForeignCall){no_code, false};
    return true;
}

static Code bind_no_target(const IrOperand *arguments, uint32_t count)
{
    (void)arguments, (void)count;
    return no_code;
}

static uint32_t no_stack_words(const IrOperand *arguments, uint32_t count)
{
    (void)arguments, (void)count;
    return 0;
}

/* No watched method is inlined, so each import reads one method. */
static bool watch_all(const Method *method)
{
    (void)method;
    return true;
}

static void *begin_watching(IrBuilder *builder, const WatchedSlot *slots, uint32_t count)
{
    (void)builder, (void)slots, (void)count;
    return current;
}

static StepFacts *facts_at(const Survey *survey, uint32_t offset)
{
    return &survey->facts[step_at(survey->flow, offset) - survey->flow->steps];
}

/* The importer may take the next instruction along with this one, unannounced. */
static void note_reached(void *survey, const CilInstruction *instruction, const WatchedStack *stack)
{
    (void)stack;
    const BodyFlow *flow = ((Survey *)survey)->flow;
    StepFacts *facts = facts_at(survey, instruction->offset);
    facts->is_reached = true;
    if (instruction->op == CIL_LOAD_TOKEN && instruction->next < flow->body.code.size)
        facts[1].is_reached = true;
}

bool survey_start(Error *error)
{
    static const GcHost gc_host = {.prepare_type = prepare_no_type};
    no_code = near_allocate_code(1, 1);
    IrOperand no_cell = ir_symbol(near_allocate(sizeof(void *)));
    ir_host = (IrHost){.exception = no_cell,
                       .unwind_frame = no_cell,
                       .unwind_region = no_cell,
                       .unwind_landing = no_cell,
                       .native_target = no_cell,
                       .deferred_call = no_cell,
                       .prepare_type = prepare_no_type,
                       .prepare_entry = prepare_no_entry,
                       .method_address = no_address,
                       .hot_method_stub = no_address,
                       .delegate_form = closed_delegate,
                       .bind_foreign = bind_nothing,
                       .bind_native_target = bind_no_target,
                       .stack_words = no_stack_words};
    for (size_t helper = 0; helper < HELPER_COUNT; helper++)
        ir_host.helpers[helper] = no_code;
    watcher = (Watcher){watch_all, begin_watching, note_reached, .is_passive = true};
    return gc_start(&gc_host, error);
}

/* Boxes */

static Type *named_value_type(const BodyFlow *flow, const Step *step)
{
    Type *type = step_named_type(flow, step);
    if (type && type_nullable_underlying(type))
        return type_nullable_underlying(type);
    return type && type->is_value_type ? type : NULL;
}

Type *step_box_type(const BodyFlow *flow, const Step *step)
{
    return step_is(step, CIL_BOX) ? named_value_type(flow, step) : NULL;
}

Type *step_unboxed_as(const BodyFlow *flow, const Step *value)
{
    const Step *consumer = final_consumer(&value);
    return step_is(consumer, CIL_UNBOX_VALUE) || step_is(consumer, CIL_UNBOX) ? named_value_type(flow, consumer) : NULL;
}

static void read_boxes(Survey *survey, const IrFunction *function)
{
    IR_EACH_BLOCK (block, function)
        IR_EACH_INSTRUCTION (instruction, block) {
            if (instruction->op != IR_NEW_OBJECT || !instruction->type->is_value_type)
                continue;
            StepFacts *facts = facts_at(survey, instruction->origin.offset);
            facts->boxed = facts->is_reached ? instruction->type : NULL;
        }
}

bool box_escapes(const BodyFlow *flow, const Step *box)
{
    const Step *consumer = final_consumer(&box);
    if (!consumer)
        return false;
    const Method *callee = step_method(flow, consumer);
    if (callee && callee->owner->assembly == core.assembly &&
        (!strcmp(callee->name, "HasFlag") || !strcmp(callee->name, "ThrowIfNull")))
        return false;
    if (step_is(consumer, CIL_CALL_VIRTUAL) ||
        (callee && !method_is_static(callee) && !step_is(consumer, CIL_NEW_OBJECT)))
        return box->position > 0;
    CilOp op = consumer->instruction.op;
    return op != CIL_BRANCH_ON_ZERO && op != CIL_BRANCH_ON_COMPARE && op != CIL_COMPARE && op != CIL_UNBOX_VALUE &&
           op != CIL_POP;
}

static Type *boxed_receiver(const BodyFlow *flow, const Step *call)
{
    Type *type = step_is(call, CIL_CALL_VIRTUAL) ? step_constraint(flow, call) : NULL;
    Method *declared = type && type->is_value_type ? step_method(flow, call) : NULL;
    const Method *method = declared ? known_implementation(type, declared) : NULL;
    return method && method->owner != type && !(type->is_enum && !strcmp(method->name, "GetHashCode")) ? type : NULL;
}

static void guess_boxes(Survey *survey)
{
    const BodyFlow *flow = survey->flow;
    EACH_STEP (step, flow) {
        Type *type = step_box_type(flow, step);
        survey->facts[step - flow->steps] =
            (StepFacts){type && box_escapes(flow, step) ? type : boxed_receiver(flow, step), .is_reached = true};
    }
}

Survey *survey_method(Method *method, Arena *arena, Error *error)
{
    const BodyFlow *flow = body_flow_read(method, arena);
    if (!flow) {
        image_malformed(method->owner->assembly->image, "a method's CIL is invalid", error);
        return NULL;
    }
    Survey *survey = current = ARENA_NEW(arena, Survey);
    *survey = (Survey){flow, arena, ARENA_ARRAY(arena, StepFacts, flow->end - flow->steps), false};
    const IrFunction *function = ir_import(arena, async_body(method), NULL, error);
    if (function)
        read_boxes(survey, function);
    else
        guess_boxes(survey);
    return survey;
}

bool method_is_synthesized(const Method *method)
{
    if (*method->name == '<' || (type_is_state_machine(method->owner) && !strcmp(method->name, "MoveNext")))
        return false;
    return (*method->owner->name == '<' && generated_name_parse(method->owner->name).letter != GENERATED_FILE_TYPE) ||
           method_has_attribute(method, "System.Runtime.CompilerServices", "CompilerGeneratedAttribute");
}

/* Paths. A handler is taken to go on where it ends, which is where the C# compiler puts what follows it. */

static uint32_t successor_count(const BodyFlow *flow, const Step *step)
{
    bool goes_on = cil_falls_through(step->instruction.op) || step_is(step, CIL_END_FINALLY);
    return step->instruction.target_count + (goes_on && step + 1 < flow->end);
}

/* NULL where that way is folded away. */
static const Step *successor(const Survey *survey, const Step *step, uint32_t index)
{
    const BodyFlow *flow = survey->flow;
    const Step *next = index < step->instruction.target_count
                           ? step_at(flow, cil_target(flow->body.code, &step->instruction, index))
                           : step + 1;
    return survey_facts(survey, next)->is_reached ? next : NULL;
}

static bool throws(const Survey *survey, const Step *step)
{
    Method *callee = step_is_call(step) ? step_method(survey->flow, step) : NULL;
    if (!callee)
        return step_is(step, CIL_THROW) || step_is(step, CIL_RETHROW);
    bool is_exact = !method_is_virtual(callee) || step_is(step, CIL_CALL);
    return (is_exact && !facts_of(callee)->expander && facts_shape(callee, survey->arena) == SHAPE_NEVER_RETURNS) ||
           method_has_attribute(callee, "System.Diagnostics.CodeAnalysis", "DoesNotReturnAttribute");
}

static bool only_leads_to_throws(const Survey *survey, const Step *step)
{
    bool leads_on = false;
    for (uint32_t index = 0; index < successor_count(survey->flow, step); index++) {
        const Step *next = successor(survey, step, index);
        if (next && !survey_facts(survey, next)->is_on_throw_path)
            return false;
        leads_on |= next != NULL;
    }
    return leads_on && !step_is(step, CIL_END_FINALLY);
}

static bool is_exception(Type *type_or_null)
{
    return type_or_null && type_or_null->kind == ELEMENT_CLASS && type_can_cast(type_or_null, core.exception);
}

/* An exception's constructor, or a helper that makes one for its caller to throw. */
static bool makes_exception(Method *method)
{
    const Signature *signature = known_signature(method);
    return strcmp(method->name, ".ctor") ? signature && is_exception(signature->result) : is_exception(method->owner);
}

/* The second pass serves the branches that go back to a shared `throw`. A loop is never a throw path. */
static void find_throw_paths(Survey *survey)
{
    const BodyFlow *flow = survey->flow;
    bool is_helper = makes_exception(flow->method);
    for (int pass = 0; pass < 2; pass++)
        for (size_t index = (size_t)(flow->end - flow->steps); index-- > 0;) {
            StepFacts *facts = &survey->facts[index];
            if (facts->is_reached && !facts->is_on_throw_path)
                facts->is_on_throw_path = is_helper || only_leads_to_throws(survey, &flow->steps[index]) ||
                                          (pass == 0 && throws(survey, &flow->steps[index]));
        }
}

/* A step is unconditional if nothing that can return passes over it. */
static void find_unconditional_steps(Survey *survey)
{
    const BodyFlow *flow = survey->flow;
    const Step *furthest = flow->steps;
    EACH_STEP (step, flow) {
        StepFacts *facts = &survey->facts[step - flow->steps];
        if (!facts->is_reached || facts->is_on_throw_path)
            continue;
        facts->is_unconditional = furthest <= step;
        if (step_is(step, CIL_RETURN))
            furthest = flow->end;
        for (uint32_t index = 0; index < step->instruction.target_count; index++) {
            const Step *next = successor(survey, step, index);
            if (next && next > furthest && !survey_facts(survey, next)->is_on_throw_path)
                furthest = next;
        }
    }
}

/* Marks the steps from `head` that lead forwards to the branch back to it, provided that `head` does. In an iterator,
 * that way passes through the caller. */
static void mark_loop(Survey *survey, const Step *head, const Step *branch, bool is_iterator)
{
    size_t count = (size_t)(branch - head) + 1;
    bool *leads_there = memory_allocate(count);
    for (size_t index = count; index-- > 0;) {
        leads_there[index] = is_iterator || index == count - 1;
        for (uint32_t way = 0; way < successor_count(survey->flow, head + index); way++) {
            const Step *next = successor(survey, head + index, way);
            leads_there[index] |= next && next > head + index && next <= branch && leads_there[next - head];
        }
    }
    for (size_t index = 0; leads_there[0] && index < count; index++)
        survey->facts[head + index - survey->flow->steps].is_in_loop |= leads_there[index];
    free(leads_there);
}

static void find_loops(Survey *survey)
{
    bool is_iterator = type_is_iterator(survey->flow->method->owner);
    EACH_STEP (step, survey->flow)
        for (uint32_t index = 0; survey_facts(survey, step)->is_reached && index < step->instruction.target_count;
             index++) {
            const Step *head = successor(survey, step, index);
            if (head && head <= step)
                mark_loop(survey, head, step, is_iterator);
        }
}

const StepFacts *survey_paths(Survey *survey, const Step *step)
{
    if (!survey->has_paths) {
        survey->has_paths = true;
        find_throw_paths(survey);
        find_unconditional_steps(survey);
        find_loops(survey);
    }
    return survey_facts(survey, step);
}
