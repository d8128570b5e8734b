/* codegen/backend.h: from lowered IR to machine code. Any thread may compile; the result is not yet registered. */
#pragma once

#include "codegen/code.h"
#include "ir/c_call.h"

/* Takes any function. */
CompiledCode *baseline_compile(IrFunction *function);

/* Gives NULL and a static reason where it cannot: for filters, for STACK_ALLOCATE beside regions, or without LLVM.
 * Unless the code cache has the function, it loads LLVM and takes milliseconds. It touches neither the heap nor the
 * loader. */
CompiledCode *optimized_compile(IrFunction *function, const char **reason);

/* The same, but NULL unless the code cache has the function. */
CompiledCode *optimized_find(IrFunction *function);

/* Gives back what memory it can, at the cost of a slower start to the next compilation. */
void optimized_release_memory(void);

CCallPlanner c_call_plan;
