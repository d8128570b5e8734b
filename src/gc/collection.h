/* gc/collection.h: one collection, and the phases that make it up. Private to gc/.
 *
 * C1  The world is stopped and space.lock is held in every function here but those that say otherwise.
 * C2  All roots are gathered, and byrefs resolved to objects, before anything moves.
 * C3  A collection of generation 0 or 1 evacuates (gc/evacuate.c). A full one marks (gc/mark.c), then compacts
 *     (gc/compact.c). Either way a survivor goes up one generation, unless a pin holds it back.
 * C4  While nearly everything survives, a young collection traces nothing, and makes all objects old where they lie. */
#pragma once

#include "gc/gc_handle.h"
#include "gc/space.h"

typedef enum {
    CAUSE_BUDGET,    /* A generation has filled. */
    CAUSE_REQUEST,   /* The program asked. */
    CAUSE_EXHAUSTED, /* Memory is short: keep nothing spare. */
    CAUSE_STRESS,
} Cause;

/* A slot outside the heap that holds `object` plus `offset`. */
typedef struct {
    void **slot;
    Object *object;
    size_t offset;
} Root;

typedef struct {
    Object *object;
    Type *type;
} Pin;

/* How weak references and finalization ask about, and add to, what a trace has reached. */
typedef struct {
    /* Whether it has been reached; if so, and it has moved, the slot is updated. True outside what is condemned. */
    bool (*survives)(Object **slot);
    /* Reaches the object, and all that it leads to, and updates the slot. */
    void (*keep)(Object **slot);
} Tracer;

typedef struct {
    RootVisitor visitor; /* Adds to `roots` and `pins`. */
    unsigned generation;
    Cause cause;
    size_t visit_count; /* Of the slots reported, whatever they held. */
    VECTOR(Root) roots; /* Only those that lead to condemned objects. */
    VECTOR(Pin) pins;   /* Each object once. All are condemned and in the moving area. */
    Objects work;       /* The tracers' stack; only its capacity matters between them. */
} Collection;

extern Collection collection;

/* gc/collect.c. The caller is running and holds no lock. `seen` is the number of collections when the caller decided;
 * nothing happens if another has run since, unless it is ALWAYS. */
#define ALWAYS UINT64_MAX
void collect(unsigned generation, Cause cause, uint64_t seen);
void settle_weak_references(const Tracer *tracer); /* Once everything that the roots lead to has been reached. */

/* gc/roots.c */
void roots_gather(void);
void roots_write_back(void);

static inline void roots_add(Object **slot)
{
    collection.visitor.visit(&collection.visitor, (void **)slot, ROOT_REFERENCE);
}

void evacuate(void);

void mark(void);
void compact(void);

/* gc/survivors.c */
void survivors_note_copies(Span copies); /* It is full of objects that an evacuation has kept. */
void survivors_report_one(Object *object);
void survivors_report(void);

/* gc/statics.c */
void statics_report(void);

/* gc/gc_handle.c. The others concern only the handles that gc_handles_gather() found to be of condemned objects. */
void gc_handles_gather(void);
void gc_handles_keep_dependents(const Tracer *tracer);
void gc_handles_clear(const Tracer *tracer, bool after_finalization);
void gc_handles_forward(Object *(*forward)(Object *object));
void gc_handles_refile(void);
void gc_handles_discard(GcHandle *handle);             /* Any handle. The lock is enough. */
void gc_handles_each(void (*visit)(GcHandle *handle)); /* Every handle with a target in the heap, some twice. */
void gc_handles_report_all(void);                      /* Every handle's strong target or dependent, as a root. */
void gc_handles_verify(void);                          /* Every handle. */

/* gc/finalization.c. The lock is enough for the first two. */
void finalization_register(Object *object);
size_t finalization_pending_count(void);
void finalization_report(void);
void finalization_queue_dead(const Tracer *tracer);
void finalization_forward(Object *(*forward)(Object *object));
void finalization_refile(void);

/* gc/verify.c. A fault is fatal. */
void verify_heap(void);
void verify_root(void *const *slot, RootKind kind);
