/* inspect/profile/copies.h: counting the copies of structs that the user's CIL asks for. An optimiser may spare some.
 */
#pragma once

#include "inspect/profile/call_tree.h"
#include "ir/builder.h"

#define COPY_REASONS(X)         \
    X(DEFENSIVE, "defensive")   \
    X(ARGUMENT, "argument")     \
    X(RETURN, "return")         \
    X(ASSIGNMENT, "assignment") \
    X(PROPERTY, "property")     \
    X(BOX, "box")               \
    X(UNBOX, "unbox")

#define COPY_REASON_AS_ENUM(name, text) COPY_REASON_##name,
typedef enum { COPY_REASONS(COPY_REASON_AS_ENUM) } CopyReason;
#undef COPY_REASON_AS_ENUM

/* An instruction that copies a struct. Permanent, in near memory. */
typedef struct {
    Amount executed; /* Only its count. */
    CodePlace place;
    Type *type;
    CopyReason reason;
} StructCopy;

typedef VECTOR(StructCopy *) StructCopies;

void copies_start(void);              /* Needs vm_start(). */
void copies_mark(IrBuilder *builder); /* For Watcher. */

StructCopies copies_executed(void); /* After tally_gather(). The caller frees the vector. */
const char *copy_reason_name(CopyReason reason);
Explanation explain_copy(const StructCopy *copy);
