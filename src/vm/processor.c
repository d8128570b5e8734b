#include "vm/processor.h"

#include "base/container.h"

#include <cpuid.h>
#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_PROCESSORS = 0xFFFF };

static int32_t count_affinity(void)
{
    cpu_set_t allowed[8];
    if (sched_getaffinity(0, sizeof allowed, allowed) != 0)
        return (int32_t)sysconf(_SC_NPROCESSORS_ONLN);
    return CPU_COUNT_S(sizeof allowed, allowed);
}

static int32_t count_processors(void)
{
    const char *setting = getenv("DOTNET_PROCESSOR_COUNT");
    long chosen = setting ? strtol(setting, NULL, 10) : 0;
    if (chosen > 0 && chosen <= MOST_PROCESSORS)
        return (int32_t)chosen;

    int32_t count = count_affinity();
    uint64_t quota = container_limit(CONTAINER_PROCESSORS);
    return quota && quota < (uint64_t)count ? (int32_t)quota : count;
}

int32_t processor_count(void)
{
    static _Atomic int32_t count;
    if (!count) {
        int saved = errno;
        count = count_processors();
        errno = saved;
    }
    return count;
}

void processor_identify(int32_t registers[4], int32_t leaf, int32_t subleaf)
{
    __cpuid_count(leaf, subleaf, registers[0], registers[1], registers[2], registers[3]);
}
