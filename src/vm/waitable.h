/* vm/waitable.h: events, semaphores and mutexes with Win32's rules, which CoreLib's wait handles are built on.
 *
 * W1  A signal goes straight to the first waiter that it satisfies, so no thread that comes later can take it.
 * W2  A wait for all takes all of its objects at once, or none.
 * Waits, and whatever concerns a mutex, are for attached threads. The rest is for any thread at any time. */
#pragma once

#include "vm/park.h"

typedef struct Waitable Waitable;

enum { WAIT_MOST_OBJECTS = 64 };

/* Win32's results. The index of the object is added to the first two. */
enum { WAIT_SIGNALED = 0, WAIT_ABANDONED = 0x80, WAIT_TIMED_OUT = 0x102, WAIT_FAILED = -1 };

typedef enum {
    WAIT_FOR_ALL = 1,
    WAIT_INTERRUPTIBLE = 2,
    WAIT_AT_FRONT = 4, /* Goes ahead of those already waiting. */
} WaitOption;

Waitable *event_new(bool is_manual, bool is_set);
Waitable *semaphore_new(int32_t count, int32_t most);
Waitable *mutex_new(bool is_owned);
/* Another handle to the mutex of that name, which the user's other processes share. It is owned only if it is new.
 * NULL with errno if it fails: ENOENT where there is none and none may be created. */
Waitable *mutex_open(const char *name, bool is_global, bool may_create, bool is_owned, bool *existed);
bool waitable_is_named(const Waitable *waitable); /* Such a one must be waited for alone. */
void waitable_free(Waitable *waitable);           /* Nothing may be waiting for it. */

typedef enum { SIGNAL_DONE, SIGNAL_WRONG_KIND, SIGNAL_TOO_MANY_POSTS, SIGNAL_NOT_OWNER } SignalResult;

SignalResult event_set(Waitable *event);
SignalResult event_reset(Waitable *event);
SignalResult semaphore_release(Waitable *semaphore, int32_t count, int32_t *previous_or_null);
SignalResult mutex_release(Waitable *mutex);
SignalResult waitable_signal(Waitable *waitable); /* Whichever of those suits its kind. */

/* The thread is running. Collects. `options` are WaitOptions. Only an interrupt fails, so `error` may be NULL without
 * WAIT_INTERRUPTIBLE. In a wait for all, the objects are distinct. */
int32_t waitable_wait(Waitable *const *objects, int32_t count, int32_t milliseconds, unsigned options, Error *error);

/* For a thread that ends: its mutexes pass to their next owners as abandoned. */
void mutexes_abandon(void);
