/* vm/compile.h: the pipeline from a method to code, in each tier. */
#pragma once

#include "codegen/code.h"
#include "ir/import.h"

/* The method's code, from the baseline compiler unless it has some. Never collects. */
Code compile_baseline(Method *method, Error *error);
/* Baseline code that is not installed, for calls that the optimised code passes on. Preserves errno. */
Code compile_spare_baseline(Method *method, Error *error);

/* Makes baseline code that waits for the first call, if it can. Never collects. */
void compile_ahead(Method *method);

/* Closes the method's profile, and replaces its baseline code. Never collects. */
void compile_without_counters(Method *method);

/* What a first call does, in the tier that the settings ask for. Collects. Preserves errno. */
Code compile_for_call(Method *method, Error *error);

/* One piece of optimised code. */
typedef struct {
    Method *method;
    const LoopEntry *loop_entry;         /* NULL for the whole method. */
    void (*was_inlined)(Method *callee); /* If not NULL, it is told of each method that the code holds. */
} Optimization;

/* Registered, but not installed. NULL where the optimising tier declines. Any thread may call it; a running one turns
 * native while LLVM works. */
const CompiledCode *compile_optimized(const Optimization *optimization);

/* The same, but only if the profiles that an earlier run saved lead to code that is in the cache. It is quick. */
const CompiledCode *compile_recall(const Optimization *optimization);

/* Keeps this program's saved profiles apart from those of others. The name is permanent. */
void compile_name_program(const char *name);

/* A background thread that compiles. It is not attached, and runs no managed code. */
typedef struct {
    const char *name;
    void (*work)(void);
} CompilerThread;

/* `description` is permanent. If the thread cannot start, the program does without. */
void compile_start_thread(const CompilerThread *description);

/* What both tiers have compiled so far. */
typedef struct {
    _Atomic int64_t methods, cil_bytes, nanoseconds;
} CompileTotals;

const CompileTotals *compile_totals(bool of_this_thread);
