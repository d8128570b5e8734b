#include "inspect/il/step_marks.h"

#include "inspect/causes/causes.h"
#include "inspect/names/spelling.h"
#include "types/generics.h"

#include <stdlib.h>

static bool may_be_value(Type *type_or_null)
{
    return type_or_null && type_is_variable(type_or_null) && !type_is_surely_reference(type_or_null);
}

/* An open type's size depends on its arguments. */
static StepMark sized(MarkKind kind, const char *what, Type *type, const char *remark)
{
    return (StepMark){kind, type->is_open ? spell_sentence("%s: %T%s", what, type, remark)
                                          : spell_sentence("%s: %T, %u bytes%s", what, type, type->base_size, remark)};
}

static StepMark mark_box(const Survey *survey, const Step *step)
{
    Type *named = step_named_type(survey->flow, step), *value = step_box_type(survey->flow, step);
    const StepFacts *facts = survey_facts(survey, step);
    if (facts->boxed || (value && !facts->is_reached))
        return sized(MARK_BOX, "box", value, named == value ? "" : ", unless it is null");
    if (value)
        return (StepMark){MARK_REMOVED_BOX, spell_sentence("box: %T, which optimised .NET removes", value)};
    if (!may_be_value(named))
        return (StepMark){0};
    return box_escapes(survey->flow, step)
               ? (StepMark){MARK_BOX, spell_sentence("box: %T, if it is a value type", named)}
               : (StepMark){MARK_REMOVED_BOX, spell_sentence("box: %T, which optimised .NET removes", named)};
}

static StepMark mark_constrained_call(const Survey *survey, const Step *step)
{
    Type *boxed = survey_facts(survey, step)->boxed, *constraint = step_constraint(survey->flow, step);
    const Method *declared = step_method(survey->flow, step);
    if (boxed)
        return sized(MARK_BOX, "box", boxed, ", as it has no such method of its own");
    if (may_be_value(constraint) && declared && !(declared->attributes & METHOD_ATTRIBUTE_ABSTRACT))
        return (StepMark){MARK_BOX, spell_sentence("box: %T, if it is a value type with no %s of its own", constraint,
                                                   declared->name)};
    return (StepMark){0};
}

static StepMark mark_unbox(const BodyFlow *flow, const Step *step)
{
    Type *type = step_named_type(flow, step);
    if (!type || !(type->is_value_type || may_be_value(type)))
        return (StepMark){0};
    return (StepMark){MARK_UNBOX,
                      spell_sentence("unbox: %T%s", type, type->is_value_type ? "" : ", if it is a value type")};
}

static StepMark mark_allocation(const BodyFlow *flow, const Step *step)
{
    Type *type = known_loaded(step_type(flow, step));
    if (!type || type->is_value_type)
        return (StepMark){0};
    char *what = spell_sentence("new %s", allocation_kind_name(allocation_kind_of(type)));
    StepMark mark = {MARK_ALLOCATION, NULL};
    if (type_component_size(type) && !type->is_open)
        mark.text = spell_sentence("%s: %T, %u bytes and %u for each element", what, type, type->base_size,
                                   type_component_size(type));
    else
        mark = sized(MARK_ALLOCATION, what, type, "");
    free(what);
    return mark;
}

StepMark step_mark(const Survey *survey, const Step *step)
{
    switch (step->instruction.op) {
    case CIL_BOX: return mark_box(survey, step);
    case CIL_CALL_VIRTUAL: return mark_constrained_call(survey, step);
    case CIL_UNBOX:
    case CIL_UNBOX_VALUE: return mark_unbox(survey->flow, step);
    case CIL_NEW_OBJECT:
    case CIL_NEW_VECTOR: return mark_allocation(survey->flow, step);
    default: return (StepMark){0};
    }
}
