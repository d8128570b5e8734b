/* A copy is counted at the instruction that loads the struct, and its reason is the instruction that takes it. */
#include "inspect/profile/copies.h"

#include "base/table.h"
#include "inspect/causes/defensive_copy.h"
#include "inspect/names/spelling.h"
#include "inspect/profile/tally.h"
#include "inspect/profile/user_code.h"
#include "vm/machine.h"

#include <pthread.h>
#include <string.h>

enum { LARGEST_IN_REGISTERS = 16 };

typedef struct {
    Method *method;
    StructCopies copies; /* By offset. */
} MethodCopies;

/* A leaf lock. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Table by_method;
static VECTOR(MethodCopies *) methods;
static Code count_copy;

void copies_start(void)
{
    count_copy = machine_foreign_stub((const void *)tally_event, CALL_LEAF, 0);
}

const char *copy_reason_name(CopyReason reason)
{
#define COPY_REASON_AS_TEXT(name, text) text,
    static const char *const names[] = {COPY_REASONS(COPY_REASON_AS_TEXT)};
#undef COPY_REASON_AS_TEXT
    return names[reason];
}

/* Finding */

static bool loads_value(const Step *step)
{
    switch (step->instruction.op) {
    case CIL_LOAD_ARGUMENT:
    case CIL_LOAD_LOCAL:
    case CIL_LOAD_FIELD:
    case CIL_LOAD_STATIC:
    case CIL_LOAD_ELEMENT:
    case CIL_LOAD_INDIRECT:
    case CIL_UNBOX_VALUE:
    case CIL_DUPLICATE: return true;
    default: return false;
    }
}

/* A getter of the user's counts the copy where it returns. */
static bool calls_library_getter(const BodyFlow *flow, const Step *step)
{
    Method *callee = step_is_call(step) ? step_method(flow, step) : NULL;
    return callee && !strncmp(callee->name, "get_", strlen("get_")) && !method_is_static(callee) &&
           !assembly_is_users(callee->owner->assembly);
}

/* The compiler takes the copy's address straight after storing it. */
static bool is_defensive(const BodyFlow *flow, const Step *value, HiddenCopy *copy)
{
    if (!step_is(value->consumer, CIL_STORE_LOCAL) || value->consumer + 1 == flow->end)
        return false;
    const Step *call = value->consumer[1].consumer;
    while (step_is(call, CIL_FIELD_ADDRESS))
        call = call->consumer;
    return call && hidden_copy_at(flow, call, copy) && copy->original == value && hidden_copy_is_defensive(copy);
}

static bool find_reason(const BodyFlow *flow, const Step *value, CopyReason *reason)
{
    const Step *taker = value->consumer;
    HiddenCopy hidden;
    if (calls_library_getter(flow, value))
        *reason = COPY_REASON_PROPERTY;
    else if (!loads_value(value) || !taker || step_is(taker, CIL_POP) || step_is(taker, CIL_LOAD_FIELD))
        return false;
    else if (step_is(value, CIL_UNBOX_VALUE))
        *reason = COPY_REASON_UNBOX;
    else if (step_is_call(taker) || step_is(taker, CIL_CALL_INDIRECT))
        *reason = COPY_REASON_ARGUMENT;
    else if (step_is(taker, CIL_RETURN))
        *reason = COPY_REASON_RETURN;
    else if (step_is(taker, CIL_BOX))
        *reason = COPY_REASON_BOX;
    else
        *reason = is_defensive(flow, value, &hidden) ? COPY_REASON_DEFENSIVE : COPY_REASON_ASSIGNMENT;
    return true;
}

static void find_copies(MethodCopies *found)
{
    Arena arena = {0};
    const BodyFlow *flow = body_flow_read(found->method, &arena);
    for (const Step *step = flow ? flow->steps : NULL; flow && step < flow->end; step++) {
        StructCopy copy = {.place = {found->method, step->instruction.offset}};
        copy.type = find_reason(flow, step, &copy.reason) ? step_type(flow, step) : NULL;
        if (copy.type && copy.type->storage == STORAGE_STRUCT && known_loaded(copy.type))
            VECTOR_PUSH(&found->copies, memcpy(near_allocate(sizeof(copy)), &copy, sizeof(copy)));
    }
    arena_free(&arena);
}

static bool is_of_method(const void *item, const void *method)
{
    return ((const MethodCopies *)item)->method == method;
}

/* Gives those that are there already, or else adds `found_or_null`. */
static MethodCopies *intern(Method *method, MethodCopies *found_or_null)
{
    pthread_mutex_lock(&lock);
    MethodCopies *known = table_find(&by_method, method->stable_hash, is_of_method, method);
    if (!known && found_or_null) {
        known = found_or_null;
        table_insert(&by_method, method->stable_hash, known);
        VECTOR_PUSH(&methods, known);
    }
    pthread_mutex_unlock(&lock);
    return known;
}

static const StructCopies *copies_of(Method *method)
{
    MethodCopies *known = intern(method, NULL);
    if (known)
        return &known->copies;
    MethodCopies *found = near_allocate(sizeof(MethodCopies));
    found->method = method;
    SourcePosition position;
    Assembly *assembly = method->owner->assembly;
    if (assembly_is_users(assembly) && (!assembly_pdb(assembly) || place_position((CodePlace){method, 0}, &position)))
        find_copies(found);
    return &intern(method, found)->copies;
}

/* Counting */

static int compare_offset(const void *offset, const void *copy)
{
    uint32_t wanted = *(const uint32_t *)offset, actual = (*(StructCopy *const *)copy)->place.offset;
    return (wanted > actual) - (wanted < actual);
}

void copies_mark(IrBuilder *builder)
{
    Method *method = builder->origin.frame->method;
    const StructCopies *copies = method->kind == METHOD_DEFINED ? copies_of(method) : NULL;
    StructCopy **copy = copies && copies->count ? bsearch(&builder->origin.offset, copies->items, copies->count,
                                                          sizeof(StructCopy *), compare_offset)
                                                : NULL;
    if (copy)
        ir_call_leaf(builder, count_copy, STORAGE_VOID, (IrOperand[]){ir_symbol(&(*copy)->executed)}, 1);
}

StructCopies copies_executed(void)
{
    StructCopies executed = {0};
    pthread_mutex_lock(&lock);
    VECTOR_EACH (method, &methods)
        VECTOR_EACH (copy, &(*method)->copies)
            if ((*copy)->executed.count)
                VECTOR_PUSH(&executed, *copy);
    pthread_mutex_unlock(&lock);
    return executed;
}

/* Explaining */

static Explanation explain_step(const BodyFlow *flow, const Step *value, const StructCopy *copy)
{
    Type *type = copy->type;
    HiddenCopy hidden;
    if (is_defensive(flow, value, &hidden))
        return explain_hidden_copy(flow, &hidden);
    Method *callee = step_method(flow, copy->reason == COPY_REASON_ARGUMENT ? value->consumer : value);
    switch (copy->reason) {
    case COPY_REASON_ARGUMENT:
        return (Explanation){
            spell_sentence(callee ? "%T is passed by value to %M." : "%T is passed by value.", type, callee),
            spell_sentence("Make %T a readonly struct and pass it with 'in'.", type)};
    case COPY_REASON_RETURN:
        return (Explanation){spell_sentence("%T is returned by value.", type),
                             spell_sentence("If it lies in a field or an array, return 'ref readonly %T'.", type)};
    case COPY_REASON_PROPERTY:
        return (Explanation){spell_sentence("%M gives a copy of the %T.", callee, type),
                             spell_sentence("Reach it by reference: through an array, a span, or CollectionsMarshal.")};
    case COPY_REASON_BOX:
        return (Explanation){spell_sentence("%T is copied into a box.", type),
                             spell_sentence("Keep it as its own type.")};
    case COPY_REASON_UNBOX:
        return (Explanation){spell_sentence("%T is copied out of a box.", type),
                             spell_sentence("Keep it as its own type.")};
    default:
        return (Explanation){spell_sentence("Assigning a %T copies all of it.", type),
                             spell_sentence("If it is only read, take a 'ref readonly' local.")};
    }
}

Explanation explain_copy(const StructCopy *copy)
{
    Arena arena = {0};
    const BodyFlow *flow = body_flow_read(copy->place.method, &arena);
    Explanation explanation = explain_step(flow, step_at(flow, copy->place.offset), copy);
    if (copy->type->size <= LARGEST_IN_REGISTERS && copy->reason != COPY_REASON_DEFENSIVE &&
        copy->reason != COPY_REASON_BOX && copy->reason != COPY_REASON_UNBOX) {
        free(explanation.fix);
        explanation.fix = spell_sentence("None is needed: %u bytes fit in registers.", copy->type->size);
    }
    arena_free(&arena);
    return explanation;
}
