/* ir/watch.h: following chosen methods instruction by instruction, as they are imported.
 *
 * W1  A watched method is never inlined or optimised, so each call of it is one exact baseline frame.
 * W2  In an assembly that was compiled without optimisation, its `box` of a type that is not generic always allocates.
 */
#pragma once

#include "ir/builder.h"
#include "metadata/cil.h"

/* An argument or local. They are the function's first source variables, in this order. */
typedef struct {
    Type *type;
    bool is_indirect; /* Its variable holds its address. */
} WatchedSlot;

/* The evaluation stack before an instruction. */
typedef struct {
    uint32_t depth;
    bool starts_block; /* Control may come from elsewhere than the instruction before. */
    /* The top value: a scalar, or a struct's address. OPERAND_NONE if there is none, or it is a box not made yet. */
    IrOperand top;
    Storage storage;
    Type *type; /* Where it is known. */
} WatchedStack;

/* What `begin` returns is passed to `before`, which may add instructions and blocks. Neither may collect. */
typedef struct {
    bool (*is_watched)(const Method *method);
    void *(*begin)(IrBuilder *builder, const WatchedSlot *slots, uint32_t count);
    void (*before)(void *context, const CilInstruction *instruction, const WatchedStack *stack);
    bool is_passive; /* Nothing will run: W2 does not hold, and generic definitions may be imported. */
    void (*resume)(void *context, uint32_t offset); /* Like `before`, where a resumer goes on from the await there. */

    /* These two concern any method in either tier, watched or not. `mark` may add instructions before the one of CIL
     * at the builder's origin. */
    bool (*forbids_inlining)(Method *method);
    void (*mark)(IrBuilder *builder);
} Watcher;

/* Written once, before the runtime starts. Zeroed, it watches nothing. */
extern Watcher watcher;

static inline bool is_watched(const Method *method)
{
    return watcher.is_watched && watcher.is_watched(method);
}
