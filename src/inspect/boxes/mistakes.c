#include "inspect/boxes/mistakes.h"

#include "inspect/causes/defensive_copy.h"
#include "inspect/names/spelling.h"
#include "types/assembly.h"
#include "types/cast.h"
#include "types/core.h"

#include <string.h>

/* Unboxing */

static bool can_unbox(const Origin *origin, Type *target)
{
    Type *underlying = type_nullable_underlying(target);
    if (origin->type->is_open || (!origin->is_exact && type_can_cast(underlying ? underlying : target, origin->type)))
        return true;
    return underlying ? origin->type == underlying
                      : origin->type->is_value_type && type_can_unbox(origin->type, target);
}

/* Whether an earlier test, of any object, could tell the two types apart. */
static bool may_be_guarded(const BodyFlow *flow, const Step *unbox, Type *held, Type *target)
{
    for (const Step *step = flow->steps; step < unbox; step++) {
        const Method *callee = step_method(flow, step);
        Type *tested = step_is(step, CIL_TEST_TYPE) ? step_named_type(flow, step) : NULL;
        if (tested && (type_can_cast(held, tested) || type_can_cast(target, tested) ||
                       type_nullable_underlying(tested) || type_nullable_underlying(target)))
            return true;
        if (callee && !strncmp(callee->name, "GetType", strlen("GetType")) &&
            strcmp(callee->name, "GetTypeFromHandle") != 0)
            return true;
    }
    return false;
}

static Diagnosis diagnose_unbox(Type *held, Type *target)
{
    char *cause = spell_sentence(
        held->is_value_type
            ? "This unbox throws InvalidCastException: the box holds %T, and can be unboxed only as that, not as %T."
            : "This unbox throws InvalidCastException: the object is of type %T, not a boxed %T.",
        held, target);
    Type *number = type_nullable_underlying(target) ? type_nullable_underlying(target) : target;
    bool converts = held->storage < STORAGE_REFERENCE && number->storage < STORAGE_REFERENCE && held != core.boolean &&
                    number != core.boolean;
    return (Diagnosis){RULE_FAILING_UNBOX,
                       {cause, converts ? spell_sentence("Unbox first and then convert: (%T)(%T)value.", target, held)
                                        : spell_sentence("Cast it to %T, or test it with 'is' first.", held)}};
}

/* Where the object comes from other methods or a type argument, any condition may tell its type. */
static bool find_failing_unbox(OriginIndex *index, Survey *survey, const Step *step, Mistake *mistake)
{
    const BodyFlow *flow = survey->flow;
    Type *target = step_named_type(flow, step);
    if (!target || !target->is_value_type || target->is_open)
        return false;
    Origins origins = origins_of(index, flow, step_operand(step, 0));
    if (origins.may_be_other || !origins.count)
        return false;
    for (const Origin *origin = origins.items; origin < origins.items + origins.count; origin++)
        if (can_unbox(origin, target))
            return false;
    bool is_generic = flow->scope.type_arguments.count || flow->scope.method_arguments.count;
    if (!survey_paths(survey, step)->is_unconditional && (origins.leaves_method || is_generic || origins.count > 1 ||
                                                          may_be_guarded(flow, step, origins.items[0].type, target)))
        return false;
    *mistake = (Mistake){origins.items[0].type, diagnose_unbox(origins.items[0].type, target)};
    return true;
}

/* Mutation */

/* The struct's method that the call runs on a box of `type`, if that changes it. Otherwise NULL. */
static Method *mutator_called(const BodyFlow *flow, const Step *receiver, Type *type)
{
    const Step *call = final_consumer(&receiver);
    Method *declared = step_is(call, CIL_CALL_VIRTUAL) && receiver->position == 0 ? step_method(flow, call) : NULL;
    Method *method = declared && type_can_cast(type, declared->owner) ? known_implementation(type, declared) : NULL;
    return method && method_mutates_receiver(method) ? method : NULL;
}

/* The mutator, if a variable that holds the box serves for nothing but calls of those, which give nothing back. */
static Method *sole_mutator(const BodyFlow *flow, CilOp load, int64_t number, Type *type)
{
    Method *mutator = NULL;
    EACH_STEP (step, flow) {
        if (step->instruction.integer != number || !step_is(step, load))
            continue;
        if (!(mutator = mutator_called(flow, step, type)) || !known_signature(mutator) ||
            known_signature(mutator)->result != core.void_type)
            return NULL;
    }
    return mutator;
}

static Method *mutator_of_unread_box(OriginIndex *index, const BodyFlow *flow, const Step *box, Type *type)
{
    const Step *value = box, *consumer = final_consumer(&value);
    if (step_is(consumer, CIL_STORE_LOCAL))
        return sole_mutator(flow, CIL_LOAD_LOCAL, consumer->instruction.integer, type);
    Method *callee =
        step_is(consumer, CIL_CALL) || step_is(consumer, CIL_CALL_VIRTUAL) ? step_method(flow, consumer) : NULL;
    if (!callee || (value->position == 0 && !method_is_static(callee)))
        return mutator_called(flow, box, type);
    const BodyFlow *inside = method_is_virtual(callee) ? NULL : origin_index_flow(index, callee);
    return inside ? sole_mutator(inside, CIL_LOAD_ARGUMENT, value->position, type) : NULL;
}

static bool is_variable(const Step *value)
{
    CilOp op = value->instruction.op;
    return op == CIL_LOAD_LOCAL || op == CIL_LOAD_ARGUMENT || op == CIL_LOAD_FIELD || op == CIL_LOAD_STATIC ||
           op == CIL_LOAD_ELEMENT || op == CIL_LOAD_INDIRECT || op == CIL_DUPLICATE;
}

/* Nobody looks at what disposing of a struct leaves in it. */
static bool matters(const Method *mutator_or_null)
{
    return mutator_or_null && !strstr(mutator_or_null->name, "Dispose");
}

static bool find_mutated_box(OriginIndex *index, const BodyFlow *flow, const Step *box, Mistake *mistake)
{
    Type *type = step_box_type(flow, box);
    if (!type || type->storage != STORAGE_STRUCT || !is_variable(step_operand(box, 0)) || box->alternative)
        return false;
    Method *mutator = mutator_of_unread_box(index, flow, box, type);
    if (!matters(mutator))
        return false;
    *mistake = (Mistake){
        type,
        {RULE_LOST_MUTATION,
         EXPLAIN(
             ("%M changes a boxed copy of the %T, which is then dropped, so the change is lost.", mutator, type),
             ("Call it on the variable itself, pass that by 'ref' to a generic method, or make %T a class.", type))}};
    return true;
}

/* A property's value is often fetched just to be stepped through, so that counts only if the call gives nothing.
 * Freeing it is no mistake either; freeing a readonly field is, as the field then still seems allocated. */
static bool find_mutated_copy(const BodyFlow *flow, const Step *call, Mistake *mistake)
{
    HiddenCopy copy;
    if (!hidden_copy_at(flow, call, &copy) || !matters(copy.callee) || !method_mutates_receiver(copy.callee))
        return false;
    if (copy.source == COPY_OF_PROPERTY && call->consumer && !step_is(call->consumer, CIL_POP))
        return false;
    if (!hidden_copy_is_defensive(&copy) && !strcmp(copy.callee->name, "Free"))
        return false;
    *mistake = (Mistake){copy.type, {RULE_LOST_MUTATION, explain_hidden_copy(flow, &copy)}};
    return true;
}

bool find_mistake(OriginIndex *index, Survey *survey, const Step *step, Mistake *mistake)
{
    if (step_is(step, CIL_UNBOX) || step_is(step, CIL_UNBOX_VALUE))
        return find_failing_unbox(index, survey, step, mistake);
    return step_is(step, CIL_BOX) ? find_mutated_box(index, survey->flow, step, mistake)
                                  : find_mutated_copy(survey->flow, step, mistake);
}
