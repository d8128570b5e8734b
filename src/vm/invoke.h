/* vm/invoke.h: calling managed code from C. The thread is running. Everything here can collect.
 * An exception comes back as ERROR_THROWN, which an internal call passes on by returning. */
#pragma once

#include "gc/handle.h"
#include "types/method.h"

/* Calls exactly `method`, with no virtual lookup.
 *
 * `arguments` holds the address of each argument, `this` first: so a Handle's slot for a reference. For a byref
 * parameter, and a value type's `this`, it holds the byref itself. All are read before anything can move.
 * `result` receives a scalar in its own size, and a struct as a box (a Nullable as C# boxes it). Of a returned byref it
 * receives the referent. It lies outside the heap, and may be NULL. A String constructor takes no `this`, and returns
 * the string. */
bool invoke(Method *method, void *const *arguments, void *result, Error *error);

/* The same for the ways into CoreLib that it has for its runtime. They take pointers to the slots of references, and
 * last of all one for what they catch, which this adds to `arguments`. */
bool invoke_catching(Method *method, void *const *arguments, void *result, Error *error);

/* The same for the bottom of a thread's stack: an exception that gets here is unhandled. */
void invoke_outermost(Method *method, void *const *arguments, void *result);

/* For C code whose callers do not expect a collection. The first says whether the thread is inside a runtime call. The
 * second then runs `job` in a handle scope, with all that the call's C frames point at pinned. */
bool invoke_is_possible(void);
void invoke_pinning_callers(void (*job)(void *context), void *context);

/* Runs a loaded type's class constructor unless it has run, or is running on this thread or one that waits for it. */
bool class_initialize(Type *type, Error *error);

bool class_is_initializing(const Type *type); /* On this thread. */

/* Runs the initialiser of an assembly's module in the same way, if it has one. */
bool module_initialize(Assembly *assembly, Error *error);
