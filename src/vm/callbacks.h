/* vm/callbacks.h: the C functions that stand for managed code, and the delegates that stand for C functions.
 * Thread-safe; nothing here collects. */
#pragma once

#include "types/method.h"
#include "types/object.h"

/* Whether it is marked UnmanagedCallersOnly, and the C function that then stands for it. */
bool callback_is_method(const Method *method);
Code callback_for_method(Method *method);
Code callback_for_method_or_error(Method *method, Error *error); /* Of any static method. */

/* Returns zero to the C code that made the thread's innermost callback. */
_Noreturn void callback_abandon(void);

/* The thread is running for the rest. A delegate's function stays the same, and is good while the delegate lives. */
const void *callback_for_delegate(Object *delegate, Error *error);
Object *callback_delegate(const void *function); /* NULL unless that gave the function. */
