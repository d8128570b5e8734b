/* ir/import.h: from a method to high-level IR. This is where CIL's meaning is written.
 *
 * The importer folds as it reads, never reads a dead branch, and inlines by importing the callee in place. The tier
 * decides how much is inlined and whether the code counts or uses a profile; it never changes what is allocated.
 * It runs no managed code and never collects, though the loader may ask the program for an assembly (T3). */
#pragma once

#include "ir/ir.h"
#include "ir/snapshot.h"

/* Where optimised code takes over a running baseline frame. */
typedef struct {
    LoopExtent extent;
    const int32_t *variable_offsets; /* The baseline code's. */
    bool keeps_memory_in_place;      /* Something points at the frame's variables, so they cannot be copied. */
} LoopEntry;

/* What the optimising tier adds to an import. */
typedef struct {
    const LoopEntry *loop_entry; /* NULL for the whole method. */
    ProfileSnapshot profiles;
} OptimizingImport;

/* For the baseline tier if `optimizing` is NULL. */
IrFunction *ir_import(Arena *arena, Method *method, OptimizingImport *optimizing, Error *error);

uint32_t ir_code_size(Method *method); /* Of its CIL; 0 where it has none. */
