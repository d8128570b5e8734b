/* vm/trace.h: stack traces, innermost call first, with inlined methods and without stubs. */
#pragma once

#include "base/vector.h"
#include "types/method.h"
#include "types/object.h"

typedef struct {
    Method *method;
    uint32_t offset;        /* In its CIL. */
    uint32_t ends_previous; /* Nonzero before "End of stack trace from previous location". */
} TraceFrame;

typedef VECTOR(TraceFrame) Trace;

/* Each appends to `trace`, which the caller frees. Neither collects. */
void trace_current_thread(Trace *trace);
void trace_read(const Object *stack_trace_or_null, Trace *trace); /* From Exception._stackTrace, which is immutable. */
