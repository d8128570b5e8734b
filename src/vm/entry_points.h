/* vm/entry_points.h: the addresses that managed code holds for methods. Nothing here collects or compiles. */
#pragma once

#include "types/method.h"

/* What ldftn gives. It stays the same, and leads to the method's best code. */
Code method_address(Method *method);

/* The same, but taking `this` as an object even where the owner is a value type. */
Code method_boxed_address(Method *method);

/* The method behind either kind of address, or NULL. */
Method *method_at_address(Code address);

/* Managed code's way to call gc_new_object(): `object (void *type)`. */
Code allocator_address(void);
