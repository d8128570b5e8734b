/* vm/frames.h: the managed frames of a thread.
 *
 * A stack alternates between C and stretches of managed frames. Each stretch begins with an Entry, and ends with a
 * Transition unless it is running. C frames need no frame pointers, since these records lead past them. */
#pragma once

#include "codegen/code.h"
#include "vm/thread.h"

/* What a frame pointer points at (C1). */
typedef struct FrameLink {
    struct FrameLink *caller;
    Code return_address;
} FrameLink;

enum { TRANSITION_REGISTERS = 5, TRANSITION_ARGUMENTS = 6 };

/* The frame of a stub that calls C for managed code. */
typedef struct Transition {
    struct Transition *previous;
    Object **handle_top;
    /* Conservative roots: the callee-saved registers, then the arguments of a call that is on its way. */
    uintptr_t root_count;
    void *roots[TRANSITION_REGISTERS + TRANSITION_ARGUMENTS];
    FrameLink link;
} Transition;

typedef struct Entry {
    struct Entry *previous;
    bool is_outermost; /* An exception that gets here is unhandled. */
    /* Where machine_leave_entry() goes back to; 0 in a callback, whose caller cannot be told. */
    uintptr_t stack_pointer;
} Entry;

/* C frames that are scanned conservatively, from this record up to `end`. */
typedef struct PinnedFrames {
    struct PinnedFrames *previous;
    void *end;
} PinnedFrames;

typedef struct {
    const CompiledCode *code;
    const CodeSite *site; /* NULL in a frame that has faulted. */
    Code address;
    FrameLink *base; /* The frame pointer. */
    void **top;      /* The stack pointer. */
} StackFrame;

/* These give false, and no frame, at the end of the stretch. */
bool frames_start(FrameLink *callee, StackFrame *frame);
bool frames_next(StackFrame *frame);

#define FRAMES_EACH(frame, callee) \
    for (bool is_left = frames_start(callee, &(frame)); is_left; is_left = frames_next(&(frame)))

void frame_scan_roots(RootVisitor *visitor, const StackFrame *frame);

/* For GcHost. */
void frames_scan_roots(RootVisitor *visitor);
