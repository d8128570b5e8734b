/* inspect/flow/body_flow.h: a method's CIL, with the instruction that makes each value and the one that takes it.
 *
 * Reading resolves no token, so it works where a dependency is missing. What a step names is resolved when asked for,
 * and is NULL where that fails. Everything lies in the arena. Thread-safe. */
#pragma once

#include "inspect/flow/known.h"
#include "metadata/cil.h"
#include "types/resolve.h"

/* An instruction, which also stands for the value that it pushes. `dup` pushes a new value above its operand. */
typedef struct Step {
    CilInstruction instruction;
    struct Step *consumer; /* Or NULL. */
    uint32_t position;     /* Among the consumer's operands. The first pushed is 0. */
    uint32_t operand_count;
    struct Step *alternative; /* From what step_operand() gives: the next that makes that value, on another path. */
    bool is_label;

    struct Step *top, *below, *merged_into; /* Private: the stack before it, and beneath its value. */
} Step;

typedef struct {
    Type *type;        /* NULL if that of any local fails to resolve. */
    const Step *store; /* Any one of them, or NULL. */
    uint32_t store_count;
    bool is_addressed;
} FlowLocal;

typedef struct {
    Method *method;
    Scope scope;
    MethodBody body;
    Step *steps, *end;
    FlowLocal *locals; /* Every one that is declared, or that an instruction names. */
    uint32_t local_count;
} BodyFlow;

/* NULL if the method has no CIL in an image, or that is malformed. */
BodyFlow *body_flow_read(Method *method, Arena *arena);

#define EACH_STEP(step, flow) for (const Step *step = (flow)->steps; step < (flow)->end; step++)

const Step *step_at(const BodyFlow *flow, int64_t offset); /* Or NULL. */

/* Never NULL: an exception, or a value that invalid code lacks, is made by a `nop` outside the body. */
const Step *step_operand(const Step *step, uint32_t position);

/* The value's first maker, behind any `dup`, and behind a local that is stored once. */
const Step *step_source(const BodyFlow *flow, const Step *value);

/* The instruction that uses a value, past any casts. `value` becomes the last of those. */
const Step *final_consumer(const Step **value);

static inline bool step_is(const Step *step_or_null, CilOp op)
{
    return step_or_null && step_or_null->instruction.op == op;
}

static inline bool step_is_call(const Step *step)
{
    return step_is(step, CIL_CALL) || step_is(step, CIL_CALL_VIRTUAL) || step_is(step, CIL_NEW_OBJECT);
}

/* What its token names. */
Method *step_method(const BodyFlow *flow, const Step *step);
Method *step_reached_method(const BodyFlow *flow, const Step *call); /* Its override for the receiver's type. */
Field *step_field(const BodyFlow *flow, const Step *step);
Type *step_named_type(const BodyFlow *flow, const Step *step); /* Loaded. */
Type *step_constraint(const BodyFlow *flow, const Step *call); /* Of a `constrained.` before it. Loaded. */

/* The declared type of its value; of a box, the type inside. Not necessarily loaded. */
Type *step_type(const BodyFlow *flow, const Step *value);

/* The declared type of the variable, field, element, parameter or result that the value is given to. */
Type *step_destination_type(const BodyFlow *flow, const Step *value);

/* The name of the argument or local that it loads, stores or points at, or NULL. */
const char *step_variable_name(const BodyFlow *flow, const Step *step);
