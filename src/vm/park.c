#include "vm/park.h"

#include "base/check.h"
#include "vm/futex.h"
#include "vm/thread.h"

#include <pthread.h>

enum { WOKEN = 1, INTERRUPTED = 2 };
enum { NANOSECONDS_PER_MILLISECOND = 1000000, NANOSECONDS_PER_SECOND = 1000000000 };

static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;

/* The kernel often gives the waker's processor to the woken thread, so it is told only after the lock is released. */
typedef struct {
    _Atomic uint32_t *words[4];
    size_t count;
} Wakeups;

static Wakeups deferred;

static int64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * NANOSECONDS_PER_SECOND + time.tv_nsec;
}

Deadline deadline_after(int32_t milliseconds)
{
    return milliseconds < 0 ? DEADLINE_NEVER : now() + (int64_t)milliseconds * NANOSECONDS_PER_MILLISECOND;
}

bool deadline_has_passed(Deadline deadline)
{
    return deadline != DEADLINE_NEVER && now() >= deadline;
}

void park_lock(void)
{
    pthread_mutex_lock(&lock);
}

void park_unlock(void)
{
    Wakeups due = deferred;
    deferred.count = 0;
    pthread_mutex_unlock(&lock);
    for (size_t index = 0; index < due.count; index++)
        futex_wake_all(due.words[index]);
}

void park_prepare(Parker *parker)
{
    parker->signals &= ~WOKEN;
}

void park_wake(Parker *parker)
{
    parker->signals |= WOKEN;
    if (deferred.count < COUNT_OF(deferred.words))
        deferred.words[deferred.count++] = &parker->signals;
    else
        futex_wake_all(&parker->signals);
}

bool park_was_woken(const Parker *parker)
{
    return parker->signals & WOKEN;
}

bool park_sleep(Parker *parker, Deadline deadline, bool is_interruptible)
{
    uint32_t awaited = is_interruptible ? WOKEN | INTERRUPTED : WOKEN;
    struct timespec time = {deadline / NANOSECONDS_PER_SECOND, deadline % NANOSECONDS_PER_SECOND};
    atomic_store_explicit(&parker->is_waiting, is_interruptible, memory_order_release);
    thread_turn_native();
    uint32_t signals;
    while (!((signals = parker->signals) & awaited) && !deadline_has_passed(deadline))
        futex_wait(&parker->signals, signals, deadline == DEADLINE_NEVER ? NULL : &time);
    atomic_store_explicit(&parker->is_waiting, false, memory_order_release);
    thread_turn_running();
    return park_was_woken(parker);
}

void park_interrupt(Parker *parker)
{
    parker->signals |= INTERRUPTED;
    futex_wake_all(&parker->signals);
}

bool park_check_interrupt(Parker *parker, Error *error)
{
    if (!(parker->signals & INTERRUPTED))
        return true;
    parker->signals &= ~INTERRUPTED;
    return error_set_default(error, ERROR_THREAD_INTERRUPTED);
}
