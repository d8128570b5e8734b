/* types/async.h: the types of runtime async (docs/async.md). A task is a Task or ValueTask, generic or not. */
#pragma once

#include "types/method.h"

/* What awaiting it gives, which may be void. NULL unless `type` is a task. */
Type *type_task_result(const Type *type);

/* Whether it is declared to return a task, whatever its type variables stand for. */
bool method_returns_task(Method *method);

/* One of the methods of AsyncHelpers that may suspend though they return no task. Only async code may call it. */
bool method_is_async_helper(const Method *method);

Type *type_continuation(void); /* CoreLib's Continuation, loaded. */

/* A new, loaded class derived from that, with no members of its own. The arguments count the inherited fields too. */
Type *type_derive_continuation(uint32_t field_bytes, OffsetList references);
