/* embed/exposed.h: the C functions that the host has given to managed code. Thread-safe. */
#pragma once

#include "base/error.h"

#define EXPOSED_LIBRARY "__Internal"

void *exposed_find(const char *name, Error *error);
