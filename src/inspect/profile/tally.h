/* inspect/profile/tally.h: what probes do while the program runs. Each thread counts in a table of its own.
 *
 * A thread's context says where the user's code is: in its high half the CallNode of the innermost function that has
 * probes, and in its low half the Probe of the call that the function is making.
 *
 * K1  A function that changes the context puts it back before it returns.
 * K2  An exception does not, so each pad sets its function's context anew. */
#pragma once

#include "inspect/profile/call_tree.h"

typedef uint64_t Context;

/* An instruction that calls or allocates. Permanent, in near memory. */
typedef struct {
    Method *function; /* That it was compiled into. */
    CodePlace place;  /* In the innermost inlined method. */
    Type *type;       /* Of what it allocates. */
    uint32_t frame_count;
    CallFrame frames[]; /* The user's among the function and those inlined in it, outermost first. */
} Probe;

typedef struct {
    Context context;
    uint32_t probe; /* A near address, as `value` is. Zero in a free entry. */
    uint32_t value; /* The PathSite, the CallNode or the Amount that the key stands for. */
    Amount amount;  /* Optimised code leaves out the bytes of a type that has one size. */
} TallyEntry;

/* An entry's search starts at the index `(context + (probe << TALLY_PROBE_SHIFT)) * TALLY_MULTIPLIER >> Tally.shift`.
 * Probes lie at even strides, so without their shift many keys would have the same sum. */
static const uint64_t TALLY_MULTIPLIER = 0x9E3779B97F4A7C15U;
enum { TALLY_PROBE_SHIFT = 19 };

/* Two kinds of entry are told by their context alone, and have TALLY_SHORT for a probe: tally_enter()'s, under the
 * context plus TALLY_ENTERING, and tally_own_object()'s. */
enum { TALLY_SHORT = 8, TALLY_ENTERING = 1 };

typedef struct Tally {
    Context context;
    TallyEntry *entries;
    uint32_t shift;
    size_t used;
    struct Tally *next, **link;
} Tally;

extern __thread Tally tally;

void tally_start(void);

/* Compiled code calls these as leaves. They keep errno. */
Context tally_enter(Context context); /* The same path, as a node alone. */
void tally_object(Object *object, Context context, const Probe *probe);
void tally_own_object(Object *object, Context node_and_probe); /* The allocation's probe stands for a call's. */
void tally_event(Amount *near_total);

/* The context in which `work` was made if that was the user's, else `context`. A thread counts only if the user's own
 * instruction made it, so the pool's belong to no line. */
Context tally_resume(const Object *work, Context context);
Context tally_resume_thread(const Object *const *thread, Context context);

void tally_runtime_object(Object *object); /* For GcWatcher.made. */

/* Adds what every thread has counted to the sites. The world is stopped. */
void tally_gather(void);
