#include "base/near.h"

#include "base/container.h"
#include "base/memory.h"
#include "base/pages.h"
#include "base/reserve.h"
#include "base/settings.h"

#include <errno.h>
#include <malloc.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { DATA_SIZE = 512 << 20 };

typedef struct {
    uint8_t *start;
    size_t size;
    atomic_size_t used;
} Region;

static Region data_region = {.size = DATA_SIZE}, code_region = {.size = NEAR_CODE_SIZE};
static uint8_t *writable_code;

static bool map(uint8_t **result, size_t size, int protection, int flags, int file)
{
    void *address = mmap(NULL, size, protection, flags | MAP_NORESERVE, file, 0);
    *result = address == MAP_FAILED ? NULL : address;
    return *result != NULL;
}

static void map_code_from_file(void)
{
    int file = memfd_create("vitro-code", MFD_CLOEXEC);
    if (file < 0)
        return;
    if (ftruncate(file, (off_t)code_region.size) == 0 &&
        map(&code_region.start, code_region.size, PROT_READ | PROT_EXEC, MAP_SHARED | MAP_32BIT, file))
        map(&writable_code, code_region.size, PROT_READ | PROT_WRITE, MAP_SHARED, file);
    close(file);
}

/* perf reads its map only for anonymous memory, and `ulimit -f` binds even a file in memory. Valgrind cannot map
 * anonymous memory twice, so it is not the usual way. */
static bool needs_anonymous_code(void)
{
    struct rlimit limit;
    return settings.perf_map || (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < code_region.size);
}

static void map_code_anonymously(void)
{
    if (!map(&code_region.start, code_region.size, PROT_READ | PROT_EXEC, MAP_SHARED | MAP_ANONYMOUS | MAP_32BIT, -1))
        return;
    void *second = mremap(code_region.start, 0, code_region.size, MREMAP_MAYMOVE);
    if (second != MAP_FAILED && mprotect(second, code_region.size, PROT_READ | PROT_WRITE) == 0)
        writable_code = second;
}

/* Under `ulimit -v`. The card table takes a quarter of the full data region, whatever the heap's size. */
static void fit_address_space(void)
{
    enum { MEGABYTE = 1 << 20 };
    size_t share = address_space_limit() / 24 / MEGABYTE * MEGABYTE;
    if (share >= NEAR_CODE_SIZE)
        return;
    code_region.size = share;
    data_region.size = DATA_SIZE / 4 + share / 2 * 3;
    /* Each of malloc's arenas reserves 64 MB. */
    mallopt(M_ARENA_MAX, 1);
}

bool near_start(Error *error)
{
    if (writable_code)
        return true;
    fit_address_space();
    data_region.start = pages_map(data_region.size, MAP_32BIT);
    if (data_region.start)
        (needs_anonymous_code() ? map_code_anonymously : map_code_from_file)();
    return writable_code ||
           error_set(error, ERROR_OUT_OF_MEMORY, "cannot reserve memory for compiled code: %s", strerror(errno));
}

/* Maps the batches that a block is the first to reach. That costs less than a fault for each page, and far less than
 * the two of a page that is read before it is written, the second of which interrupts the other threads. A large block
 * may well stay sparse. */
static void populate(const Region *region, size_t start, size_t end)
{
    enum { BATCH_SIZE = 32 << 10, LARGEST_DENSE = 256 << 10 };
    size_t first = align_up(start, BATCH_SIZE), last = align_up(end, BATCH_SIZE);
    if (first == last || end - start > LARGEST_DENSE)
        return;
    int saved = errno;
    madvise((region == &code_region ? writable_code : region->start) + first, last - first, MADV_POPULATE_WRITE);
    errno = saved;
}

static uint8_t *take_shared(Region *region, size_t size, size_t alignment)
{
    size_t used = atomic_load(&region->used), offset;
    do
        offset = align_up(used, alignment);
    while (!atomic_compare_exchange_weak(&region->used, &used, offset + size));
    if (offset + size > region->size)
        out_of_memory(region == &code_region ? "compiled code" : "types and statics");
    populate(region, used, offset + size);
    return region->start + offset;
}

/* What is left of a thread's own stretch of a region. */
typedef struct {
    uintptr_t next, end;
} Stretch;

static _Thread_local bool has_own_stretches;
static _Thread_local Stretch own_data, own_code;

void near_use_own_stretches(void)
{
    has_own_stretches = true;
}

static uint8_t *take(Region *region, size_t size, size_t alignment)
{
    enum { STRETCH_SIZE = 16 << 10, STRETCH_ALIGNMENT = 4096, LARGEST_IN_STRETCH = 2048 };
    if (!has_own_stretches || size + alignment > LARGEST_IN_STRETCH)
        return take_shared(region, size, alignment);
    Stretch *own = region == &code_region ? &own_code : &own_data;
    if (align_up(own->next, alignment) + size >= own->end) {
        own->next = (uintptr_t)take_shared(region, STRETCH_SIZE, STRETCH_ALIGNMENT);
        own->end = own->next + STRETCH_SIZE;
    }
    uintptr_t block = align_up(own->next, alignment);
    own->next = block + size;
    return (uint8_t *)block;
}

void *near_allocate(size_t size)
{
    return take(&data_region, size, 8);
}

void *near_allocate_aligned(size_t size, size_t alignment)
{
    return take(&data_region, size, alignment);
}

Code near_allocate_code(size_t size, size_t alignment)
{
    return take(&code_region, size, alignment);
}

uint8_t *near_writable(Code code)
{
    return writable_code + (code - code_region.start);
}

size_t near_room(void)
{
    size_t data = data_region.size - data_region.used, code = code_region.size - code_region.used;
    return data < code ? data : code;
}

static bool contains(const Region *region, const void *address)
{
    return (uintptr_t)address - (uintptr_t)region->start < region->size;
}

bool near_is_data(const void *address)
{
    return contains(&data_region, address);
}

bool near_is_code(const void *address)
{
    return contains(&code_region, address);
}
