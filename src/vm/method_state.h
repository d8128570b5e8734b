/* vm/method_state.h: what the vm keeps for a method that code has named. Near and permanent. */
#pragma once

#include "codegen/code.h"

typedef struct MethodState {
    /* vm/entry_points.c */
    const CompiledCode *_Atomic code; /* What Method.entry leads to, once the method has been compiled. */
    _Atomic Code address, boxed_address, baseline_cell;
    struct Binding *bindings;

    /* vm/foreign.c */
    void *_Atomic native_function;
    _Atomic Code foreign_stub;
    atomic_bool is_leaf;

    struct ThunkPool *_Atomic thunks;        /* vm/callbacks.c: of a delegate's Invoke. */
    _Atomic Code multicast_address;          /* vm/delegate.c: of a delegate's Invoke. */
    const CompiledCode *_Atomic code_ahead;  /* vm/compile.c: made before the first call. */
    const struct Forecast *_Atomic forecast; /* vm/compile.c: of its baseline code, while the lookahead guesses. */
    atomic_bool is_taken;                    /* vm/compile.c: some thread has begun on its baseline code. */
    struct Heat *heat;                       /* vm/tiering.c */
    Method *_Atomic invoker;                 /* vm/invoke.c */
} MethodState;

static inline MethodState *state_of(Method *method)
{
    MethodState *existing = method->state;
    if (existing)
        return existing;
    MethodState *state = near_allocate(sizeof(MethodState));
    return atomic_compare_exchange_strong(&method->state, &existing, state) ? state : existing;
}
