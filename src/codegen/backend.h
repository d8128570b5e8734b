/* codegen/backend.h: from lowered IR to machine code. Any thread may compile; the result is not yet registered. */
#pragma once

#include "codegen/code.h"

/* Takes any function. */
CompiledCode *baseline_compile(IrFunction *function);

/* Gives NULL and a static reason where it cannot: for filters, for STACK_ALLOCATE beside regions, or without LLVM.
 * It loads LLVM on first use, takes milliseconds, and touches neither the heap nor the loader. */
CompiledCode *optimized_compile(IrFunction *function, const char **reason);
