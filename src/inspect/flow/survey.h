/* inspect/flow/survey.h: what a method does when it runs, as the runtime's importer finds it. Nothing is executed.
 * Surveying takes the place of the vm: a process does one or the other. Not thread-safe. */
#pragma once

#include "inspect/flow/body_flow.h"

/* Needs a started loader. */
bool survey_start(Error *error);

typedef struct {
    Type *boxed;     /* What it boxes even in optimised code, or NULL. Never a Nullable<T>. */
    bool is_reached; /* False in a branch that folds away, such as one for another type argument. */

    /* Read these through survey_paths(). */
    bool is_in_loop;
    bool is_on_throw_path; /* Every way on from it ends in an exception. */
    bool is_unconditional; /* Every call that returns has passed it. */
} StepFacts;

typedef struct {
    const BodyFlow *flow;
    Arena *arena;
    StepFacts *facts; /* One for each step. */
    bool has_paths;
} Survey;

/* NULL if it has no CIL that can be read. If the importer fails, as for a missing assembly, the error is set and there
 * is a result all the same: one from the CIL alone, in which nothing is folded. */
Survey *survey_method(Method *method, Arena *arena, Error *error);

static inline const StepFacts *survey_facts(const Survey *survey, const Step *step)
{
    return &survey->facts[step - survey->flow->steps];
}

const StepFacts *survey_paths(Survey *survey, const Step *step);

/* The value type that a `box` names, without Nullable<>, whether or not a box is made. NULL for any other step. */
Type *step_box_type(const BodyFlow *flow, const Step *step);

/* Likewise the value type that its value is unboxed as straight away, or NULL. */
Type *step_unboxed_as(const BodyFlow *flow, const Step *value);

/* Whether the result of a `box` surely goes where an object is needed, as far as the CIL alone tells. */
bool box_escapes(const BodyFlow *flow, const Step *box);

/* Whether the compiler supplied it whole, as it does a record's Equals, so that it has no line of its own. */
bool method_is_synthesized(const Method *method);
