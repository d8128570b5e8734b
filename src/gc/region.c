#include "gc/region.h"

#include "gc/fixed.h"
#include "gc/mutator.h"
#include "gc/policy.h"

static struct {
    bool is_active;
    size_t start, size, watched_size;
    void (*notify)(void *context, bool was_reached);
    void *context;
} region;

static void notify_watcher(bool was_reached)
{
    if (region.notify)
        region.notify(region.context, was_reached);
    region.notify = NULL;
}

void region_leave(void)
{
    notify_watcher(false);
    region.is_active = false;
}

bool region_is_active(void)
{
    return region.is_active;
}

/* Without a collection, this only grows. */
static size_t allocated_bytes(void)
{
    return space.generations[0].bytes - mutators_unused_bytes() + fixed.bytes;
}

bool region_covers(size_t size)
{
    if (!region.is_active)
        return false;
    size_t used = allocated_bytes() + size - region.start;
    if (used >= region.watched_size)
        notify_watcher(true);
    if (used > region.size)
        region_leave();
    return region.is_active;
}

RegionStart gc_start_region(uint64_t bytes)
{
    if (gc_is_in_region())
        return REGION_ALREADY_STARTED;
    if (bytes > space.area_size / 16)
        return REGION_NO_MEMORY;
    collect(GC_OLDEST_GENERATION, CAUSE_REQUEST, ALWAYS);

    pthread_mutex_lock(&space.lock);
    RegionStart status = region.is_active          ? REGION_ALREADY_STARTED
                         : policy_allows(bytes, 0) ? REGION_STARTED
                                                   : REGION_NO_MEMORY;
    if (status == REGION_STARTED) {
        region.is_active = true;
        region.start = allocated_bytes();
        region.size = bytes;
    }
    pthread_mutex_unlock(&space.lock);
    return status;
}

bool gc_end_region(void)
{
    pthread_mutex_lock(&space.lock);
    bool was_active = region.is_active;
    region_leave();
    pthread_mutex_unlock(&space.lock);
    return was_active;
}

bool gc_is_in_region(void)
{
    pthread_mutex_lock(&space.lock);
    bool is_active = region.is_active;
    pthread_mutex_unlock(&space.lock);
    return is_active;
}

RegionWatch gc_watch_region(uint64_t bytes, void (*notify)(void *context, bool was_reached), void *context)
{
    pthread_mutex_lock(&space.lock);
    RegionWatch status = !region.is_active     ? WATCH_NO_REGION
                         : region.notify       ? WATCH_ALREADY_SET
                         : bytes > region.size ? WATCH_TOO_LATE
                                               : WATCH_SET;
    if (status == WATCH_SET) {
        region.watched_size = bytes;
        region.notify = notify;
        region.context = context;
    }
    pthread_mutex_unlock(&space.lock);
    return status;
}
