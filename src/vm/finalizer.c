#include "vm/finalizer.h"

#include "base/memory.h"
#include "gc/finalization.h"
#include "types/core.h"
#include "vm/invoke.h"
#include "vm/managed_thread.h"
#include "vm/thread.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct Job {
    void (*run)(void *context);
    void *context;
    bool *is_done; /* NULL if nobody waits. */
    struct Job *next;
} Job;

/* Nobody waits for a collection while holding the lock, so the collector may take it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_work = PTHREAD_COND_INITIALIZER, job_done = PTHREAD_COND_INITIALIZER;
static Job *jobs, **last_link = &jobs;
static bool is_started, is_woken;
static __thread bool is_finalizer;

static void run_finalizers(void *context)
{
    (void)context;
    if (gc_has_finalizable())
        invoke_outermost(CORE_CACHED(core_method("System.GC", "RunFinalizers", 0)), NULL, NULL);
}

/* NULL means that there are only finalizers to run. */
static Job *wait_for_job(void)
{
    thread_turn_native();
    pthread_mutex_lock(&lock);
    while (!jobs && !is_woken)
        pthread_cond_wait(&has_work, &lock);
    Job *job = jobs;
    if (!job)
        is_woken = false;
    else if (!(jobs = job->next))
        last_link = &jobs;
    pthread_mutex_unlock(&lock);
    thread_turn_running();
    return job;
}

static void run_in_scope(void (*run)(void *context), void *context)
{
    Object **scope = handle_top;
    run(context);
    handle_top = scope;
}

static void finish(Job *job)
{
    pthread_mutex_lock(&lock);
    if (job->is_done)
        *job->is_done = true;
    pthread_cond_broadcast(&job_done);
    pthread_mutex_unlock(&lock);
    free(job);
}

static void serve(void)
{
    is_finalizer = true;
    for (;;) {
        Job *job = wait_for_job();
        run_in_scope(job ? job->run : run_finalizers, job ? job->context : NULL);
        if (job)
            finish(job);
    }
}

/* Under the lock. */
static void signal_work(void)
{
    if (!is_started)
        managed_thread_start_finalizer(serve);
    is_started = true;
    pthread_cond_signal(&has_work);
}

static void submit(Job job)
{
    pthread_mutex_lock(&lock);
    *last_link = memory_duplicate(&job, sizeof(job));
    last_link = &(*last_link)->next;
    signal_work();
    pthread_mutex_unlock(&lock);
}

void finalizer_wake(void)
{
    pthread_mutex_lock(&lock);
    is_woken = true;
    signal_work();
    pthread_mutex_unlock(&lock);
}

void finalizer_post(void (*job)(void *context), void *context)
{
    submit((Job){.run = job, .context = context});
}

void finalizer_run(void (*job)(void *context), void *context)
{
    if (is_finalizer) {
        run_in_scope(job, context);
        return;
    }
    bool is_done = false;
    submit((Job){.run = job, .context = context, .is_done = &is_done});
    thread_turn_native();
    pthread_mutex_lock(&lock);
    while (!is_done)
        pthread_cond_wait(&job_done, &lock);
    pthread_mutex_unlock(&lock);
    thread_turn_running();
}

void finalizer_wait(void)
{
    pthread_mutex_lock(&lock);
    bool has_had_work = is_started;
    pthread_mutex_unlock(&lock);
    if (has_had_work && !is_finalizer)
        finalizer_run(run_finalizers, NULL);
}

bool finalizer_is_current_thread(void)
{
    return is_finalizer;
}
