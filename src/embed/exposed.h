/* embed/exposed.h: the C functions that the host has given to managed code. Thread-safe. */
#pragma once

#include "types/method.h"

/* The entry point of a P/Invoke of "__Internal", or NULL for any other. */
const char *exposed_name(const Method *pinvoke);

void *exposed_find(const char *name); /* Or NULL. */
