/* inspect/causes/causes.h: why a place allocates and what to do about it, for `boxes` and `profile` alike. Thread-safe.
 */
#pragma once

#include "inspect/names/spelling.h"

#define ALLOCATION_KINDS(X) \
    X(BOX, "box")           \
    X(OBJECT, "object")     \
    X(ARRAY, "array")       \
    X(STRING, "string")     \
    X(CLOSURE, "closure")   \
    X(DELEGATE, "delegate") \
    X(STATE_MACHINE, "state-machine")

#define ALLOCATION_AS_ENUM(name, text) ALLOCATION_##name,
typedef enum { ALLOCATION_KINDS(ALLOCATION_AS_ENUM) ALLOCATION_KIND_COUNT } AllocationKind;
#undef ALLOCATION_AS_ENUM

AllocationKind allocation_kind_of(Type *type);
const char *allocation_kind_name(AllocationKind kind);

/* An instruction of CIL. */
typedef struct {
    Method *method;
    uint32_t offset;
} CodePlace;

static inline bool is_same_place(CodePlace first, CodePlace second)
{
    return first.method == second.method && first.offset == second.offset;
}

typedef struct {
    Type *type;      /* Of the object. */
    CodePlace user;  /* The user's instruction: the one that allocates, or the call that leads to it. */
    CodePlace maker; /* The instruction that allocates. It equals `user` unless a callee does it. */
} AllocationPlace;

/* Whole sentences, which name the types and methods concerned. */
typedef struct {
    char *cause, *fix;
} Explanation;

/* Each argument is a list in parentheses for spell_sentence(). */
#define EXPLAIN(cause, fix) ((Explanation){spell_sentence cause, spell_sentence fix})

Explanation explain_allocation(const AllocationPlace *place);
void explanation_free(Explanation *explanation);
