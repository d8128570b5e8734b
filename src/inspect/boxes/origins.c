#include "inspect/boxes/origins.h"

#include "inspect/names/generated_names.h"
#include "ir/async.h"
#include "types/assembly.h"
#include "types/comparison.h"
#include "types/core.h"

#include <string.h>

enum { MOST_VISITS = 128, ACCESS_FAMILY = 4 };

static const char generic_collections[] = "System.Collections.Generic";

/* Comparers */

static bool is_equality_comparer(const Type *type)
{
    return type_is_named(type, generic_collections, "EqualityComparer`1") ||
           type_is_named(type, generic_collections, "IEqualityComparer`1");
}

static bool is_order_comparer(const Type *type)
{
    return type_is_named(type, generic_collections, "Comparer`1") ||
           type_is_named(type, generic_collections, "IComparer`1");
}

Type *default_comparer_for(Type *type)
{
    bool is_equality = is_equality_comparer(type);
    if ((!is_equality && !is_order_comparer(type)) || type->arguments.count != 1)
        return NULL;
    return known_loaded(type_default_comparer(type->arguments.items[0], is_equality));
}

static bool gets_default_comparer(const Method *method_or_null)
{
    return method_or_null && !strcmp(method_or_null->name, "get_Default") &&
           default_comparer_for(method_or_null->owner);
}

bool call_has_comparer(const BodyFlow *flow, const Step *call)
{
    const Signature *signature = known_signature(step_method(flow, call));
    for (uint32_t index = 0; signature && index < signature->parameters.count; index++) {
        const Type *type = signature->parameters.items[index];
        const Step *argument = step_operand(call, call->operand_count - signature->parameters.count + index);
        bool is_default = !argument->alternative &&
                          (step_is(argument, CIL_NULL) || gets_default_comparer(step_method(flow, argument)));
        bool compares =
            is_equality_comparer(type) || is_order_comparer(type) || type_is_named(type, "System", "Comparison`1");
        if (compares && !is_default)
            return true;
    }
    return false;
}

/* The index */

static bool is_flow_of(const void *flow, const void *method)
{
    return ((const BodyFlow *)flow)->method == method;
}

const BodyFlow *origin_index_flow(OriginIndex *index, Method *method)
{
    BodyFlow *flow = table_find(&index->flows, method->stable_hash, is_flow_of, method);
    if (!flow && (flow = body_flow_read(method, &index->arena)))
        table_insert(&index->flows, method->stable_hash, flow);
    return flow;
}

static void index_step(OriginIndex *index, const BodyFlow *flow, const Step *step)
{
    CodePlace place = {flow->method, step->instruction.offset};
    bool reads = step_is(step, CIL_LOAD_FIELD) || step_is(step, CIL_LOAD_STATIC);
    const Field *field = reads ? NULL : step_field(flow, step);
    const Method *method = step_method(flow, step);
    if (field && field->owner->assembly == index->assembly)
        VECTOR_PUSH_IN(&index->arena, &index->field_writes[token_row(field->token)], place);
    if (method && method->token && method->owner->assembly == index->assembly)
        VECTOR_PUSH_IN(&index->arena, &index->method_uses[token_row(method->token)], place);
}

static void index_method(OriginIndex *index, Method *method)
{
    Arena arena = {0};
    Error error = {0};
    BodyFlow flow = {.method = method, .scope = scope_of_method(method)};
    if (method_read_body(method, &arena, &flow.body, &error))
        for (Step step = {0}; cil_decode(flow.body.code, step.instruction.next, &step.instruction);)
            index_step(index, &flow, &step);
    error_clear(&error);
    arena_free(&arena);
}

static void build_index(OriginIndex *index)
{
    if (index->field_writes)
        return;
    const Image *image = index->assembly->image;
    index->field_writes = ARENA_ARRAY(&index->arena, CodePlaces, image_row_count(image, TABLE_FIELD) + 1);
    index->method_uses = ARENA_ARRAY(&index->arena, CodePlaces, image_row_count(image, TABLE_METHOD_DEF) + 1);
    VECTOR_EACH (method, index->methods)
        index_method(index, *method);
}

void origin_index_free(OriginIndex *index)
{
    table_free(&index->flows);
    arena_free(&index->arena);
}

/* Tracing */

typedef struct {
    OriginIndex *index;
    Origins origins;
    const Step *visited[MOST_VISITS];
    uint32_t visit_count;
} Trace;

static void add_origin(Trace *trace, Origin origin)
{
    Origins *origins = &trace->origins;
    for (const Origin *other = origins->items; other < origins->items + origins->count; other++)
        if (other->type == origin.type && other->is_exact == origin.is_exact &&
            other->has_comparer == origin.has_comparer)
            return;
    if (known_loaded(origin.type) && origins->count < MOST_ORIGINS)
        origins->items[origins->count++] = origin;
    else
        origins->may_be_other = true;
}

/* Where the trail ends, the declared type is all that is known. */
static void add_declared(Trace *trace, const BodyFlow *flow, const Step *value)
{
    Type *type = step_type(flow, value);
    if (type && type->storage == STORAGE_REFERENCE && !type_is_descriptor(type) && !type_is_interface(type) &&
        type != core.object) {
        add_origin(trace, (Origin){.type = type});
        return;
    }
    trace->origins.may_be_other = true;
    trace->origins.is_from_caller |= step_is(value, CIL_LOAD_ARGUMENT);
}

static void trace_value(Trace *trace, const BodyFlow *flow, const Step *value);

bool type_is_exposed(const Type *type)
{
    uint32_t visibility = type->attributes & VISIBILITY_MASK;
    if (visibility == VISIBILITY_NESTED_PUBLIC)
        return type_enclosing(type) && type_is_exposed(type_enclosing(type));
    return visibility == VISIBILITY_PUBLIC && !assembly_entry_point(type->assembly);
}

static bool is_exposed(const Type *owner, uint32_t member_attributes)
{
    return (member_attributes & METHOD_ATTRIBUTE_ACCESS_MASK) >= ACCESS_FAMILY && type_is_exposed(owner);
}

/* Each trace_*() gives false if it cannot see every store. */

/* The store that the load must read, as nothing can come between them. Or NULL. */
static const Step *store_just_before(const BodyFlow *flow, const Step *load)
{
    for (const Step *step = load; step > flow->steps && !step->is_label && cil_falls_through(step[-1].instruction.op);
         step--)
        if (step_is(step - 1, CIL_STORE_LOCAL) && step[-1].instruction.integer == load->instruction.integer)
            return step - 1;
    return NULL;
}

static bool trace_local(Trace *trace, const BodyFlow *flow, const Step *load)
{
    const FlowLocal *local = &flow->locals[load->instruction.integer];
    const Step *only = local->store_count == 1 ? local->store : store_just_before(flow, load);
    if (only)
        trace_value(trace, flow, step_operand(only, 0));
    else if (local->store_count > MOST_VISITS)
        return false;
    for (const Step *step = flow->steps; !only && step < flow->end; step++)
        if (step_is(step, CIL_STORE_LOCAL) && step->instruction.integer == load->instruction.integer)
            trace_value(trace, flow, step_operand(step, 0));
    return !local->is_addressed;
}

/* The index lists generic definitions. Code in the same type as `owner` is read with its type arguments. */
static const Step *step_of_place(Trace *trace, CodePlace place, Type *owner, const BodyFlow **flow)
{
    Method *method =
        place.method->owner == owner->definition ? type_method_of_token(owner, place.method->token) : place.method;
    *flow = origin_index_flow(trace->index, method);
    return *flow ? step_at(*flow, place.offset) : NULL;
}

static bool trace_field(Trace *trace, const Field *field)
{
    if (!field || field->owner->assembly != trace->index->assembly)
        return false;
    build_index(trace->index);
    const CodePlaces *writes = &trace->index->field_writes[token_row(field->token)];
    if (!writes->count || writes->count > MOST_VISITS)
        return false;
    bool is_whole = field->attributes & FIELD_ATTRIBUTE_INIT_ONLY || !is_exposed(field->owner, field->attributes);
    VECTOR_EACH (place, writes) {
        const BodyFlow *flow;
        const Step *store = step_of_place(trace, *place, field->owner, &flow);
        if (step_is(store, CIL_STORE_FIELD) || step_is(store, CIL_STORE_STATIC))
            trace_value(trace, flow, step_operand(store, store->operand_count - 1));
        else
            is_whole = false;
    }
    return is_whole;
}

static bool trace_argument(Trace *trace, const BodyFlow *flow, const Step *load)
{
    const Method *method = flow->method;
    uint32_t number = (uint32_t)load->instruction.integer;
    if (method->owner->assembly != trace->index->assembly || (number == 0 && !method_is_static(method)))
        return false;
    build_index(trace->index);
    const CodePlaces *uses = &trace->index->method_uses[token_row(method->token)];
    if (!uses->count || uses->count > MOST_VISITS)
        return false;
    bool is_whole = !method_is_virtual(method) && !is_exposed(method->owner, method->attributes);
    EACH_STEP (step, flow)
        is_whole &= step->instruction.integer != number ||
                    !(step_is(step, CIL_STORE_ARGUMENT) || step_is(step, CIL_ARGUMENT_ADDRESS));
    VECTOR_EACH (place, uses) {
        const BodyFlow *caller;
        const Step *call = step_of_place(trace, *place, method->owner, &caller);
        if (call && step_is_call(call))
            trace_value(trace, caller, step_operand(call, number - step_is(call, CIL_NEW_OBJECT)));
        else
            is_whole = false;
    }
    return is_whole;
}

static bool trace_result(Trace *trace, Method *callee)
{
    if (gets_default_comparer(callee)) {
        add_origin(trace, (Origin){default_comparer_for(callee->owner), .is_exact = true});
        return true;
    }
    const BodyFlow *flow =
        callee && callee->owner->assembly == trace->index->assembly ? origin_index_flow(trace->index, callee) : NULL;
    if (!flow || async_role(callee) == ASYNC_TASK_ENTRY)
        return false;
    EACH_STEP (step, flow)
        if (step_is(step, CIL_RETURN) && step->operand_count)
            trace_value(trace, flow, step_operand(step, 0));
    return !method_is_virtual(callee) || callee->attributes & METHOD_ATTRIBUTE_FINAL;
}

static bool trace_box(Trace *trace, const BodyFlow *flow, const Step *box)
{
    Type *type = step_named_type(flow, box);
    if (type && type->is_value_type)
        add_origin(trace,
                   (Origin){type_nullable_underlying(type) ? type_nullable_underlying(type) : type, .is_exact = true});
    return type && type->is_value_type;
}

static bool trace_step(Trace *trace, const BodyFlow *flow, const Step *value)
{
    switch (value->instruction.op) {
    case CIL_NULL: return true;
    case CIL_DUPLICATE: trace_value(trace, flow, step_operand(value, 0)); return true;
    case CIL_BOX: return trace_box(trace, flow, value);
    case CIL_LOAD_LOCAL: return trace_local(trace, flow, value);
    case CIL_STRING:
    case CIL_NEW_VECTOR:
    case CIL_NEW_OBJECT:
        add_origin(trace, (Origin){step_type(flow, value), true, call_has_comparer(flow, value)});
        return true;
    case CIL_CAST: trace_value(trace, flow, step_operand(value, 0)); return true;
    default: break;
    }
    const Field *field = step_field(flow, value);
    trace->origins.leaves_method |= !field || !(type_is_state_machine(field->owner) || type_is_closure(field->owner));
    if (step_is(value, CIL_LOAD_ARGUMENT))
        return trace_argument(trace, flow, value);
    return step_is_call(value) ? trace_result(trace, step_method(flow, value)) : trace_field(trace, field);
}

static bool was_visited(const Trace *trace, const Step *value)
{
    for (uint32_t index = 0; index < trace->visit_count; index++)
        if (trace->visited[index] == value)
            return true;
    return false;
}

static void trace_value(Trace *trace, const BodyFlow *flow, const Step *value)
{
    for (; value; value = value->alternative) {
        if (was_visited(trace, value))
            continue;
        bool has_room = trace->visit_count < MOST_VISITS;
        if (has_room)
            trace->visited[trace->visit_count++] = value;
        if (!has_room || !trace_step(trace, flow, value))
            add_declared(trace, flow, value);
    }
}

Origins origins_of(OriginIndex *index, const BodyFlow *flow, const Step *value)
{
    Trace trace = {.index = index};
    trace_value(&trace, flow, value);
    return trace.origins;
}
