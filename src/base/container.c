#include "base/container.h"

#include "base/text.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { SETTING_SIZE = 64, MEMBERSHIPS_SIZE = 4096 };

/* Gives "" for a file that cannot be read. */
static char *read_small_file(const char *folder, const char *name, char *text, size_t capacity)
{
    char *path = text_printf("%s/%s", folder, name);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    free(path);
    ssize_t length = file < 0 ? 0 : read(file, text, capacity - 1);
    if (file >= 0)
        close(file);
    text[length > 0 ? length : 0] = '\0';
    return text;
}

/* No limit is written "max" or -1. */
static uint64_t divide_quota(const char *quota_text, const char *period_text)
{
    int64_t quota = strtoll(quota_text, NULL, 10), period = strtoll(period_text, NULL, 10);
    return quota > 0 && period > 0 ? (uint64_t)(quota - 1) / period + 1 : 0;
}

static uint64_t limit_of_group(ContainerResource resource, const char *folder, bool is_version_1)
{
    char first[SETTING_SIZE], second[SETTING_SIZE];
    if (resource == CONTAINER_BYTES)
        return divide_quota(
            read_small_file(folder, is_version_1 ? "memory.limit_in_bytes" : "memory.max", first, sizeof first), "1");
    if (is_version_1)
        return divide_quota(read_small_file(folder, "cpu.cfs_quota_us", first, sizeof first),
                            read_small_file(folder, "cpu.cfs_period_us", second, sizeof second));
    read_small_file(folder, "cpu.max", first, sizeof first);
    return divide_quota(first, strchrnul(first, ' '));
}

/* A container without a cgroup namespace sees the host's path for its group, but has that group mounted as the root,
 * which this reaches last. */
static uint64_t limit_of_ancestors(ContainerResource resource, const char *root, const char *hierarchy, char *group)
{
    uint64_t least = 0;
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        *end = '\0';
        char *folder = text_printf("%s/%s%s", root, hierarchy, group);
        uint64_t limit = limit_of_group(resource, folder, *hierarchy);
        free(folder);
        least = limit && (!least || limit < least) ? limit : least;
    }
    return least;
}

static bool lists(char *controllers, const char *wanted)
{
    for (const char *name; (name = strsep(&controllers, ","));)
        if (strcmp(name, wanted) == 0)
            return true;
    return false;
}

/* line := id ":" controllers ":" group. Version 2 lists no controllers, and a controller serves only one version. */
uint64_t container_limit_under(ContainerResource resource, const char *memberships, const char *root)
{
    const char *controller = resource == CONTAINER_BYTES ? "memory" : "cpu";
    char *lines = text_printf("%s", memberships), *rest = lines;
    uint64_t limit = 0;
    for (char *group; !limit && (group = strsep(&rest, "\n"));) {
        strsep(&group, ":");
        char *controllers = strsep(&group, ":");
        if (group && !*controllers)
            limit = limit_of_ancestors(resource, root, "", group);
        else if (group && lists(controllers, controller))
            limit = limit_of_ancestors(resource, root, controller, group);
    }
    free(lines);
    return limit;
}

uint64_t container_limit(ContainerResource resource)
{
    char memberships[MEMBERSHIPS_SIZE];
    read_small_file("/proc/self", "cgroup", memberships, sizeof memberships);
    return container_limit_under(resource, memberships, "/sys/fs/cgroup");
}

size_t address_space_limit(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_AS, &limit) == 0 ? limit.rlim_cur : SIZE_MAX;
}
