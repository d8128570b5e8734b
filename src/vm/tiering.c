#include "vm/tiering.h"

#include "ir/profile.h"
#include "vm/compile.h"
#include "vm/entry_points.h"
#include "vm/method_state.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>

/* One piece of optimised code that is wanted: a whole method, or a way into one of its loops. */
typedef struct Job {
    enum { JOB_UNWANTED, JOB_WAITING, JOB_ENDED } status;
    Method *method;
    bool is_loop;
    LoopEntry loop;
    const CompiledCode *code; /* Once it has ended, unless it was declined. */
    struct Job *next_loop;
} Job;

typedef struct Heat {
    uint64_t expiries; /* Of either counter, while a job waits. It is the priority. */
    Job whole;
    Job *loops;
    int32_t calls_left_before; /* At the last expiry of the loop counter. */
    uint32_t probes_left;      /* How many more loop heads to try before giving up on the latest loop job. */
} Heat;

enum { MOST_LOOP_JOBS = 16, PROBES = 4000, SHORT_WIND = 100, COMPILER_STACK_SIZE = 64 << 20 };

/* Guards the queue and every Heat. A leaf lock. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t job_added = PTHREAD_COND_INITIALIZER;
static VECTOR(Job *) queue;

static Heat *heat_of(Method *method)
{
    MethodState *state = state_of(method);
    if (!state->heat) {
        state->heat = near_allocate(sizeof(Heat));
        *state->heat = (Heat){.whole.method = method, .calls_left_before = PROFILE_HOT_CALLS - 1};
    }
    return state->heat;
}

/* The background thread */

/* What is left waiting cools, so the code that is running now goes first, and callees that have since been inlined
 * go last. */
static Job *take_hottest(void)
{
    Job **hottest = queue.items;
    VECTOR_EACH (job, &queue)
        if (heat_of((*job)->method)->expiries > heat_of((*hottest)->method)->expiries)
            hottest = job;
    Job *taken = *hottest;
    *hottest = queue.items[--queue.count];
    VECTOR_EACH (job, &queue)
        heat_of((*job)->method)->expiries /= 2;
    return taken;
}

static void end_job(Job *job, const CompiledCode *code)
{
    job->code = code;
    job->status = JOB_ENDED;
    if (job->is_loop && code) {
        heat_of(job->method)->probes_left = PROBES;
        profile_of(job->method)->iterations_left = 0;
    }
}

static void *run_jobs(void *unused)
{
    (void)pthread_setname_np(pthread_self(), "vitro optimizer");
    pthread_mutex_lock(&lock);
    for (;;) {
        while (!queue.count)
            pthread_cond_wait(&job_added, &lock);
        Job *job = take_hottest();
        pthread_mutex_unlock(&lock);
        const CompiledCode *code = compile_optimized(job->method, job->is_loop ? &job->loop : NULL);
        if (code && !job->is_loop)
            method_install(code);
        pthread_mutex_lock(&lock);
        end_job(job, code);
    }
    return unused;
}

/* If it cannot start, the program stays in the baseline tier. */
static void start_thread(void)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, COMPILER_STACK_SIZE);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_t thread;
    (void)pthread_create(&thread, &attributes, run_jobs, NULL);
    pthread_attr_destroy(&attributes);
}

static void request(Job *job)
{
    static pthread_once_t started = PTHREAD_ONCE_INIT;
    if (job->status != JOB_UNWANTED)
        return;
    int saved = errno;
    job->status = JOB_WAITING;
    VECTOR_PUSH(&queue, job);
    pthread_once(&started, start_thread);
    pthread_cond_signal(&job_added);
    errno = saved;
}

/* Methods */

void tiering_method_is_hot(Method *method)
{
    pthread_mutex_lock(&lock);
    Heat *heat = heat_of(method);
    heat->expiries++;
    request(&heat->whole);
    profile_of(method)->calls_left = heat->whole.status == JOB_ENDED ? INT32_MAX : PROFILE_HOT_CALLS;
    pthread_mutex_unlock(&lock);
}

/* Loops */

static bool points_into_itself(const StackFrame *frame)
{
    FrameRoots roots = frame->code->roots;
    for (const FrameRoot *root = roots.items; root < roots.items + roots.count; root++) {
        void **pointer = *(void ***)((uint8_t *)frame->base + root->offset);
        if (root->kind != ROOT_CONSERVATIVE && pointer >= frame->top && pointer < (void **)frame->base)
            return true;
    }
    return false;
}

static Job *find_loop_job(const Heat *heat, LoopEntry wanted)
{
    Job *job = heat->loops;
    while (job && (job->loop.offset != wanted.offset || job->loop.keeps_memory_in_place < wanted.keeps_memory_in_place))
        job = job->next_loop;
    return job;
}

/* One at a time: the code that is on its way holds the rest of the method, and most often this loop too. */
static void request_loop(Heat *heat, LoopEntry entry)
{
    size_t count = 0;
    for (const Job *job = heat->loops; job; job = job->next_loop)
        count++;
    if (count >= MOST_LOOP_JOBS || (heat->loops && (heat->loops->status == JOB_WAITING || !heat->loops->code)))
        return;
    Job *job = near_allocate(sizeof(Job));
    *job = (Job){.method = heat->whole.method, .is_loop = true, .loop = entry, .next_loop = heat->loops};
    heat->loops = job;
    request(job);
}

/* Gives the number of iterations until the next look. */
static int32_t consider_loop(Heat *heat, const MethodProfile *profile, const LoopEntry *entry_or_null)
{
    /* The counter may run out at another loop's head than the one that has just been compiled. */
    if (heat->probes_left) {
        heat->probes_left--;
        return 0;
    }
    heat->expiries++;
    bool was_called_again = profile->calls_left != heat->calls_left_before;
    heat->calls_left_before = profile->calls_left;
    if (was_called_again)
        request(&heat->whole);
    else if (entry_or_null && !find_loop_job(heat, *entry_or_null))
        request_loop(heat, *entry_or_null);
    return PROFILE_HOT_ITERATIONS;
}

Code tiering_loop_is_hot(const StackFrame *frame, int32_t offset, bool shares_variables)
{
    Method *method = frame->code->method;
    MethodProfile *profile = profile_of(method);
    LoopEntry entry = {(uint32_t)offset, frame->code->variable_offsets, shares_variables || points_into_itself(frame)};
    pthread_mutex_lock(&lock);
    Heat *heat = heat_of(method);
    const Job *job = offset < 0 ? NULL : find_loop_job(heat, entry);
    Code code = job && job->code ? job->code->start : NULL;
    if (code) {
        heat->probes_left = 0;
        if (profile->calls_left != PROFILE_HOT_CALLS - 1)
            request(&heat->whole);
    }
    profile->iterations_left = code ? SHORT_WIND : consider_loop(heat, profile, offset < 0 ? NULL : &entry);
    pthread_mutex_unlock(&lock);
    return code;
}
