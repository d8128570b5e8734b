#include "inspect/boxes/callees.h"

#include "inspect/boxes/enumerators.h"
#include "inspect/causes/box_causes.h"
#include "inspect/names/generated_names.h"
#include "types/assembly.h"
#include "types/cast.h"
#include "types/core.h"

#include <string.h>

/* Generic code can make ever deeper types from its own arguments, without end. */
enum { DEEPEST_CALL = 24, LARGEST_ARGUMENTS = 24 };

typedef struct {
    Method *method;
    CalleeBoxes boxes;
} Summary;

/* Type arguments */

static int size_of_arguments(TypeList arguments, int size);

static int size_of_type(const Type *type, int size)
{
    size = size_of_arguments(type->arguments, size + 1);
    return type->element && !type->is_enum && size <= LARGEST_ARGUMENTS ? size_of_type(type->element, size) : size;
}

static int size_of_arguments(TypeList arguments, int size)
{
    for (uint32_t index = 0; index < arguments.count && size <= LARGEST_ARGUMENTS; index++)
        size = size_of_type(arguments.items[index], size);
    return size;
}

static bool any_argument(const Method *method, bool (*test)(Type *argument, const void *context), const void *context)
{
    const TypeList lists[] = {method->owner->arguments, method->arguments};
    for (size_t list = 0; list < 2; list++)
        for (uint32_t index = 0; index < lists[list].count; index++)
            if (test(lists[list].items[index], context))
                return true;
    return false;
}

static bool is_value(Type *type, const void *context)
{
    (void)context;
    return type->is_value_type;
}

/* Whether hashing, comparing or formatting it could box. A primitive has every method and interface for those. */
static bool may_lack_methods(Type *type, const void *context)
{
    (void)context;
    if (type->is_value_type)
        return type->kind == ELEMENT_VALUE_TYPE;
    return type->kind == ELEMENT_CLASS && !type->assembly->is_framework &&
           (!strncmp(type->name, "<>f", 3) || type_find_method(type->definition, "<Clone>$", 0));
}

static bool mentions(Type *type, const void *wanted)
{
    for (uint32_t index = 0; index < type->arguments.count; index++)
        if (mentions(type->arguments.items[index], wanted))
            return true;
    return type == wanted;
}

/* Summaries */

static bool is_summary_of(const void *summary, const void *method)
{
    return ((const Summary *)summary)->method == method;
}

static bool is_own_code(const CalleeFinder *finder, const Method *method)
{
    return method->owner->assembly == finder->origins->assembly && !method_is_synthesized(method);
}

static bool is_vector_code(const Type *owner)
{
    return owner->assembly == core.assembly &&
           (!strncmp(owner->namespace, "System.Runtime.Intrinsics", 25) ||
            (!strcmp(owner->namespace, "System.Numerics") && !strncmp(owner->name, "Vector", 6)));
}

static bool is_worth_reading(Method *method)
{
    if (!method->rva || !method->token || is_vector_code(method->owner) ||
        size_of_arguments(method->arguments, size_of_arguments(method->owner->arguments, 0)) > LARGEST_ARGUMENTS)
        return false;
    if (any_argument(method, is_value, NULL) || any_argument(method, may_lack_methods, NULL) ||
        method_is_union_constructor(method))
        return true;
    /* A record's Equals, GetHashCode, ToString and operators. */
    return !method->owner->assembly->is_framework &&
           (method_is_virtual(method) || !strncmp(method->name, "op_", 3) || !strcmp(method->name, "PrintMembers")) &&
           method_is_synthesized(method);
}

static void summarize(CalleeFinder *finder, Summary *summary);

/* A method that is still being read gives what has been found so far. */
static CalleeBoxes boxes_in(CalleeFinder *finder, Method *method_or_null)
{
    Method *method = method_or_null;
    if (!method || finder->depth >= DEEPEST_CALL || !is_worth_reading(method))
        return (CalleeBoxes){0};
    Summary *summary = table_find(&finder->summaries, method->stable_hash, is_summary_of, method);
    if (summary)
        return summary->boxes;
    summary = ARENA_NEW(&finder->arena, Summary);
    summary->method = method;
    table_insert(&finder->summaries, method->stable_hash, summary);
    if (!is_own_code(finder, method))
        summarize(finder, summary);
    else if (any_argument(method, is_value, NULL))
        VECTOR_PUSH(&finder->instantiations, method);
    return summary->boxes;
}

/* One box of each type is enough to explain a call: a certain one, or failing that one which says what the type lacks.
 */
static void add_box(Arena *arena_or_null, CalleeBoxes *boxes, CalleeBox box)
{
    VECTOR_EACH (other, boxes) {
        if (other->type != box.type || other->is_by_default_comparer != box.is_by_default_comparer)
            continue;
        box.guard = box.guard == other->guard ? box.guard : 0;
        other->guard = box.guard;
        if (box.is_certain * 2 + box.is_types_doing > other->is_certain * 2 + other->is_types_doing)
            *other = box;
        return;
    }
    VECTOR_PUSH_IN(arena_or_null, boxes, box);
}

/* A call, and the boxes that it gathers. */
typedef struct {
    CalleeFinder *finder;
    const BodyFlow *flow;
    const Step *step;
    CalleeBoxes *boxes;
} Call;

enum { MAY_NOT_RUN = 1, BY_DEFAULT_COMPARER = 2 };

static bool passes_false(const Call *call, uint32_t argument)
{
    const Step *value = step_operand(call->step, argument - step_is(call->step, CIL_NEW_OBJECT));
    return step_is(value, CIL_INT32) && !value->alternative && !value->instruction.integer;
}

static void follow(const Call *call, Method *target, unsigned doubts)
{
    CalleeBoxes boxes = boxes_in(call->finder, target);
    VECTOR_EACH (found, &boxes) {
        CalleeBox box = *found;
        if (box.guard && step_is_call(call->step) && passes_false(call, box.guard - 1))
            continue;
        box.guard = 0;
        box.is_certain &= !(doubts & MAY_NOT_RUN);
        box.is_by_default_comparer |= (doubts & BY_DEFAULT_COMPARER) != 0;
        add_box(NULL, call->boxes, box);
    }
}

static bool is_overridable(const Method *method)
{
    return method_is_virtual(method) && !(method->attributes & METHOD_ATTRIBUTE_FINAL) &&
           !(method->owner->attributes & TYPE_ATTRIBUTE_SEALED);
}

static void follow_on_type(const Call *call, Type *type, Method *declared, unsigned doubts)
{
    Method *target = type && type_can_cast(type, declared->owner) ? known_implementation(type, declared) : NULL;
    follow(call, target, target && !type->is_value_type && is_overridable(target) ? doubts | MAY_NOT_RUN : doubts);
}

/* Any of the virtual methods of an instance of the user's generic class may be called. */
static void note_instance(CalleeFinder *finder, Type *type)
{
    if (type->assembly != finder->origins->assembly || !type->arguments.count)
        return;
    for (uint32_t index = 0; index < type_method_count(type); index++) {
        Method *method = type_method_at(type, index);
        if (method_is_virtual(method) && !method->arguments.count && is_own_code(finder, method))
            boxes_in(finder, method);
    }
}

/* And so may each override of a generic virtual method, with the same type arguments. */
static void note_overrides(CalleeFinder *finder, Method *declared)
{
    if (!finder->has_generic_overrides)
        VECTOR_EACH (method, finder->origins->methods)
            if (method_is_virtual(*method) && (*method)->arguments.count)
                VECTOR_PUSH_IN(&finder->arena, &finder->generic_overrides, *method);
    finder->has_generic_overrides = true;
    size_t length = strlen(declared->name);
    VECTOR_EACH (candidate, &finder->generic_overrides) {
        const char *name = (*candidate)->name;
        if (strlen(name) >= length && !strcmp(name + strlen(name) - length, declared->name) &&
            type_can_cast((*candidate)->owner, declared->owner))
            boxes_in(finder, known_implementation((*candidate)->owner, declared));
    }
}

/* Follows a call whose target its instruction tells, and gives false for any other. */
static bool follow_if_exact(const Call *call, Method *declared)
{
    Type *constraint = step_constraint(call->flow, call->step);
    bool is_virtual = step_is(call->step, CIL_CALL_VIRTUAL) || step_is(call->step, CIL_VIRTUAL_METHOD_ADDRESS);
    if (!strcmp(declared->name, ".ctor"))
        note_instance(call->finder, declared->owner);
    if (declared->arguments.count && is_overridable(declared) && any_argument(declared, is_value, NULL))
        note_overrides(call->finder, declared);
    if (constraint)
        follow_on_type(call, constraint, declared, 0);
    else if (!is_virtual || !is_overridable(declared))
        follow(call, declared, step_is_call(call->step) ? 0 : MAY_NOT_RUN);
    return constraint || !is_virtual || !is_overridable(declared);
}

/* Library code */

static Type *comparer_asked_for(Method *method)
{
    bool orders = type_is_named(method->owner, "System.Collections.Generic", "Comparer`1") ||
                  type_is_named(method->owner, "System.Collections.Generic", "ArraySortHelper`1") ||
                  type_is_named(method->owner, "System.Collections.Generic", "ArraySortHelper`2");
    if (!orders || strcmp(method->name, "get_Default") != 0)
        return NULL;
    return known_loaded(type_instantiate(CORE_CACHED(core_type("System.Collections.Generic.Comparer`1")),
                                         (TypeList){method->owner->arguments.items, 1}));
}

/* Whatever comparer a library holds is taken for the default one; whether it is, is settled at the user's line. Sorting
 * goes through delegates and reflection, so asking for the means to sort counts as comparing. An iterator's work is
 * charged to the call that makes it. */
static void follow_in_library(const Call *call, Method *declared)
{
    Type *orderer = comparer_asked_for(declared), *comparer = default_comparer_for(orderer ? orderer : declared->owner);
    if (orderer)
        declared = type_find_method(orderer, "Compare", 2);
    if (comparer && (orderer || (method_is_virtual(declared) && !step_is(call->step, CIL_CALL)))) {
        follow(call, known_implementation(comparer, declared), BY_DEFAULT_COMPARER | (orderer ? MAY_NOT_RUN : 0));
        return;
    }
    if (!follow_if_exact(call, declared))
        follow_on_type(call, step_type(call->flow, step_operand(call->step, 0)), declared, MAY_NOT_RUN);
    if (step_is(call->step, CIL_NEW_OBJECT) && !declared->owner->is_value_type && type_is_enumerator(declared->owner))
        follow(call,
               known_implementation(declared->owner,
                                    CORE_CACHED(core_method("System.Collections.IEnumerator", "MoveNext", 0))),
               MAY_NOT_RUN);
}

/* For `if (flag) { ... step ... }`. */
static uint32_t guard_of(const BodyFlow *flow, const Step *step)
{
    for (const Step *branch = step; --branch > flow->steps;) {
        const Step *condition = branch - 1;
        if (step_is(branch, CIL_BRANCH_ON_ZERO) && (branch->instruction.detail & CIL_DETAIL_MASK) == CIL_EQUAL &&
            step_is(condition, CIL_LOAD_ARGUMENT) && step_type(flow, condition) == core.boolean &&
            cil_target(flow->body.code, &branch->instruction, 0) > step->instruction.offset)
            return (uint32_t)condition->instruction.integer + 1;
    }
    return 0;
}

static CalleeBox own_box(const BodyFlow *flow, const Step *step, Type *type)
{
    const Method *declared = step_method(flow, step);
    bool hashes = declared && !strcmp(declared->name, "GetHashCode");
    bool is_comparer = flow->method->owner->parent && default_comparer_for(flow->method->owner->parent);
    return (CalleeBox){.type = type,
                       .maker = {flow->method, step->instruction.offset},
                       .is_certain = !step_is(step, CIL_BOX) || step_named_type(flow, step) == type,
                       .is_types_doing = declared || is_comparer,
                       .is_by_default_comparer = hashes && flow->method->owner->assembly->is_framework};
}

/* The class library has many branches for debuggers, custom formatters and other rare cases, which box a value of any
 * type. A box there counts if every call makes it, or if it is the type's own doing. */
static void keep_box(CalleeFinder *finder, Summary *summary, Survey *survey, const Step *step, CalleeBox box)
{
    const Method *method = summary->method;
    const StepFacts *paths = survey_paths(survey, step);
    box.is_certain &= paths->is_unconditional;
    box.is_in_synthesized |=
        !method->owner->assembly->is_framework && *method->owner->name != '<' && method_is_synthesized(method);
    box.guard = paths->is_unconditional ? 0 : guard_of(survey->flow, step);
    if (!paths->is_on_throw_path && (box.is_in_synthesized || any_argument(method, mentions, box.type)) &&
        (box.is_certain || box.is_types_doing || !method->owner->assembly->is_framework))
        add_box(&finder->arena, &summary->boxes, box);
}

static void summarize(CalleeFinder *finder, Summary *summary)
{
    Arena arena = {0};
    Survey *survey = IGNORING_FAILURE(survey_method(summary->method, &arena, &ignored));
    CalleeBoxes found = {0};
    finder->depth++;
    for (const Step *step = survey ? survey->flow->steps : NULL; survey && step < survey->flow->end; step++) {
        const StepFacts *facts = survey_facts(survey, step);
        Method *declared = facts->is_reached ? step_method(survey->flow, step) : NULL;
        found.count = 0;
        if (facts->boxed)
            VECTOR_PUSH(&found, own_box(survey->flow, step, facts->boxed));
        if (declared)
            follow_in_library(&(Call){finder, survey->flow, step, &found}, declared);
        VECTOR_EACH (box, &found)
            keep_box(finder, summary, survey, step, *box);
    }
    finder->depth--;
    VECTOR_FREE(&found);
    arena_free(&arena);
}

CalleeBoxes callee_boxes_if_uncalled(CalleeFinder *finder, Method *method)
{
    return table_find(&finder->summaries, method->stable_hash, is_summary_of, method) ? (CalleeBoxes){0}
                                                                                      : boxes_in(finder, method);
}

/* The user's code */

static void follow_on_origins(const Call *call, Method *declared)
{
    const Step *receiver = step_operand(call->step, 0);
    bool has_default = !(declared->attributes & METHOD_ATTRIBUTE_ABSTRACT);
    if (has_default || !any_argument(declared, may_lack_methods, NULL)) {
        Type *type = step_type(call->flow, receiver);
        follow_on_type(call, type && !type_is_interface(type) ? type : declared->owner, declared, 0);
        return;
    }
    Origins origins = origins_of(call->finder->origins, call->flow, receiver);
    for (const Origin *origin = origins.items; origin < origins.items + origins.count; origin++)
        if (type_can_cast(origin->type, declared->owner))
            follow(call, known_implementation(origin->type, declared),
                   origins.count > 1 || origins.may_be_other ? MAY_NOT_RUN : 0);
}

/* Whether the call is given a comparer, or is made on a collection that is only ever seen to be made with one. Making
 * an empty collection compares nothing. */
static bool avoids_default_comparer(const Call *call, const Method *declared)
{
    if (call_has_comparer(call->flow, call->step) ||
        (step_is(call->step, CIL_NEW_OBJECT) && !call->step->operand_count))
        return true;
    if (method_is_static(declared) || step_is(call->step, CIL_NEW_OBJECT) || declared->owner->is_value_type)
        return false;
    Origins origins = origins_of(call->finder->origins, call->flow, step_operand(call->step, 0));
    uint32_t with = 0, without = 0;
    for (const Origin *origin = origins.items; origin < origins.items + origins.count; origin++) {
        with += origin->has_comparer;
        without += origin->is_exact && !origin->has_comparer;
    }
    return with && !without;
}

/* An immutable dictionary compares values to tell whether adding a key twice is an error. */
static bool is_for_duplicate_key(const Method *declared, const CalleeBox *box)
{
    TypeList arguments = declared->owner->arguments;
    return !strncmp(declared->name, "Add", strlen("Add")) &&
           !strcmp(declared->owner->assembly->name, "System.Collections.Immutable") && arguments.count == 2 &&
           mentions(arguments.items[1], box->type) && !mentions(arguments.items[0], box->type);
}

static void drop_boxes_of_default_comparer(const Call *call, const Method *declared)
{
    CalleeBoxes *boxes = call->boxes;
    size_t kept = 0, doubted = 0;
    VECTOR_EACH (box, boxes)
        doubted += box->is_by_default_comparer;
    bool is_avoided = doubted && avoids_default_comparer(call, declared);
    VECTOR_EACH (box, boxes)
        if (!box->is_by_default_comparer || !(is_avoided || is_for_duplicate_key(declared, box)))
            boxes->items[kept++] = *box;
    boxes->count = kept;
}

void callee_boxes_of_step(CalleeFinder *finder, const BodyFlow *flow, const Step *step, CalleeBoxes *boxes)
{
    Call call = {finder, flow, step, boxes};
    Method *declared = step_method(call.flow, step);
    Type *unboxed = declared && typed_alternative_to(declared) ? step_unboxed_as(flow, step) : NULL;
    const Field *field = step_field(flow, step);
    if (field && field->home != FIELD_INSTANCE && field->owner->assembly == finder->origins->assembly &&
        field->owner->arguments.count)
        boxes_in(finder, type_class_constructor(field->owner));
    if (!declared)
        return;
    if (unboxed)
        add_box(NULL, boxes, (CalleeBox){unboxed, .is_certain = declared->owner == core.enumeration});
    else if (!follow_if_exact(&call, declared))
        follow_on_origins(&call, declared);
    drop_boxes_of_default_comparer(&call, declared);
    find_enumeration_boxes(finder->origins, flow, step, boxes);
}

void callee_finder_free(CalleeFinder *finder)
{
    VECTOR_FREE(&finder->instantiations);
    table_free(&finder->summaries);
    arena_free(&finder->arena);
}
