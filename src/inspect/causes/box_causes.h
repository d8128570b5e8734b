/* inspect/causes/box_causes.h: why a value is boxed. Thread-safe. */
#pragma once

#include "inspect/causes/rules.h"
#include "inspect/flow/body_flow.h"

/* Of the box that `step` makes: a `box`, or a constrained call. */
Diagnosis diagnose_own_box(const BodyFlow *flow, const Step *step, Type *type);

/* Of one that optimised code does without. */
Diagnosis diagnose_removed_box(const BodyFlow *flow, const Step *step, Type *type);

/* Of one made beneath the user's call of `callee_or_null`. `maker.method` may be NULL. */
Diagnosis diagnose_callee_box(Method *callee_or_null, CodePlace maker, Type *type);

/* Of the one that a constructor of the union makes. */
Diagnosis diagnose_union_box(Type *type, Type *union_type);

/* The generic method to call instead, if this method of the class library returns a new box. Otherwise NULL. */
const char *typed_alternative_to(const Method *method);
