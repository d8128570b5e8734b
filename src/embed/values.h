/* embed/values.h: between a VitroValue and a variable of a managed type. The thread is running; types are loaded. */
#pragma once

#include "embed/entrance.h"

/* A VitroValue that is known to suit a type. A collection leaves it valid. */
typedef struct {
    uint64_t bits; /* A scalar, from the lowest byte. */
    Handle object; /* A reference, or the box of a struct or of a byref's referent. */
} CheckedValue;

bool value_check(VitroValue value, Type *type, CheckedValue *checked, Error *error); /* Collects. */

/* The variable's bytes; for a byref, its referent's. Good until the next collection. */
void *value_address(CheckedValue *checked, const Type *type);

/* `address` holds a scalar of `type`, or else a reference: for a struct, to its box. */
VitroValue value_read(const Type *type, const void *address);
