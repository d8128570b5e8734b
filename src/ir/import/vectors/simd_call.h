/* ir/import/vectors/simd_call.h: a call to a vector method while it is being expanded, and the steps that expansions
 * share.
 *
 * V1  A Lanes is never written once it has been made: it may be one of the method's own variables.
 * V2  An expansion may decline at any point before it has touched the program's memory. What it has emitted is then
 *     unused, and the method's CIL serves. */
#pragma once

#include "ir/import/intrinsics/intrinsics.h"

/* A vector in memory, or with size 0 a scalar. */
typedef struct {
    IrOperand operand;
    Lane lane;
    uint8_t size;
} Lanes;

enum { MOST_SIMD_ARGUMENTS = 32 };

typedef struct {
    Importer *importer;
    IrBuilder *builder;
    Method *method;
    const char *name;
    /* A letter for each parameter: v for a vector, n for one of System.Numerics' fixed vectors, s for a number, p for a
     * pointer or byref, and ? for any other. */
    char shape[MOST_SIMD_ARGUMENTS + 1];
    Lanes arguments[MOST_SIMD_ARGUMENTS]; /* A pointer's lane is that of what it points at. */
    uint32_t count;
    Lanes result; /* Only its lane and size. */
    Type *room;   /* The widest vector type in the signature, which temporaries have. */
    int detail;   /* From the recipe. */
    bool is_declined;
} SimdCall;

/* How to expand the methods of one name and shape. A name or shape that ends in * is a prefix, and a name's is one of
 * whole words: "As*" is not Asin. */
typedef struct {
    const char *name, *shape;
    Lanes (*expand)(SimdCall *call);
    int detail;
} SimdRecipe;

static const Lanes no_lanes = {0};

static inline Lanes scalar_lanes(IrOperand operand)
{
    return (Lanes){.operand = operand};
}

static inline Lanes with_lane(Lanes lanes, Lane lane)
{
    lanes.lane = lane;
    return lanes;
}

static inline uint32_t lane_count(Lanes lanes)
{
    return lanes.size / lane_size(lanes.lane);
}

/* simd_call.c */
bool lane_of_type(const Type *type, Lane *lane);
bool simd_begin(SimdCall *call, Importer *importer, Method *method, const char *name); /* False to leave it to CIL. */
const SimdRecipe *simd_find_recipe(const SimdCall *call, const SimdRecipe *recipes);   /* They end with a zeroed one. */
Lanes simd_follow(SimdCall *call, const SimdRecipe *recipe);
bool simd_finish(SimdCall *call, Lanes result); /* An Expander's answer. */
Lanes simd_decline(SimdCall *call);

/* A result of size 0 is a scalar, of the storage that its operand has. */
void simd_emit(SimdCall *call, IrSimd simd, Lanes result, Lanes first, Lanes second);
Lanes simd_new(SimdCall *call, Lane lane, uint32_t size);
Lanes simd_new_scalar(SimdCall *call, Storage storage);
bool simd_is_split(const SimdCall *call, Lanes vector);
bool simd_can(const SimdCall *call, SimdOp op, Lane lane);
Lanes simd_apply_into(SimdCall *call, SimdOp op, Lanes result, Lanes first, Lanes second);
Lanes simd_apply(SimdCall *call, SimdOp op, Lanes first, Lanes second); /* The result is like `first`. */
Lanes simd_machine(SimdCall *call, const char *method, Lanes first, Lanes second, uint8_t immediate);

Lanes simd_part(SimdCall *call, Lanes whole, uint32_t offset, uint32_t size);
Lanes simd_half(SimdCall *call, Lanes whole, uint32_t index);    /* A scalar is both its halves. */
void simd_copy(SimdCall *call, Lanes destination, Lanes source); /* As many bytes as the source has. */
Lanes simd_duplicate(SimdCall *call, Lanes source);
Lanes simd_join(SimdCall *call, Lanes lower, Lanes upper);
IrOperand simd_get(SimdCall *call, Lanes vector, IrOperand index);
void simd_set(SimdCall *call, Lanes vector, IrOperand index, IrOperand value);
Lanes simd_referent(SimdCall *call, Lanes pointer, uint32_t size); /* Checked for null; not yet read. */

Lanes simd_broadcast(SimdCall *call, Lanes like, IrOperand scalar);
Lanes simd_constant(SimdCall *call, Lanes like, uint64_t bits); /* In every lane. */
Lanes simd_not(SimdCall *call, Lanes vector);
Lanes simd_select(SimdCall *call, Lanes mask, Lanes where_set, Lanes elsewhere);
Lanes simd_compare(SimdCall *call, IrCondition condition, Lanes left, Lanes right); /* Not NOT_EQUAL, nor unsigned. */
IrOperand simd_sign_bits(SimdCall *call, Lanes vector);
IrOperand simd_test_mask(SimdCall *call, Lanes mask, bool wants_all); /* An I32: whether all or any lanes are set. */
Lanes simd_multiply_add(SimdCall *call, Lanes left, Lanes right, Lanes addend);

/* portable.c: recipes that the x86 classes share. */
Lanes expand_vector_load(SimdCall *call);
Lanes expand_vector_of_scalar(SimdCall *call);
Lanes expand_first_element(SimdCall *call);

/* shuffles.c */
Lanes expand_shuffle(SimdCall *call); /* The detail says whether an index out of range must give zero. */
Lanes expand_narrow(SimdCall *call);  /* The detail says whether it saturates. */
Lanes expand_widen(SimdCall *call);   /* The detail is the half. */
Lanes expand_zip(SimdCall *call);     /* Likewise. */
Lanes expand_unzip(SimdCall *call);   /* The detail is the first lane that is kept. */

/* x86_scalars.c */
extern const SimdRecipe x86_scalar_recipes[];
