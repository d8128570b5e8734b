/* vm/park.h: putting a thread to sleep until another wakes it. Every wait that managed code asks for ends up here.
 *
 * P1  One lock guards every WaitQueue, and the state that waits depend on. Its holders never wait for anything.
 * P2  A thread is woken only by one that has taken it off its queues. So a woken thread has nothing to undo, and one
 *     that stops waiting for another reason takes the lock, and may then find that it was woken after all.
 * P3  An interrupt stays pending until an interruptible wait takes it. */
#pragma once

#include "base/error.h"

#include <stdatomic.h>
#include <stdint.h>
#include <sys/queue.h>

/* A thread's side of its waits. Zeroed at first. */
typedef struct {
    _Atomic uint32_t signals; /* A futex. */
    atomic_bool is_waiting;   /* ThreadState.WaitSleepJoin. */
} Parker;

/* One wait's place in one queue. It lies on the waiting thread's stack. */
typedef struct WaitLink {
    TAILQ_ENTRY(WaitLink) neighbours;
    void *wait; /* Belongs to the queue's owner. */
} WaitLink;

typedef TAILQ_HEAD(WaitQueue, WaitLink) WaitQueue;

/* Nanoseconds of CLOCK_MONOTONIC. */
typedef int64_t Deadline;
#define DEADLINE_NEVER INT64_MAX

enum { TIMEOUT_INFINITE = -1 };

Deadline deadline_after(int32_t milliseconds); /* A negative time never passes. */
bool deadline_has_passed(Deadline deadline);

void park_lock(void);
void park_unlock(void);

/* With the lock held. A thread is prepared before it joins a queue. */
void park_prepare(Parker *parker);
void park_wake(Parker *parker);
bool park_was_woken(const Parker *parker);

/* Turns the calling thread native and sleeps. False if the deadline or an interrupt came first. Collects. */
bool park_sleep(Parker *parker, Deadline deadline, bool is_interruptible);

void park_interrupt(Parker *parker);
bool park_check_interrupt(Parker *parker, Error *error); /* Takes a pending one, as ERROR_THREAD_INTERRUPTED. */
