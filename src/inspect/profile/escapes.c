/* Marks each variable of a method's baseline IR that may lead to the object, regardless of the order of instructions,
 * and follows it into callees and out to callers. */
#include "inspect/profile/escapes.h"

#include "inspect/flow/body_flow.h"
#include "ir/async.h"
#include "ir/host.h"
#include "ir/import.h"
#include "types/core.h"

#include <string.h>

/* The first two are the defaults of .NET's compiler. */
enum { LARGEST_ON_STACK = 528, LARGEST_INLINED = 128, DEEPEST = 5, MOST_IMPORTS = 64 };

/* A register variable points into the object, or at memory that does. A memory variable has only the first mark. */
enum { POINTS = 1, HOLDS = 2 };

typedef enum { FATE_UNSEEN, FATE_LOCAL, FATE_RETURNED, FATE_ESCAPES } Fate;

typedef struct {
    Arena arena;
    Type *type;
    uint32_t imports;
} Query;

typedef struct {
    Query *query;
    IrFunction *function;
    uint8_t *marks; /* By IrVariable.index. */
    uint32_t depth;
    Fate fate;
    bool has_changed;
} Search;

static Fate follow(Search *search);

static bool open_search(Search *search, Query *query, Method *method, uint32_t depth)
{
    Error error = {0};
    IrFunction *function =
        query->imports++ < MOST_IMPORTS && depth < DEEPEST ? ir_import(&query->arena, method, NULL, &error) : NULL;
    error_clear(&error);
    if (function)
        *search = (Search){query, function,   ARENA_ARRAY(&query->arena, uint8_t, function->variables.count),
                           depth, FATE_LOCAL, false};
    return function;
}

static uint8_t marks_of(const Search *search, IrOperand operand)
{
    if (operand.kind == OPERAND_ADDRESS)
        return search->marks[operand.variable->index] ? HOLDS : 0;
    return operand.kind == OPERAND_VARIABLE ? search->marks[operand.variable->index] : 0;
}

static void mark(Search *search, const IrVariable *variable_or_null, uint8_t marks)
{
    if (variable_or_null && marks & ~search->marks[variable_or_null->index]) {
        search->marks[variable_or_null->index] |= marks;
        search->has_changed = true;
    }
}

static void meet(Search *search, Fate fate)
{
    search->fate = fate > search->fate ? fate : search->fate;
}

static void store(Search *search, IrOperand address, uint8_t marks)
{
    if (marks == POINTS && address.kind == OPERAND_ADDRESS)
        mark(search, address.variable, POINTS);
    else if (marks)
        meet(search, FATE_ESCAPES);
}

static Method *method_named_at(Query *query, Method *caller, uint32_t offset)
{
    const BodyFlow *flow = body_flow_read(caller, &query->arena);
    const Step *step = flow ? step_at(flow, offset) : NULL;
    return step && step_is_call(step) ? step_method(flow, step) : NULL;
}

static bool may_be_inlined(Query *query, Method *method)
{
    const BodyFlow *flow = body_flow_read(method, &query->arena);
    return flow && !(method->implementation & METHOD_IMPLEMENTATION_NO_INLINING) &&
           (flow->body.code.size <= LARGEST_INLINED ||
            method->implementation & METHOD_IMPLEMENTATION_AGGRESSIVE_INLINING);
}

/* A virtual call can be followed only if the object is its receiver. */
static Method *callee_of(const Search *search, const IrInstruction *call)
{
    if (call->call->callee || marks_of(search, call->call->arguments[0]) != POINTS)
        return call->call->callee;
    Method *declared = method_named_at(search->query, call->origin.frame->method, call->origin.offset);
    return declared && method_is_virtual(declared) ? known_implementation(search->query->type, declared) : NULL;
}

static void follow_call(Search *search, const IrInstruction *instruction)
{
    const IrCall *call = instruction->call;
    bool is_passed = false;
    for (uint32_t index = 0; index < call->argument_count; index++)
        is_passed |= marks_of(search, call->arguments[index]) != 0;
    if (!is_passed)
        return;
    Method *callee = callee_of(search, instruction);
    Search inner;
    if (!callee || !may_be_inlined(search->query, callee) ||
        !open_search(&inner, search->query, callee, search->depth + 1) ||
        inner.function->parameters.count != call->argument_count) {
        meet(search, FATE_ESCAPES);
        return;
    }
    for (uint32_t index = 0; index < call->argument_count; index++)
        mark(&inner, inner.function->parameters.items[index], marks_of(search, call->arguments[index]));
    Fate fate = follow(&inner);
    if (fate == FATE_RETURNED) {
        mark(search, instruction->result, POINTS);
        mark(search, call->second_result, POINTS);
    } else {
        meet(search, fate);
    }
}

static void follow_instruction(Search *search, const IrInstruction *instruction)
{
    uint8_t a = marks_of(search, instruction->a), b = marks_of(search, instruction->b);
    switch (instruction->op) {
    case IR_MOVE:
    case IR_INDEX:
    case IR_ADD:
    case IR_SUBTRACT: mark(search, instruction->result, a | b); break;
    case IR_LOAD:
        mark(search, instruction->result, a & HOLDS && storage_is_traced(instruction->storage) ? POINTS : 0);
        break;
    case IR_STORE:
    case IR_ATOMIC_EXCHANGE:
    case IR_ATOMIC_COMPARE_EXCHANGE: store(search, instruction->a, b); break;
    case IR_COPY: store(search, instruction->a, b & HOLDS ? POINTS : 0); break;
    case IR_RETURN: meet(search, (a | b) & HOLDS ? FATE_ESCAPES : a | b ? FATE_RETURNED : FATE_LOCAL); break;
    default: break;
    }
}

/* Calls cost an import each, so they wait until nothing else changes. */
static Fate follow(Search *search)
{
    for (bool takes_calls = false; search->fate != FATE_ESCAPES; takes_calls = !search->has_changed) {
        search->has_changed = false;
        IR_EACH_BLOCK (block, search->function)
            IR_EACH_INSTRUCTION (instruction, block)
                if (instruction->op != IR_CALL)
                    follow_instruction(search, instruction);
                else if (takes_calls && search->fate != FATE_ESCAPES)
                    follow_call(search, instruction);
        if (takes_calls && !search->has_changed)
            break;
    }
    return search->fate;
}

static bool gives_object(const IrInstruction *instruction, const Type *type, bool is_call)
{
    if (instruction->op == IR_NEW_VECTOR)
        return instruction->type == type && instruction->a.kind == OPERAND_INTEGER &&
               (uint64_t)instruction->a.integer <= LARGEST_ON_STACK &&
               (uint64_t)instruction->a.integer * type_component_size(type) <= LARGEST_ON_STACK;
    if (instruction->op == IR_CALL)
        return is_call && instruction->result && instruction->result->storage == STORAGE_REFERENCE;
    return instruction->op == IR_NEW_OBJECT && instruction->type == type;
}

/* Of the object that the instruction at `place` makes, or gets from its callee. */
static Fate fate_from(Query *query, CodePlace place, bool is_call)
{
    Search search;
    if (!open_search(&search, query, async_body(place.method), 0))
        return FATE_UNSEEN;
    IR_EACH_BLOCK (block, search.function)
        IR_EACH_INSTRUCTION (instruction, block)
            if (outermost_offset(instruction->origin) == place.offset &&
                gives_object(instruction, query->type, is_call))
                mark(&search, instruction->result, POINTS);
    return search.has_changed ? follow(&search) : FATE_UNSEEN;
}

/* The path leaves out libraries, so the place may lead to the callee only through others. */
static bool calls_directly(Query *query, CodePlace place, Method *callee)
{
    Method *declared = method_named_at(query, place.method, place.offset);
    return declared && may_be_inlined(query, callee) &&
           (declared == callee ||
            (method_is_virtual(declared) && known_implementation(callee->owner, declared) == callee));
}

bool site_stays_local(const PathSite *site)
{
    Type *type = site->type;
    if (!site->maker.method || type == core.string || type->flags & TYPE_HAS_FINALIZER ||
        type->base_size > LARGEST_ON_STACK)
        return false;
    Query query = {.type = type};
    Method *holder = site->maker.method;
    Fate fate = fate_from(&query, site->maker, false);
    for (const CallNode *node = site->node; fate == FATE_RETURNED && node; node = node->parent) {
        CodePlace place = node->frame.place;
        if (place.method == holder)
            continue;
        fate = place.method && calls_directly(&query, place, holder) ? fate_from(&query, place, true) : FATE_ESCAPES;
        holder = place.method;
    }
    arena_free(&query.arena);
    return fate == FATE_LOCAL;
}
