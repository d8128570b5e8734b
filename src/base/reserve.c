#include "base/reserve.h"

#include "base/near.h"
#include "base/pages.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

/* A slice is what malloc() asks of the system when its heap cannot grow. */
enum { SLICE_SIZE = 1 << 20, SLICE_COUNT = 16, HALF = SLICE_COUNT / 2 };

/* These are kept for work that is under way, and for throwing. */
enum { LAST_SLICES = 2 };

/* Near memory cannot grow, so its end serves as its reserve, in slices of this size. */
enum { NEAR_SLICE_SIZE = 256 << 10 };

static void *_Atomic slices[SLICE_COUNT];
static atomic_int drawn_count;

/* It is writable, so that it counts towards every kind of limit. */
static void *map(size_t size)
{
    int saved = errno;
    void *block = pages_map(size, 0);
    errno = saved;
    return block;
}

bool reserve_start(Error *error)
{
    static uint8_t *block;
    if (block)
        return true;
    block = map((size_t)SLICE_COUNT * SLICE_SIZE);
    for (size_t index = 0; block && index < SLICE_COUNT; index++)
        slices[index] = block + index * SLICE_SIZE;
    return block || error_set(error, ERROR_OUT_OF_MEMORY, "there is not enough memory to start");
}

static bool draw(void)
{
    for (size_t index = 0; index < SLICE_COUNT; index++) {
        void *slice = atomic_exchange(&slices[index], NULL);
        if (slice) {
            drawn_count++;
            munmap(slice, SLICE_SIZE);
            return true;
        }
    }
    return false;
}

static void refill(void)
{
    for (size_t index = 0; drawn_count > 0 && index < SLICE_COUNT; index++) {
        if (slices[index])
            continue;
        void *slice = map(SLICE_SIZE);
        if (!slice)
            return;
        if (atomic_compare_exchange_strong(&slices[index], &(void *){NULL}, slice))
            drawn_count--;
        else
            munmap(slice, SLICE_SIZE);
    }
}

void reserve_draw(const char *purpose)
{
    if (!draw())
        out_of_memory(purpose);
}

bool reserve_lend(size_t size)
{
    size_t wanted = size / SLICE_SIZE + 1;
    if (drawn_count + wanted > HALF)
        return false;
    while (wanted > 0 && draw())
        wanted--;
    return wanted == 0;
}

/* Of whichever has fewer: the reserve, once it has taken back what it can, or near memory. */
static int count_slices_left(void)
{
    refill();
    int left = SLICE_COUNT - drawn_count;
    size_t near_left = near_room() / NEAR_SLICE_SIZE;
    return near_left < (size_t)left ? (int)near_left : left;
}

static bool is_free(size_t size)
{
    void *block = size < SLICE_SIZE ? NULL : map(size);
    return size < SLICE_SIZE || (block && munmap(block, size) == 0);
}

/* Below half, each slice brings one refusal. The program has the rest of that slice to handle it, which takes
 * compiling too. */
bool reserve_admit(size_t size, Error *error)
{
    static atomic_int left_before = SLICE_COUNT;
    int left = count_slices_left();
    bool has_fallen = left != left_before && left < atomic_exchange(&left_before, left);
    bool is_refused = left <= LAST_SLICES || (left < HALF && has_fallen) || !is_free(size);
    return !is_refused || error_set_default(error, ERROR_OUT_OF_MEMORY);
}

bool reserve_can_spare(size_t size)
{
    return count_slices_left() == SLICE_COUNT && is_free(size);
}

void out_of_memory(const char *purpose)
{
    enum { STATUS = 2 };
    (void)fprintf(stderr, "vitro: out of memory for %s\n", purpose);
    _exit(STATUS);
}
