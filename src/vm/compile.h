/* vm/compile.h: the pipeline from a method to code, in each tier. */
#pragma once

#include "codegen/code.h"
#include "ir/import.h"

/* The method's code, from the baseline compiler unless it has some. Never collects. */
Code compile_baseline(Method *method, Error *error);

/* What a first call does, in the tier that the settings ask for. Collects. Preserves errno. */
Code compile_for_call(Method *method, Error *error);

/* Registered, but not installed. NULL where the optimising tier declines. Any thread may call it; a running one turns
 * native while LLVM works. */
const CompiledCode *compile_optimized(Method *method, const LoopEntry *loop_entry_or_null);
