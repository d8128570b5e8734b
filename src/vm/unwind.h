/* vm/unwind.h: throwing, in two passes (ECMA-335 I.12.4.2). The first finds the handler and runs filters, with the
 * whole stack in place. The second lands in each finally block on the way there, and last in the handler.
 *
 * An exception crosses only one stretch of frames. If it reaches the Entry, C gets it as ERROR_THROWN.
 * These are for runtime calls, and throw from the thread's innermost Transition. */
#pragma once

#include "vm/thread.h"

_Noreturn void unwind_throw(Object *exception);
_Noreturn void unwind_rethrow(Object *exception);
_Noreturn void unwind_throw_thread_error(void);

uint32_t unwind_thrown_count(void); /* On all threads, so far. */

/* After a finally block. */
_Noreturn void unwind_resume(Object *exception, uintptr_t target_frame, int32_t target_region);

/* Ends the innermost stretch with a StackOverflowException, and runs none of its handlers. Its frames are gone. */
_Noreturn void unwind_abandon_overflow(void);

/* Runs managed code as a new stretch, as machine_enter() does. After MACHINE_LEFT the thread holds the exception. */
struct FrameLink;
int64_t unwind_enter(Code code, const void *a, void *b, struct FrameLink *frame_or_null, bool is_outermost);
