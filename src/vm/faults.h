/* vm/faults.h: what the processor's faults become. One near null in managed code is a NullReferenceException. Any
 * other, a stack overflow and a failed check of vitro's own print the managed stack and abort. */
#pragma once

void faults_start(void);
