/* ir/async.h: the forms in which runtime async compiles a method. docs/async.md has the design.
 *
 * Code that awaits a method which returns a task calls its variant instead: a stub that gives the task's result, or
 * else suspends. Thread-safe. */
#pragma once

#include "types/method.h"

typedef enum {
    ASYNC_NONE,
    ASYNC_TASK_ENTRY, /* A method marked async, as other code calls it: makes a task of what its variant does. */
    /* These three read CIL. A resumer has the role of the method that it resumes. */
    ASYNC_BODY,    /* The variant of a method marked async. */
    ASYNC_VERSION, /* The variant of any other method: awaits what that returns. */
    ASYNC_HELPER,  /* See method_is_async_helper(). */
} AsyncRole;

AsyncRole async_role(Method *method);

Method *async_variant(Method *method); /* NULL unless it returns a task. */

/* dispatch_resolve(), of a variant too. */
Method *async_dispatch(Type *type, Method *declared, Error *error);

/* The method that a variant or resumer reads the CIL of, and any other itself. */
Method *async_declared(Method *method);

/* The form that reads a method's CIL as it is written. */
Method *async_body(Method *method);

/* What a frame of it passes for. A variant stands for its method, so the entry of an async method is a stub here. */
Method *async_shown(Method *method);

/* Where a continuation waits: what CoreLib calls its diagnostic IP. Permanent. */
typedef struct {
    Method *method;
    uint32_t offset;
} AwaitPlace;
