/* base/container.h: what the process is allowed by its control groups and its resource limits. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef enum {
    CONTAINER_PROCESSORS, /* Their worth of time, rounded up. */
    CONTAINER_BYTES,
} ContainerResource;

/* The least that its group and those above it allow, or 0 for no limit. Reads files. */
uint64_t container_limit(ContainerResource resource);

/* The same, where `memberships` is the text of /proc/self/cgroup and the hierarchies are mounted at `root`. */
uint64_t container_limit_under(ContainerResource resource, const char *memberships, const char *root);

size_t address_space_limit(void); /* `ulimit -v` in bytes, or SIZE_MAX. */
