/* inspect/gaps.h: what a command that reads a whole assembly had to leave out, and why. A zeroed Gaps has none. */
#pragma once

#include "base/error.h"
#include "base/vector.h"

typedef VECTOR(char *) Texts;

void texts_free(Texts *texts); /* And each text. */

typedef struct {
    Texts missing; /* The simple names of assemblies that were not found. */
    Texts faults;  /* The first few other reasons. */
    uint32_t types, methods;
} Gaps;

/* Keeps the reason, and clears the error. */
void gaps_note(Gaps *gaps, Error *error);
void gaps_free(Gaps *gaps);
