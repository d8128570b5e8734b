/* types/source.h: where a method's code was written. An assembly's PDB is opened when first needed. */
#pragma once

#include "types/method.h"

typedef struct {
    const char *file; /* Stays good for ever. */
    uint32_t line, column;
} SourcePosition;

void assembly_give_pdb(Assembly *assembly, Blob bytes); /* Copies them, unless they are no portable PDB. */
const Image *assembly_pdb(Assembly *assembly);          /* Or NULL. Read it with metadata/pdb.h. */

bool assembly_is_debug(const Assembly *assembly); /* It was compiled without optimisation. */

/* The statement that the CIL at `offset` belongs to. False if there are no symbols for it. */
bool method_source_position(const Method *method, uint32_t offset, SourcePosition *position);
