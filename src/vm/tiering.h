/* vm/tiering.h: which code is optimised, and when. Baseline code calls these when a counter of its profile runs out.
 * They queue work for a background thread and wind the counter up again. Neither collects or changes errno. */
#pragma once

#include "vm/frames.h"

void tiering_method_is_hot(Method *method);

/* `offset` is that of the loop's head, or negative where the frame cannot be handed over. Gives code that takes the
 * frame over there, if it is ready. `shares_variables` says that a pointer to one of them may exist. */
Code tiering_loop_is_hot(const StackFrame *frame, int32_t offset, bool shares_variables);

/* Waits for the code that is being optimised, and lets no more be. The caller is not running. */
void tiering_stop(void);
