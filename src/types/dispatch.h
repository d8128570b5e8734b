/* types/dispatch.h: which method a virtual, interface or static virtual call reaches. All types here are loaded.
 *
 * Nothing builds a table: each question is answered when first asked. Every virtual method that a class declares
 * reserves a slot number after its parent's; an override leaves its own unused and takes the overridden one's. */
#pragma once

#include "types/method.h"

uint32_t type_slot_count(const Type *type);

/* The slot of a class's or struct's virtual method. */
bool dispatch_slot(Method *method, uint32_t *slot, Error *error);

/* The method that reserved `slot`, on `type` or the ancestor that declares it. */
Method *dispatch_slot_declaration(Type *type, uint32_t slot);

/* The implementation of `declared` for an instance of `type`, or for `type` itself if `declared` is static.
 * Covers overrides, generic virtual methods, interfaces with variance and defaults, and the generic interfaces of
 * vectors (which reach SZArrayHelper). A method that is not virtual is its own implementation. */
Method *dispatch_resolve(Type *type, Method *declared, Error *error);

/* Whether a loaded type, or a class between it and the owner of the virtual method `declared`, overrides that. */
bool type_overrides(Type *type, Method *declared, Error *error);

/* What a call that is not virtual reaches: `method`, unless its own class fills its slot with an explicit override. */
Method *dispatch_direct(Method *method);
