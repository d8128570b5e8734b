/* vm/callbacks.h: the C functions that stand for managed code, and the delegates that stand for C functions.
 * Thread-safe; nothing here collects. */
#pragma once

#include "types/method.h"
#include "types/object.h"

/* C's way to a static method, or with a key to a delegate's Invoke. If C cannot call the method, this sets the error,
 * and gives a function that throws it. */
Code callback_entrance(Method *target, Error *error);

/* Returns zero to the C code that made the thread's innermost callback. */
_Noreturn void callback_abandon(void);

/* The thread is running for the rest. A delegate's function stays the same, and is good while the delegate lives. */
const void *callback_for_delegate(Object *delegate, Error *error);
Object *callback_delegate(const void *function); /* NULL unless that gave the function. */
