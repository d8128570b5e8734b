/* What a random function can observe and change, and the three parts of the test that share it.
 *
 * A reference is a tagged number that holds an identity and the epoch of the last collection. Each call from baseline
 * code collects: it advances the epoch in every root that the frame reports. So a reference that is reported twice, or
 * not at all, or a root that holds junk, shows as a wrong epoch. */
#pragma once

#include "codegen/code.h"

enum { AREA_SIZE = 1024, THREAD_AREA_SIZE = 64, MOST_ARGUMENTS = 19 };

typedef struct {
    _Alignas(16) uint8_t area[AREA_SIZE];
    uint8_t frame_area[AREA_SIZE], thread_area[THREAD_AREA_SIZE]; /* Copies, taken at the end. */
    uint64_t calls;                                               /* A hash of the arguments of every call so far. */
    uint64_t results[2];
    bool has_thrown; /* Out of the function. */
} World;

extern World *world;       /* Near. */
extern Code *world_callee; /* Two near cells that hold the one function to call. */
extern Code world_thrower;
extern __thread uint8_t thread_area[THREAD_AREA_SIZE];

/* The first argument of every call is the bits of one of these. */
typedef union {
    struct {
        uint64_t storages : 3 * MOST_ARGUMENTS; /* Of the other arguments, each as its distance above STORAGE_U16. */
        uint64_t is_leaf : 1, may_throw : 1, gives_reference : 1, first_is_float : 1;
    };
    uint64_t bits;
} CallShape;

static inline Storage shape_storage(CallShape shape, uint32_t index)
{
    uint64_t code = ((uint64_t)shape.storages >> 3 * index) & 7;
    return code ? STORAGE_U16 + code : STORAGE_VOID;
}

/* world.c */
void world_start(void);
void world_reset(void);
uint64_t world_canonical(Storage storage, uint64_t bits); /* Without what may differ between runs. */
uint64_t world_reference(uint32_t identity);              /* Of epoch 0. */
void world_note(uint64_t value);
bool world_call(CallShape shape, const uint64_t *arguments, uint64_t results[2]); /* False if it throws. */
/* Gives the number of wrong roots and references that were met. */
uint32_t world_run(const IrFunction *function, const CompiledCode *code, const uint64_t *arguments);

/* generate.c. `arguments` gets a value for each parameter. */
IrFunction *generate_function(Arena *arena, uint64_t seed, Tier tier, uint64_t arguments[MOST_ARGUMENTS]);

/* evaluate.c */
void evaluate_function(const IrFunction *function, const uint64_t *arguments);
