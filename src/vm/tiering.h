/* vm/tiering.h: which code is optimised, and when. Baseline code calls these when a counter of its profile runs out.
 * They queue work for a background thread and wind the counter up again. Neither collects or changes errno. */
#pragma once

#include "ir/profile.h"
#include "vm/frames.h"

void tiering_method_is_hot(Method *method);

/* Gives code that takes the frame over at the loop's test, if it is ready. `shares_variables` says that a pointer to
 * one of the frame's variables may exist. */
Code tiering_loop_is_hot(const StackFrame *frame, LoopCounter *loop, bool shares_variables);

/* Waits for the code that is being optimised, and lets no more be. The caller is not running. */
void tiering_stop(void);
