/* codegen/llvm/portable.h: a function, and what LLVM made of it, without any address of this process.
 *
 * Each address is replaced by its rank in the order in which the function first names it. Two functions with equal
 * descriptions are translated alike, so the object of one serves the other once the ranks are turned back. */
#pragma once

#include "base/table.h"
#include "base/text.h"
#include "codegen/llvm/link.h"

typedef struct {
    IrFunction *function;
    Text description;
    VECTOR(const void *) addresses; /* By rank. */
    Table ranks;
} PortableFunction;

void portable_describe(PortableFunction *portable, IrFunction *function);
void portable_free(PortableFunction *portable);

/* Appends the linkage and the object to `packed`. */
void portable_pack(PortableFunction *portable, const Linkage *linkage, const void *object, size_t size, Text *packed);

/* Gives the object, which lies in `packed`. The linkage is in the function's arena. */
const void *portable_unpack(const PortableFunction *portable, const Text *packed, Linkage *linkage);
