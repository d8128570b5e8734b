/* types/async.h: the types of runtime async (docs/async.md). A task is a Task or ValueTask, generic or not. */
#pragma once

#include "types/field.h"
#include "types/method.h"

/* What awaiting it gives, which may be void. NULL unless `type` is a task. */
Type *type_task_result(const Type *type);

/* Whether it is declared to return a task, whatever its type variables stand for. */
bool method_returns_task(Method *method);

/* One of the methods of AsyncHelpers that may suspend though they return no task. Only async code may call it. */
bool method_is_async_helper(const Method *method);

Type *type_continuation(void); /* CoreLib's Continuation, loaded. */

typedef struct {
    Method *method;       /* Whose frame it holds. */
    uint32_t field_bytes; /* This and `references` count the inherited fields too. */
    OffsetList references;
    FieldList fields; /* For whoever looks at one. Each has a name, a type and an offset, and they need not cover it. */
} ContinuationLayout;

/* A new, loaded class derived from that. Copies the lists. */
Type *type_derive_continuation(const ContinuationLayout *layout);
Method *type_continued_method(const Type *type); /* NULL unless it is such a class. */
