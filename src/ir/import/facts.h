/* ir/import/facts.h: what the importer finds out about a method before it reads it in earnest. */
#pragma once

#include "base/vector.h"
#include "ir/profile.h"

typedef struct Importer Importer;

/* Stands in for a call. The arguments are on the stack, as the caller left them. It replaces them with the result, or
 * gives false and leaves all as it was. */
typedef bool Expander(Importer *importer, Method *method);

typedef enum __attribute__((packed)) {
    SHAPE_UNKNOWN,
    SHAPE_STRAIGHT, /* One block. */
    SHAPE_BRANCHING,
    SHAPE_LOOPING,
    SHAPE_PROTECTED, /* It has a few finally or fault clauses, and no others. */
    SHAPE_NEVER_RETURNS,
    SHAPE_NOT_INLINABLE,
} BodyShape;

enum { MOST_INLINED_CLAUSES = 2 };

/* Permanent. Racing threads write the same values. */
typedef struct MethodFacts {
    Expander *expander;
    uint32_t code_size; /* Zero where there is no CIL. */
    _Atomic BodyShape shape;
    MethodProfile *_Atomic profile;
    const struct Plan *_Atomic plan; /* Of a resumer. */
} MethodFacts;

bool reads_own_cil(Method *method); /* An async method leaves that to its variant. */
MethodFacts *facts_make(Method *method);

static inline MethodFacts *facts_of(Method *method)
{
    MethodFacts *facts = method->facts;
    return facts && !method->written ? facts : facts_make(method);
}

BodyShape facts_shape(Method *method, Arena *scratch);

enum { USE_ADDRESS = 1, USE_STORE = 2, USE_SECOND_STORE = 4, USE_IN_FILTER = 8 };

typedef struct {
    uint32_t offset;
    uint32_t loop_end;    /* The offset after the last branch back to it, or 0. */
    uint32_t tested_head; /* If it is a loop's test: one more than the offset at which that loop starts. */
} ScannedBlock;

typedef struct {
    MethodBody body;
    VECTOR(ScannedBlock) blocks;
    uint32_t *block_numbers;                   /* By offset: one more than the index of the block that starts there. */
    VECTOR(uint8_t) argument_uses, local_uses; /* USE_* flags, up to the last variable that has any. */
    uint32_t loop_count;
    bool returns, allocates_stack, has_tail_calls, takes_pointer_to_variable;
} BodyScan;

/* Checks that every instruction decodes, that every branch and clause lands on one, and that clauses nest. */
bool scan_body(const Method *method, Arena *arena, BodyScan *scan, Error *error);

bool error_set_invalid_program(Error *error);
