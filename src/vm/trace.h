/* vm/trace.h: stack traces, innermost call first, with inlined methods and without stubs. */
#pragma once

#include "vm/frames.h"

typedef struct {
    Method *method;
    uint32_t offset;        /* In its CIL. */
    uint32_t ends_previous; /* Nonzero before "End of stack trace from previous location". */
} TraceFrame;

typedef VECTOR(TraceFrame) Trace;

/* Each appends to `trace`, which the caller frees. Neither collects. */
void trace_current_thread(Trace *trace);
void trace_read(const Object *stack_trace_or_null, Trace *trace); /* From Exception._stackTrace, which is immutable. */

/* A new value for Exception._stackTrace, or NULL without memory for one. Collects. */
Object *trace_store(const Trace *trace);

/* For adding the frames of one stretch, innermost first. */
typedef struct {
    Trace *trace;
    bool skips_frame;      /* The next frame is in the trace already. */
    bool skips_taken_over; /* The last frame was a loop entry, which stands for the one beneath it too. */
} TraceCursor;

void trace_add(TraceCursor *cursor, const StackFrame *frame);
void trace_add_stretch(Trace *trace, FrameLink *callee);

/* Writes a line for each frame to stderr, folding recursion. Runs no managed code. */
void trace_print(const Trace *trace);
