/* gc/gc_handle.h: GCHandle and DependentHandle: references from outside the heap that last until they are freed.
 *
 * A GcHandle's first word is its target, which CoreLib loads directly. Every store goes through this interface, so
 * that a young collection need visit only the handles of young objects. The thread is running; nothing collects. */
#pragma once

#include "types/object.h"

/* The first four are GCHandleType. */
typedef enum __attribute__((packed)) {
    GC_HANDLE_WEAK,      /* Cleared before finalization. */
    GC_HANDLE_WEAK_LONG, /* Cleared once no finalizer can bring the target back. */
    GC_HANDLE_STRONG,
    GC_HANDLE_PINNED,
    GC_HANDLE_DEPENDENT, /* As GC_HANDLE_WEAK_LONG, and the dependent lives as long as the target. */
} GcHandleKind;

typedef struct GcHandle {
    Object *target;
    Object *dependent;
    /* If it has one, it is strong while that is not 0, and else GC_HANDLE_WEAK_LONG. */
    const _Atomic uint64_t *use_count;

    /* The collector's. */
    GcHandleKind kind;
    uint8_t lists; /* A bit for each generation whose list holds it. */
    bool is_gathered;
} GcHandle;

GcHandle *gc_handle_new(GcHandleKind kind, Object *target);
void gc_handle_free(GcHandle *handle);

void gc_handle_set(GcHandle *handle, Object *target);
void gc_handle_set_dependent(GcHandle *handle, Object *dependent);
Object *gc_handle_compare_exchange(GcHandle *handle, Object *target, Object *expected); /* Returns the old target. */
