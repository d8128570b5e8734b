#include "inspect/boxes/enumerators.h"

#include "inspect/boxes/sequences.h"
#include "types/assembly.h"
#include "types/cast.h"
#include "types/core.h"

#include <string.h>

typedef struct {
    OriginIndex *origins;
    const BodyFlow *flow;
    const Step *step;
    CalleeBoxes *boxes;
} Call;

static void add_uncertain(const Call *call, Type *type, CodePlace maker)
{
    VECTOR_EACH (box, call->boxes)
        if (box->type == type)
            return;
    VECTOR_PUSH(call->boxes, (CalleeBox){.type = type, .maker = maker});
}

/* Looks in a GetEnumerator, and in the one whose result it returns. Gives false if that is an interface's. */
static bool find_boxed_enumerator(const Call *call, Method *method, int depth)
{
    const BodyFlow *flow = method ? origin_index_flow(call->origins, method) : NULL;
    if (!flow)
        return false;
    bool is_known = true;
    EACH_STEP (step, flow) {
        Type *boxed = step_box_type(flow, step);
        Method *next = step->instruction.op == CIL_NEW_OBJECT ? NULL : step_method(flow, step);
        if (boxed && type_is_enumerator(boxed))
            add_uncertain(call, boxed, (CodePlace){method, step->instruction.offset});
        if (next && depth && strstr(next->name, "GetEnumerator") && step_is(step->consumer, CIL_RETURN))
            is_known &= find_boxed_enumerator(call, known_implementation(step_type(flow, step_operand(step, 0)), next),
                                              depth - 1);
    }
    return is_known;
}

static bool is_sequence(const Type *type)
{
    return type_is_named(type, "System.Collections.Generic", "IEnumerable`1");
}

/* With no object in sight, a collection's interface suggests a collection, and nearly all of those have a struct
 * enumerator. So does a sequence that a caller passes. One from anywhere else is more often an iterator. */
static void follow_enumeration(const Call *call, Method *declared)
{
    const Step *receiver = step_operand(call->step, 0);
    Origins origins = origins_of(call->origins, call->flow, receiver);
    size_t known = call->boxes->count;
    Type *declared_type = step_type(call->flow, receiver);
    bool is_query = declared_type && !strcmp(declared_type->namespace, "System.Linq");
    bool is_unknown =
        origins.may_be_other && !is_query && (origins.is_from_caller || (declared_type && !is_sequence(declared_type)));
    for (const Origin *origin = origins.items; origin < origins.items + origins.count; origin++)
        if (type_can_cast(origin->type, declared->owner))
            is_unknown |=
                !find_boxed_enumerator(call, known_implementation(origin->type, declared), 2) && origin->is_exact;
    if (is_unknown && call->boxes->count == known && is_sequence(declared->owner) && known_signature(declared))
        add_uncertain(call, known_signature(declared)->result, (CodePlace){0});
}

/* What the untyped enumerator of this collection boxes, or NULL. */
static Type *boxed_element(const Call *call, Type *collection)
{
    if (collection == core.array || type_can_cast(collection, CORE_CACHED(core_type("System.Collections.IDictionary"))))
        return step_unboxed_as(call->flow, call->step);
    TypeList interfaces = {0};
    IGNORING_FAILURE(type_interfaces(collection, &interfaces, &ignored));
    for (uint32_t index = 0; index < interfaces.count; index++)
        if (is_sequence(interfaces.items[index]) && interfaces.items[index]->arguments.items[0]->is_value_type)
            return interfaces.items[index]->arguments.items[0];
    return NULL;
}

static void follow_untyped_current(const Call *call)
{
    const Step *source = step_source(call->flow, step_operand(call->step, 0));
    const Method *getter = step_method(call->flow, source);
    if (!getter || strcmp(getter->name, "GetEnumerator") != 0)
        return;
    const Step *collection = step_operand(source, 0);
    Origins origins = origins_of(call->origins, call->flow, collection);
    for (uint32_t index = 0; index <= origins.count; index++) {
        Type *type =
            index < origins.count ? origins.items[index].type : known_loaded(step_type(call->flow, collection));
        Type *element = type ? boxed_element(call, type) : NULL;
        if (element)
            add_uncertain(call, element, (CodePlace){0});
    }
}

static void follow_arguments(const Call *call, Method *callee)
{
    const Signature *signature = known_signature(callee);
    for (uint32_t index = 0; signature && index < signature->parameters.count; index++) {
        const Type *parameter = signature->parameters.items[index];
        if (!is_sequence(parameter) && !type_is_named(parameter, "System.Collections", "IEnumerable"))
            continue;
        const Step *argument =
            step_operand(call->step, call->step->operand_count - signature->parameters.count + index);
        Type *collection = known_loaded(step_type(call->flow, argument));
        Method *getter = collection && type_has_struct_enumerator(collection)
                             ? enumerator_taken_from(call->origins, callee, index + signature->has_this, collection)
                             : NULL;
        if (getter && type_can_cast(collection, getter->owner))
            find_boxed_enumerator(call, known_implementation(collection, getter), 2);
    }
}

void find_enumeration_boxes(OriginIndex *origins, const BodyFlow *flow, const Step *step, CalleeBoxes *boxes)
{
    Call call = {origins, flow, step, boxes};
    Method *declared = step_is_call(step) ? step_method(flow, step) : NULL;
    if (!declared)
        return;
    bool is_on_interface =
        step_is(step, CIL_CALL_VIRTUAL) && type_is_interface(declared->owner) && !step_constraint(flow, step);
    if (is_on_interface && !strcmp(declared->name, "GetEnumerator") && !step_is(step->consumer, CIL_RETURN))
        follow_enumeration(&call, declared);
    else if (is_on_interface &&
             declared == CORE_CACHED(core_method("System.Collections.IEnumerator", "get_Current", 0)))
        follow_untyped_current(&call);
    else if (declared->owner->assembly != origins->assembly)
        follow_arguments(&call, declared);
}
