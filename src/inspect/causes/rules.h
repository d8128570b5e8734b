/* inspect/causes/rules.h: the kinds of finding that `vitro boxes` warns of. */
#pragma once

#include "inspect/causes/causes.h"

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
    X(UNION, "BOX14", "union", "A value is put into a union, which holds an object.")                     \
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

#define DIAGNOSE(rule, cause, fix) ((Diagnosis){RULE_##rule, EXPLAIN(cause, fix)})
