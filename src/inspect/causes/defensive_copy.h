/* inspect/causes/defensive_copy.h: structs that the compiler copies in order to call a method on them. Thread-safe. */
#pragma once

#include "inspect/causes/causes.h"
#include "inspect/flow/body_flow.h"

typedef enum {
    COPY_OF_READONLY_FIELD,     /* Also a field of `this` in a readonly member. */
    COPY_OF_READONLY_REFERENCE, /* An `in` parameter, a `ref readonly`, or `this` in a readonly member. */
    COPY_OF_BOX,                /* ((Point)boxed).Move() */
    COPY_OF_PROPERTY,           /* points[0].Move() */
} CopySource;

typedef struct {
    CopySource source;
    Type *type; /* Loaded. */
    Method *callee;
    const Step *original; /* Loads the value that is copied. */
    const Step *store;    /* The `stloc` that makes the copy. */
} HiddenCopy;

/* Whether `call` is made on a copy that nothing reads afterwards. */
bool hidden_copy_at(const BodyFlow *flow, const Step *call, HiddenCopy *copy);

/* Whether the compiler made it to protect something readonly. */
static inline bool hidden_copy_is_defensive(const HiddenCopy *copy)
{
    return copy->source == COPY_OF_READONLY_FIELD || copy->source == COPY_OF_READONLY_REFERENCE;
}

/* Whether a struct's method can change the struct. */
bool method_mutates_receiver(Method *method);

/* Of the mutation that is lost, if the callee makes one, and otherwise of the cost. */
Explanation explain_hidden_copy(const BodyFlow *flow, const HiddenCopy *copy);
