/* vm/faults.h: what the processor's faults become. One near null in managed code is a NullReferenceException. Any
 * other, a stack overflow and a failed check of vitro's own print the managed stack and abort. */
#pragma once

#include "vm/frames.h"

void faults_start(void);

/* Ends the process for a stack overflow in managed code, where the thread holds no lock. An observer gets to report. */
_Noreturn void faults_end_by_overflow(FrameLink *interrupted);
