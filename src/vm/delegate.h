/* vm/delegate.h: the fields of delegates, in the forms that CoreLib interprets. Nothing here collects. */
#pragma once

#include "ir/host.h"

/* A closed delegate calls exactly `method`, with its target as the first argument. An open one passes its own
 * arguments alone, and looks a virtual method up on the first. */
DelegateForm delegate_closed_form(Method *method);
DelegateForm delegate_open_form(Method *method);

/* A delegate that calls a C function, and that function, which is NULL for any other delegate. */
void delegate_bind_native(Object *delegate, const void *function);
const void *delegate_native_function(const Object *delegate);

Method *delegate_method(const Object *delegate); /* Of one that is not multicast. */
Method *delegate_invoke_method(Type *delegate_type);
Code delegate_multicast_address(Type *delegate_type);

/* For IrHost: the form that the constructor gives a delegate of `method`. */
bool delegate_form(Type *delegate_type, Method *method, DelegateForm *form, Error *error);

/* The constructor, for an address that the importer did not know. */
bool delegate_construct(Object *delegate, Object *target, Code address, Error *error);
bool delegate_refuse_null_target(Error *error); /* Returns false. */
