/* vm/processor.h: the processors that this process may use. */
#pragma once

#include <stdint.h>

/* Environment.ProcessorCount: DOTNET_PROCESSOR_COUNT if it is set, else the affinity mask, limited by the cgroup's
 * quota. Found once. */
int32_t processor_count(void);

void processor_identify(int32_t registers[4], int32_t leaf, int32_t subleaf); /* CPUID. */

/* One turn of a loop that waits for another thread. */
static inline void processor_relax(void)
{
    __builtin_ia32_pause();
}
