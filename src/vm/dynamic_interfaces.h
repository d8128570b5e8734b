/* vm/dynamic_interfaces.h: IDynamicInterfaceCastable, by which an object implements interfaces that its class does not.
 * The answers belong to one object, so none is cached. Both functions can collect. */
#pragma once

#include "gc/handle.h"
#include "types/method.h"

/* For an object whose class cannot be cast to `target`. With `must_fit`, a no comes with an error. */
bool dynamic_interface_is_implemented(Handle object, Type *target, bool must_fit, Error *error);

/* vtable_implementation() for the object's class, or else what the object itself chooses. */
Method *dynamic_interface_dispatch(Handle object, Method *declared, Error *error);
