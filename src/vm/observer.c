#include "vm/observer.h"

#include "base/check.h"
#include "gc/control.h"
#include "vm/thread.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/* `timeout` and some shells send a signal twice. Only a later one means that the user will not wait for the report. */
enum { IMPATIENCE_NANOSECONDS = 1000000000 };

Observer observer;

static sem_t signalled;
static _Atomic int first_signal;
static _Atomic uint64_t first_signal_time;

int observer_end(Ending ending, int status)
{
    static _Atomic bool has_begun;
    if (!observer.end)
        return status;
    if (!atomic_exchange(&has_begun, true))
        return observer.end(ending, status);
    thread_wait_for_end();
}

/* A signal sent to the process may go to another thread, and this one would run on meanwhile. */
static void die_of(int number)
{
    sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    (void)raise(number);
}

/* The class library's shim installs its handlers over this one, and passes on a signal that the program does not
 * cancel. */
static void handle_signal(int number)
{
    int saved = errno;
    uint64_t never = 0, now = gc_nanoseconds();
    if (atomic_compare_exchange_strong(&first_signal_time, &never, now)) {
        first_signal = number;
        sem_post(&signalled);
    } else if (now > first_signal_time + IMPATIENCE_NANOSECONDS) {
        die_of(number);
    }
    errno = saved;
}

void observer_abort(void)
{
    if (!observer.end)
        abort();
    handle_signal(SIGABRT);
    thread_wait_for_end();
}

static void *await_signal(void *unused)
{
    (void)unused;
    while (sem_wait(&signalled) != 0)
        continue;
    thread_attach();
    observer_end(first_signal == SIGABRT ? ENDING_UNHANDLED : ENDING_SIGNAL, first_signal);
    die_of(first_signal);
    _exit(128 + first_signal); /* The first process of a container does not die of a signal. */
}

static void watch_signals(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    pthread_t thread;
    sem_init(&signalled, 0, 0);
    CHECK(pthread_create(&thread, NULL, await_signal, NULL) == 0, "cannot start a thread");
    for (size_t index = 0; index < COUNT_OF(numbers); index++) {
        struct sigaction inherited;
        sigaction(numbers[index], NULL, &inherited);
        if (inherited.sa_handler != SIG_IGN)
            sigaction(numbers[index], &(struct sigaction){.sa_handler = handle_signal, .sa_flags = SA_RESTART}, NULL);
    }
}

void observer_start(Method *main)
{
    if (observer.start)
        observer.start(main);
    if (observer.end)
        watch_signals();
}
