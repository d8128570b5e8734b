/* codegen/llvm/link.h: places the ELF object that LLVM made of one function into near code.
 *
 * The object holds no address of this process: it names entries of a Linkage by number. Each safepoint is a direct
 * call to a symbol of its own, so LLVM cannot merge two of them, and the relocations list every copy that it made. */
#pragma once

#include "codegen/code.h"

/* A symbol's name is one of these letters and an index. */
enum { LINK_ADDRESS = 'A', LINK_SITE = 'S' };

typedef enum {
    SITE_DIRECT,
    SITE_RECURSIVE,
    SITE_INDIRECT, /* The target is passed as a `nest` argument, and the linker makes the call go there. */
} SiteKind;

typedef struct {
    SiteKind kind;
    Code target; /* SITE_DIRECT only. */
    int32_t region;
    IrOrigin origin;
} LinkSite;

typedef struct {
    VECTOR(const void *) addresses;
    VECTOR(LinkSite) sites;
} Linkage;

/* NULL and a reason if the object holds something unforeseen. */
CompiledCode *llvm_link(const IrFunction *function, const Linkage *linkage, const void *object, const char **reason);
