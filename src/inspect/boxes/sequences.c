/* Walks the CIL that can be reached while an argument or a field holds the collection. A branch that tests the
 * collection goes one way, and any other both. */
#include "inspect/boxes/sequences.h"

#include "types/cast.h"
#include "types/core.h"

#include <string.h>

enum { MOST_WALKS = 32 };

/* A method, and where it finds the collection. */
typedef struct {
    Method *method;
    uint32_t argument; /* Unless there is a field. */
    Field *field;      /* Of `made`. */
    Type *made;        /* The object under construction, or the iterator. Or NULL. */
} Walk;

typedef struct {
    OriginIndex *index;
    Type *collection;
    Walk walks[MOST_WALKS];
    uint32_t count;
    Method *found;
} Search;

typedef struct {
    Search *search;
    Walk walk;
    const BodyFlow *flow;
} Walker;

static void add_walk(Search *search, Walk wanted)
{
    for (const Walk *walk = search->walks; walk < search->walks + search->count; walk++)
        if (walk->method == wanted.method && walk->argument == wanted.argument && walk->field == wanted.field &&
            walk->made == wanted.made)
            return;
    if (wanted.method && search->count < MOST_WALKS)
        search->walks[search->count++] = wanted;
}

/* Values */

typedef enum { VALUE_UNKNOWN, VALUE_ZERO, VALUE_TRUE, VALUE_COLLECTION } Value;

static Value value_of(const Walker *walker, const Step *step);

/* LINQ has two tests of its source that are methods, and a switch that is on only in trimmed programs. */
static Value value_of_query_test(const Walker *walker, const Step *call, const Method *callee)
{
    Type *collection = walker->search->collection;
    if (method_is_named(callee, "get_IsSizeOptimized"))
        return VALUE_ZERO;
    if (!call->operand_count || value_of(walker, step_operand(call, 0)) != VALUE_COLLECTION)
        return VALUE_UNKNOWN;
    if (method_is_named(callee, "TryGetSpan"))
        return type_is_named(collection, "System.Collections.Generic", "List`1") ? VALUE_TRUE : VALUE_ZERO;
    bool is_counted = method_is_named(callee, "TryGetNonEnumeratedCount") && callee->arguments.count == 1 &&
                      type_can_cast(collection, type_instantiate(core_type("System.Collections.Generic.ICollection`1"),
                                                                 callee->arguments));
    return is_counted ? VALUE_TRUE : VALUE_UNKNOWN;
}

/* The method of its own that an iterator calls, or NULL. */
static Method *own_method_called(const Walker *walker, const Step *call)
{
    const Step *receiver = step_operand(call, 0);
    bool is_on_this = walker->walk.field && !step_is(call, CIL_NEW_OBJECT) && call->operand_count &&
                      step_is(receiver, CIL_LOAD_ARGUMENT) && receiver->instruction.integer == 0;
    Method *declared = is_on_this ? step_method(walker->flow, call) : NULL;
    if (!declared || method_is_static(declared))
        return NULL;
    return method_is_virtual(declared) ? known_implementation(walker->walk.made, declared) : declared;
}

/* An iterator over several sources has a method that gives each in turn. */
static bool may_return_field(const Walker *walker, Method *method)
{
    const Signature *signature = known_signature(method);
    const BodyFlow *flow = signature && signature->result == known_field_type(walker->walk.field)
                               ? origin_index_flow(walker->search->index, method)
                               : NULL;
    if (flow)
        EACH_STEP (step, flow)
            if (step_is(step, CIL_LOAD_FIELD) && step_field(flow, step) == walker->walk.field)
                return true;
    return false;
}

static Value value_of_call(const Walker *walker, const Step *call)
{
    const Method *callee = step_method(walker->flow, call);
    if (callee && type_is_named(callee->owner, "System.Linq", "Enumerable"))
        return value_of_query_test(walker, call, callee);
    return may_return_field(walker, own_method_called(walker, call)) ? VALUE_COLLECTION : VALUE_UNKNOWN;
}

static Value value_of_cast(const Walker *walker, const Step *cast)
{
    Type *type = step_named_type(walker->flow, cast);
    if (!type || value_of(walker, step_operand(cast, 0)) != VALUE_COLLECTION)
        return VALUE_UNKNOWN;
    return type_can_cast(walker->search->collection, type) ? VALUE_COLLECTION : VALUE_ZERO;
}

static Value value_of(const Walker *walker, const Step *step)
{
    const Walk *walk = &walker->walk;
    step = step_source(walker->flow, step);
    if (step->alternative)
        return VALUE_UNKNOWN;
    switch (step->instruction.op) {
    case CIL_LOAD_ARGUMENT:
        return !walk->field && step->instruction.integer == walk->argument ? VALUE_COLLECTION : VALUE_UNKNOWN;
    case CIL_LOAD_FIELD:
        return walk->field && step_field(walker->flow, step) == walk->field ? VALUE_COLLECTION : VALUE_UNKNOWN;
    case CIL_CAST:
    case CIL_TEST_TYPE: return value_of_cast(walker, step);
    case CIL_CALL:
    case CIL_CALL_VIRTUAL: return value_of_call(walker, step);
    default: return VALUE_UNKNOWN;
    }
}

/* Uses */

/* An iterator that the compiler wrote copies its arguments to other fields when it is asked for an enumerator. */
static void note_store(const Walker *walker, const Step *store)
{
    Type *holder = known_loaded(step_type(walker->flow, step_operand(store, 0)));
    if (holder && walker->walk.made && type_can_cast(walker->walk.made, holder))
        holder = walker->walk.made;
    Field *field = step_field(walker->flow, store);
    for (Type *type = holder; field && type && type_is_enumerator(type); type = type->parent)
        for (uint32_t index = 0; index < type_method_count(type); index++) {
            Method *method = type_method_at(type, index);
            if (method_is_named(method, "MoveNext") || strstr(method->name, "GetEnumerator"))
                add_walk(walker->search, (Walk){method, .field = field, .made = holder});
        }
}

static void note_call(const Walker *walker, const Step *call, uint32_t position)
{
    Method *callee = step_method(walker->flow, call);
    if (!callee)
        return;
    if (step_is(call, CIL_NEW_OBJECT))
        add_walk(walker->search, (Walk){callee, position + 1, .made = callee->owner});
    else if (step_is(call, CIL_CALL) || !method_is_virtual(callee))
        add_walk(walker->search, (Walk){callee, position, .made = walker->walk.made});
    else if (position == 0 && type_is_interface(callee->owner) && method_is_named(callee, "GetEnumerator"))
        walker->search->found = callee;
}

static void note_uses(const Walker *walker, const Step *step)
{
    if (step_is(step, CIL_STORE_FIELD) && value_of(walker, step_operand(step, 1)) == VALUE_COLLECTION)
        note_store(walker, step);
    if (!step_is_call(step))
        return;
    add_walk(walker->search,
             (Walk){own_method_called(walker, step), .field = walker->walk.field, .made = walker->walk.made});
    for (uint32_t position = 0; position < step->operand_count; position++)
        if (value_of(walker, step_operand(step, position)) == VALUE_COLLECTION)
            note_call(walker, step, position);
}

/* Control */

typedef VECTOR(const Step *) Steps;

static void add_successors(const Walker *walker, const Step *step, Steps *waiting)
{
    const CilInstruction *instruction = &step->instruction;
    Value tested = step_is(step, CIL_BRANCH_ON_ZERO) ? value_of(walker, step_operand(step, 0)) : VALUE_UNKNOWN;
    bool is_taken = (tested == VALUE_ZERO) == ((instruction->detail & CIL_DETAIL_MASK) == CIL_EQUAL);
    for (uint32_t index = 0; (!tested || is_taken) && index < instruction->target_count; index++)
        VECTOR_PUSH(waiting, step_at(walker->flow, cil_target(walker->flow->body.code, instruction, index)));
    if ((!tested || !is_taken) && cil_falls_through(instruction->op) && step + 1 < walker->flow->end)
        VECTOR_PUSH(waiting, step + 1);
}

static void take_walk(Search *search, Walk walk)
{
    Walker walker = {search, walk, origin_index_flow(search->index, walk.method)};
    if (!walker.flow)
        return;
    bool *is_reached = memory_allocate((size_t)(walker.flow->end - walker.flow->steps));
    Steps waiting = {0};
    VECTOR_PUSH(&waiting, walker.flow->steps);
    while (waiting.count) {
        const Step *step = waiting.items[--waiting.count];
        if (is_reached[step - walker.flow->steps])
            continue;
        is_reached[step - walker.flow->steps] = true;
        note_uses(&walker, step);
        add_successors(&walker, step, &waiting);
    }
    VECTOR_FREE(&waiting);
    free(is_reached);
}

Method *enumerator_taken_from(OriginIndex *index, Method *callee, uint32_t argument, Type *collection)
{
    Search search = {.index = index, .collection = collection};
    add_walk(&search, (Walk){callee, argument, .field = NULL});
    for (uint32_t next = 0; next < search.count && !search.found; next++)
        take_walk(&search, search.walks[next]);
    return search.found;
}
