/* inspect/boxes/callees.h: the boxes that a call causes in code which has no line of the user's: a library's generic
 * code, and what the compiler supplies. Only those count that the caller brought about, by its choice of a type.
 * Not thread-safe. */
#pragma once

#include "inspect/boxes/origins.h"
#include "inspect/flow/survey.h"

typedef struct {
    Type *type;
    CodePlace maker;
    bool is_certain;             /* Every call that returns makes it. */
    bool is_types_doing;         /* The type lacks a method or an interface. */
    bool is_in_synthesized;      /* It is for a record's member or a union's case, whatever the type arguments are. */
    bool is_by_default_comparer; /* A comparer of the user's would prevent it. */
    uint32_t guard;              /* One more than the number of a bool argument that must be true for it, or 0. */
} CalleeBox;

typedef VECTOR(CalleeBox) CalleeBoxes;

/* Zero the rest, and it is ready. */
typedef struct {
    OriginIndex *origins;
    /* The instantiations of the assembly's own generic code that were met, each once. It grows with each question. */
    MethodList instantiations;

    Arena arena;
    Table summaries;
    uint32_t depth;
    MethodList generic_overrides;
    bool has_generic_overrides;
} CalleeFinder;

void callee_finder_free(CalleeFinder *finder);

/* Fills the empty `boxes` with those beneath a step of the user's code. The caller frees them. */
void callee_boxes_of_step(CalleeFinder *finder, const BodyFlow *flow, const Step *step, CalleeBoxes *boxes);

/* Those of a method that the compiler supplied, if no step has led to it. Otherwise none. */
CalleeBoxes callee_boxes_if_uncalled(CalleeFinder *finder, Method *method);
