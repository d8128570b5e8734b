/* inspect/box_causes.h: why a value is boxed, and what else `vitro boxes` warns of. Thread-safe. */
#pragma once

#include "inspect/body_flow.h"
#include "inspect/causes.h"

/* Each rule: its constant, its code in a warning, its name, and a line about it. Users filter by codes, so a code
 * never changes its meaning. */
#define RULES(X)                                                                                          \
    X(CONVERSION, "BOX01", "conversion", "A value is converted to object, ValueType or Enum.")            \
    X(INTERFACE, "BOX02", "interface", "A value is converted to an interface.")                           \
    X(PARAMS, "BOX03", "params", "A value is put into a params list or an array of objects.")             \
    X(FORMATTING, "BOX04", "formatting", "A value is formatted as an object.")                            \
    X(COLLECTION, "BOX05", "untyped-collection", "A value passes through a collection of objects.")       \
    X(INHERITED, "BOX06", "inherited-method", "A value's method is inherited from a class.")              \
    X(DEFAULT_METHOD, "BOX07", "default-method", "A struct lacks a default interface method of its own.") \
    X(DELEGATE, "BOX08", "delegate", "A delegate is made over a struct's method.")                        \
    X(ENUMERATOR, "BOX09", "enumerator", "A struct enumerator is reached through an interface.")          \
    X(GENERIC, "BOX10", "generic", "Generic code boxes a type argument.")                                 \
    X(COMPARISON, "BOX11", "comparison", "A value is compared as an object.")                             \
    X(CALLEE, "BOX12", "callee", "A method that is called makes a box.")                                  \
    X(REMOVED, "BOX13", "removed", "Only unoptimised code makes this box.")                               \
    X(FAILING_UNBOX, "BOX20", "failing-unbox", "A box is unboxed as a type that it does not hold.")       \
    X(LOST_MUTATION, "BOX21", "lost-mutation", "A method changes a box or a copy that nothing reads again.")

#define RULE_AS_ENUM(name, code, id, summary) RULE_##name,
typedef enum { RULES(RULE_AS_ENUM) RULE_COUNT } Rule;
#undef RULE_AS_ENUM

typedef struct {
    const char *code, *name, *summary;
} RuleText;

extern const RuleText rule_texts[RULE_COUNT];

typedef struct {
    Rule rule;
    Explanation explanation;
} Diagnosis;

/* Of the box that `step` makes: a `box`, or a constrained call. */
Diagnosis diagnose_own_box(const BodyFlow *flow, const Step *step, Type *type);

/* Of one that optimised code does without. */
Diagnosis diagnose_removed_box(const BodyFlow *flow, const Step *step, Type *type);

/* Of one made beneath the user's call of `callee_or_null`. `maker.method` may be NULL. */
Diagnosis diagnose_callee_box(Method *callee_or_null, CodePlace maker, Type *type);

/* The generic method to call instead, if this method of the class library returns a new box. Otherwise NULL. */
const char *typed_alternative_to(const Method *method);

bool type_is_enumerator(Type *type);
bool type_has_struct_enumerator(Type *collection); /* Which is loaded. */

/* The instruction that uses a value, past any casts. `value` becomes the last of those. */
const Step *final_consumer(const Step **value);

#define EXPLAIN(cause, fix) ((Explanation){spell_sentence cause, spell_sentence fix})
