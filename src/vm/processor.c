#include "vm/processor.h"

#include "base/text.h"

#include <cpuid.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_PROCESSORS = 0xFFFF };

/* Leaves `text` zero-terminated. */
static bool read_small_file(const char *path, char *text, size_t capacity)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    ssize_t length = read(file, text, capacity - 1);
    close(file);
    text[length > 0 ? length : 0] = '\0';
    return length > 0;
}

enum { SETTING_SIZE = 64 };

/* A container without a cgroup namespace sees the host's path for its group, but has that group mounted as the root. */
static bool read_setting(const char *mount, const char *group, const char *name, char value[SETTING_SIZE])
{
    char *path = text_printf("%s%s/%s", mount, group, name);
    bool found = read_small_file(path, value, SETTING_SIZE);
    free(path);
    return found || (strlen(group) > 1 && read_setting(mount, "", name, value));
}

/* No limit is written "max" or -1. */
static int32_t divide_quota(const char *quota_text, const char *period_text)
{
    int64_t quota = strtoll(quota_text, NULL, 10), period = strtoll(period_text, NULL, 10);
    if (quota <= 0 || period <= 0 || quota / period >= MOST_PROCESSORS)
        return 0;
    return (int32_t)((quota - 1) / period + 1);
}

static int32_t version_1_quota(const char *root, const char *group)
{
    char quota[SETTING_SIZE], period[SETTING_SIZE];
    char *mount = text_printf("%s/cpu", root);
    bool found = read_setting(mount, group, "cpu.cfs_quota_us", quota) &&
                 read_setting(mount, group, "cpu.cfs_period_us", period);
    free(mount);
    return found ? divide_quota(quota, period) : 0;
}

static int32_t version_2_quota(const char *root, const char *group)
{
    char limit[SETTING_SIZE];
    return read_setting(root, group, "cpu.max", limit) ? divide_quota(limit, strchrnul(limit, ' ')) : 0;
}

static bool lists_cpu(char *controllers)
{
    for (const char *name; (name = strsep(&controllers, ","));) {
        if (strcmp(name, "cpu") == 0)
            return true;
    }
    return false;
}

/* line := id ":" controllers ":" group. Version 2 lists no controllers, and a controller serves only one version. */
int32_t processor_quota(const char *memberships, const char *root)
{
    char *lines = text_printf("%s", memberships), *rest = lines;
    int32_t quota = 0;
    for (char *group; !quota && (group = strsep(&rest, "\n"));) {
        strsep(&group, ":");
        char *controllers = strsep(&group, ":");
        if (group && !*controllers)
            quota = version_2_quota(root, group);
        else if (group && lists_cpu(controllers))
            quota = version_1_quota(root, group);
    }
    free(lines);
    return quota;
}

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
    char memberships[4096];
    if (!read_small_file("/proc/self/cgroup", memberships, sizeof memberships))
        return count;
    int32_t quota = processor_quota(memberships, "/sys/fs/cgroup");
    return quota && quota < count ? quota : count;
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
