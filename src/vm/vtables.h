/* vm/vtables.h: the tables that virtual and interface calls read. Each entry is filled when it is first used.
 * Thread-safe; nothing here collects. */
#pragma once

#include "types/method.h"

void vtables_start(void);

/* Sets a loaded type's `vtable`. */
void vtable_prepare(Type *type);

/* For an instance of `type`: the code of an interface or generic virtual method, which this also puts in the cache. */
Code vtable_resolve(Type *type, Method *declared, Error *error);

/* dispatch_resolve(), without a lock when it has been asked before. */
Method *vtable_implementation(Type *type, Method *declared, Error *error);

/* Puts what `ldvirtftn` gives in the type's cache. */
void vtable_remember_address(const Type *type, const Method *declared, Code address);
