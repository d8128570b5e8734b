/* ir/import/async/async.h: what the files of runtime async offer each other. docs/async.md has the design.
 *
 * A1  A variant or helper is called like any method. To suspend, it leaves a continuation in the thread's pending cell
 *     and returns anything. Its caller empties the cell before the next safepoint, so that is no root, and is null
 *     whenever a method starts.
 * A2  A continuation holds CIL's variables and stack, as the method's one Plan lays them out. So code of either tier,
 *     inlined or not, may suspend, and the method's resumer goes on from there. */
#pragma once

#include "ir/async.h"
#include "ir/import/importer.h"

/* Where a method goes on once the callee that suspended it has finished. */
typedef enum {
    CONTINUE_ANYWHERE,
    CONTINUE_AS_TASK, /* The same, and what it awaits behaves as ValueTask.AsTask() would. */
    CONTINUE_ON_POOL,
    CONTINUE_ON_CONTEXT,
} Continuing;

/* What the CIL says of an await. */
typedef struct {
    uint32_t offset, next; /* Where traces show it while it waits, and where the method goes on. */
    Continuing continuing;
    Type *result; /* The callee's. */
    bool drops_result;
    bool drops_awaiter; /* The top of the stack is an awaiter, which is there only for CoreLib to find. */
} AwaitSite;

/* An await that this import has read. */
typedef struct {
    AwaitSite site;
    Value *stack; /* Beneath the result. */
    uint32_t depth;
    IrInstruction *awaiter_offset; /* Or NULL: a MOVE that must give where the top of that stack is kept. */
    IrBlock *suspension;           /* Still empty. */
    float weight;
} Await;

/* A frame's hidden slots: those of a resumer, and those of an async body that has been called. */
enum { SLOT_CONTINUATION, SLOT_RESULT };
enum { SLOT_THREAD, SLOT_EXECUTION_CONTEXT, SLOT_SYNCHRONIZATION_CONTEXT };

typedef struct AsyncFrame {
    AsyncRole role;
    bool is_resumer;
    uint32_t after_plain_return; /* In a version: the end of a `ret` whose task has been awaited already, or 0. */
    uint32_t refusals;           /* loader_refusal_count() when it began. */
    VECTOR(Await) awaits;
} AsyncFrame;

/* A part of a continuation. An offset counts from after the type pointer, and is 0 for what is not kept. */
typedef struct {
    Type *type;
    uint32_t offset;
} Member;

typedef struct {
    struct {
        Code resume;
        const AwaitPlace *place;
    } resume_info; /* CoreLib's ResumeInfo. */
    AwaitPlace place;
    AwaitSite site;
    uint32_t flags; /* CoreLib's ContinuationFlags. */
    bool is_protected;
    Member result;
    Member *stack;
    uint32_t depth;
    bool *keeps_slot;
} SuspensionPoint;

/* Near and permanent. A continuation's State indexes `points`. */
typedef struct Plan {
    Type *type;
    Member execution_context, context, exception;
    Member *slots;
    SuspensionPoint *points;
    uint32_t point_count;
} Plan;

/* support.c */
IrOperand pending_cell(void); /* A1. */
Slot *hidden_slot(const Frame *frame, uint32_t index);
Method *async_helper(const char *name);
Method *async_helper_for(Importer *importer, const char *name, Type *task); /* The overload that suits the task. */
void await_transparently(Importer *importer, Type *task);                   /* Replaces it with its result. */

/* plan.c */
const Plan *plan_of(Importer *importer); /* Of the current frame's method. NULL if that never suspends. */

/* live_slots.c */
void find_live_slots(Importer *importer, SuspensionPoint *points, uint32_t count); /* Sets their `keeps_slot`. */

/* suspension.c */
void suspend_if_pending(Importer *importer, AwaitSite site, IrInstruction *awaiter_offset_or_null);

/* frames.c */
void async_return(Importer *importer);
