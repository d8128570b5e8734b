/* corelib/emit/unsafe_accessor.h: the bodies of methods marked [UnsafeAccessor]. */
#pragma once

#include "types/method.h"

/* Finds the member and gives the method CIL that reaches it. Leaves any other method as it is. Collects. */
bool unsafe_accessor_write_body(Method *method, Error *error);
