#include "vm/waitable.h"

#include "vm/lock_file.h"
#include "vm/managed_thread.h"
#include "vm/thread.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef enum { MANUAL_EVENT, AUTOMATIC_EVENT, SEMAPHORE, MUTEX } WaitableKind;

/* The mutexes that one thread owns. Its address stands for that thread. */
typedef LIST_HEAD(Holdings, Waitable) Holdings;

/* All but `kind` and `most` is guarded by park_lock(). */
struct Waitable {
    WaitableKind kind;
    int32_t count, most; /* An event's count is 1 while it is set. A mutex's is how often its owner has taken it. */
    WaitQueue waiters;

    Holdings *owner;
    LIST_ENTRY(Waitable) held;
    bool is_abandoned;

    /* A named mutex has one Waitable in each process. The thread that takes that then takes the file. */
    LockFile file;
    bool holds_file;
    uint32_t handle_count; /* Guarded by names_lock, as is `named`. */
    LIST_ENTRY(Waitable) named;
};

typedef struct {
    Waitable *const *objects;
    int32_t count;
    unsigned options;
    Holdings *holdings;
    Parker *parker;
    int32_t result;
    WaitLink *links; /* One for each object. */
} Wait;

static __thread Holdings holdings;

static pthread_mutex_t names_lock = PTHREAD_MUTEX_INITIALIZER; /* Its holders never wait for a collection. */
static LIST_HEAD(, Waitable) named_mutexes;

static Waitable *waitable_new(WaitableKind kind, int32_t count, int32_t most)
{
    Waitable *waitable = memory_allocate(sizeof *waitable);
    *waitable = (Waitable){.kind = kind, .count = count, .most = most};
    TAILQ_INIT(&waitable->waiters);
    return waitable;
}

/* Taking. The lock is held. */

static bool can_take(const Waitable *object, const Holdings *taker)
{
    return object->kind == MUTEX ? !object->owner || object->owner == taker : object->count > 0;
}

/* Returns WAIT_SIGNALED or WAIT_ABANDONED. */
static int32_t take(Waitable *object, Holdings *taker)
{
    if (object->kind != MUTEX) {
        object->count -= object->kind != MANUAL_EVENT;
        return WAIT_SIGNALED;
    }
    if (object->count++ == 0) {
        object->owner = taker;
        LIST_INSERT_HEAD(taker, object, held);
    }
    bool was_abandoned = object->is_abandoned;
    object->is_abandoned = false;
    return was_abandoned ? WAIT_ABANDONED : WAIT_SIGNALED;
}

static bool take_any(Wait *wait)
{
    for (int32_t index = 0; index < wait->count; index++) {
        if (can_take(wait->objects[index], wait->holdings)) {
            wait->result = take(wait->objects[index], wait->holdings) + index;
            return true;
        }
    }
    return false;
}

static bool take_all(Wait *wait)
{
    for (int32_t index = 0; index < wait->count; index++) {
        if (!can_take(wait->objects[index], wait->holdings))
            return false;
    }
    wait->result = WAIT_SIGNALED;
    for (int32_t index = 0; index < wait->count; index++)
        wait->result |= take(wait->objects[index], wait->holdings);
    return true;
}

static bool satisfy(Wait *wait)
{
    return wait->options & WAIT_FOR_ALL ? take_all(wait) : take_any(wait);
}

/* Queues. The lock is held. */

static void join_queues(Wait *wait)
{
    park_prepare(wait->parker);
    for (int32_t index = 0; index < wait->count; index++) {
        WaitLink *link = &wait->links[index];
        link->wait = wait;
        if (wait->options & WAIT_AT_FRONT)
            TAILQ_INSERT_HEAD(&wait->objects[index]->waiters, link, neighbours);
        else
            TAILQ_INSERT_TAIL(&wait->objects[index]->waiters, link, neighbours);
    }
}

static void leave_queues(Wait *wait)
{
    for (int32_t index = 0; index < wait->count; index++)
        TAILQ_REMOVE(&wait->objects[index]->waiters, &wait->links[index], neighbours);
}

static void serve_waiters(Waitable *object)
{
    WaitLink *link = TAILQ_FIRST(&object->waiters);
    while (link && can_take(object, NULL)) {
        Wait *wait = link->wait;
        /* A wait that names an object twice has neighbouring links, which all go when it is satisfied. */
        while (link && link->wait == wait)
            link = TAILQ_NEXT(link, neighbours);
        if (satisfy(wait)) {
            leave_queues(wait);
            park_wake(wait->parker);
        }
    }
}

static void disown(Waitable *mutex)
{
    if (mutex->holds_file)
        lock_file_release(&mutex->file, mutex->is_abandoned);
    mutex->holds_file = false;
    LIST_REMOVE(mutex, held);
    mutex->owner = NULL;
    mutex->count = 0;
    serve_waiters(mutex);
}

/* Making and signalling */

Waitable *event_new(bool is_manual, bool is_set)
{
    return waitable_new(is_manual ? MANUAL_EVENT : AUTOMATIC_EVENT, is_set, 1);
}

Waitable *semaphore_new(int32_t count, int32_t most)
{
    return waitable_new(SEMAPHORE, count, most);
}

Waitable *mutex_new(bool is_owned)
{
    Waitable *mutex = waitable_new(MUTEX, 0, 0);
    if (is_owned) {
        park_lock();
        take(mutex, &holdings);
        park_unlock();
    }
    return mutex;
}

static Waitable *find_or_open(char *path, bool may_create, bool is_owned, bool *existed)
{
    Waitable *mutex;
    LIST_FOREACH(mutex, &named_mutexes, named)
    {
        if ((*existed = !strcmp(mutex->file.path, path)))
            return mutex;
    }
    LockFile file;
    if (!lock_file_open(&file, path, may_create, existed))
        return NULL;
    bool was_abandoned, is_taken = is_owned && !*existed && lock_file_try_take(&file, &was_abandoned);
    *existed |= is_owned && !is_taken;
    mutex = mutex_new(is_taken);
    mutex->file = file;
    mutex->holds_file = is_taken;
    LIST_INSERT_HEAD(&named_mutexes, mutex, named);
    return mutex;
}

Waitable *mutex_open(const char *name, bool is_global, bool may_create, bool is_owned, bool *existed)
{
    char *path = lock_file_path(name, is_global);
    pthread_mutex_lock(&names_lock);
    Waitable *mutex = path ? find_or_open(path, may_create, is_owned, existed) : NULL;
    if (!mutex || mutex->handle_count++)
        free(path);
    pthread_mutex_unlock(&names_lock);
    return mutex;
}

bool waitable_is_named(const Waitable *waitable)
{
    return waitable->file.path != NULL;
}

/* Whether that was the last handle to it. */
static bool close_named(Waitable *mutex)
{
    pthread_mutex_lock(&names_lock);
    bool is_last = --mutex->handle_count == 0;
    if (is_last) {
        LIST_REMOVE(mutex, named);
        park_lock();
        mutex->holds_file = false; /* Closing abandons it. */
        park_unlock();
        lock_file_close(&mutex->file);
    }
    pthread_mutex_unlock(&names_lock);
    return is_last;
}

/* A waiter that has just been woken may get here while its waker still uses the object, but not past the lock. */
void waitable_free(Waitable *waitable)
{
    if (waitable_is_named(waitable) && !close_named(waitable))
        return;
    park_lock();
    if (waitable->owner)
        disown(waitable);
    park_unlock();
    free(waitable);
}

static SignalResult change_event(Waitable *event, bool is_set)
{
    if (event->kind != MANUAL_EVENT && event->kind != AUTOMATIC_EVENT)
        return SIGNAL_WRONG_KIND;
    park_lock();
    event->count = is_set;
    serve_waiters(event);
    park_unlock();
    return SIGNAL_DONE;
}

SignalResult event_set(Waitable *event)
{
    return change_event(event, true);
}

SignalResult event_reset(Waitable *event)
{
    return change_event(event, false);
}

SignalResult semaphore_release(Waitable *semaphore, int32_t count, int32_t *previous_or_null)
{
    if (semaphore->kind != SEMAPHORE)
        return SIGNAL_WRONG_KIND;
    park_lock();
    int32_t previous = semaphore->count;
    bool fits = count <= semaphore->most - previous;
    if (fits) {
        semaphore->count += count;
        serve_waiters(semaphore);
    }
    park_unlock();
    if (fits && previous_or_null)
        *previous_or_null = previous;
    return fits ? SIGNAL_DONE : SIGNAL_TOO_MANY_POSTS;
}

SignalResult mutex_release(Waitable *mutex)
{
    if (mutex->kind != MUTEX)
        return SIGNAL_WRONG_KIND;
    park_lock();
    bool is_owner = mutex->owner == &holdings;
    if (is_owner && --mutex->count == 0)
        disown(mutex);
    park_unlock();
    return is_owner ? SIGNAL_DONE : SIGNAL_NOT_OWNER;
}

SignalResult waitable_signal(Waitable *waitable)
{
    switch (waitable->kind) {
    case SEMAPHORE: return semaphore_release(waitable, 1, NULL);
    case MUTEX: return mutex_release(waitable);
    default: return event_set(waitable);
    }
}

void mutexes_abandon(void)
{
    park_lock();
    for (Waitable *mutex; (mutex = LIST_FIRST(&holdings));) {
        mutex->is_abandoned = true;
        disown(mutex);
    }
    park_unlock();
}

/* Waiting */

static bool sleep_in_queues(Wait *wait, int32_t milliseconds)
{
    if (park_sleep(wait->parker, deadline_after(milliseconds), wait->options & WAIT_INTERRUPTIBLE))
        return true;
    park_lock();
    bool was_woken = park_was_woken(wait->parker);
    if (!was_woken)
        leave_queues(wait);
    park_unlock();
    return was_woken;
}

static int32_t wait_in_process(Waitable *const *objects, int32_t count, int32_t milliseconds, unsigned options,
                               Error *error)
{
    WaitLink links[WAIT_MOST_OBJECTS];
    Wait wait = {objects, count, options, &holdings, managed_thread_parker(current_thread.managed), .links = links};
    bool is_interruptible = options & WAIT_INTERRUPTIBLE;
    if (is_interruptible && !park_check_interrupt(wait.parker, error))
        return WAIT_FAILED;

    park_lock();
    bool is_satisfied = satisfy(&wait), must_sleep = !is_satisfied && milliseconds != 0;
    if (must_sleep)
        join_queues(&wait);
    park_unlock();

    if (is_satisfied || (must_sleep && sleep_in_queues(&wait, milliseconds)))
        return wait.result;
    return is_interruptible && !park_check_interrupt(wait.parker, error) ? WAIT_FAILED : WAIT_TIMED_OUT;
}

/* No call both waits for a file's lock and can time out, so this polls. */
static int32_t wait_for_file(Waitable *mutex, Deadline deadline, bool is_interruptible, Error *error)
{
    enum { POLL_MILLISECONDS = 5 };
    Parker *parker = managed_thread_parker(current_thread.managed);
    bool was_abandoned;
    while (!lock_file_try_take(&mutex->file, &was_abandoned)) {
        bool is_interrupted = is_interruptible && !park_check_interrupt(parker, error);
        if (is_interrupted || deadline_has_passed(deadline)) {
            mutex_release(mutex);
            return is_interrupted ? WAIT_FAILED : WAIT_TIMED_OUT;
        }
        park_lock();
        park_prepare(parker);
        park_unlock();
        park_sleep(parker, deadline_after(POLL_MILLISECONDS), is_interruptible);
    }
    mutex->holds_file = true;
    return was_abandoned ? WAIT_ABANDONED : WAIT_SIGNALED;
}

int32_t waitable_wait(Waitable *const *objects, int32_t count, int32_t milliseconds, unsigned options, Error *error)
{
    if (count != 1 || !waitable_is_named(objects[0]))
        return wait_in_process(objects, count, milliseconds, options, error);
    Deadline deadline = deadline_after(milliseconds);
    int32_t result = wait_in_process(objects, 1, milliseconds, options, error);
    if (result == WAIT_FAILED || result == WAIT_TIMED_OUT || objects[0]->holds_file)
        return result;
    return wait_for_file(objects[0], deadline, options & WAIT_INTERRUPTIBLE, error);
}
