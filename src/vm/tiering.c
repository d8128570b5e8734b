#include "vm/tiering.h"

#include "codegen/backend.h"
#include "gc/control.h"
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
    bool was_sought; /* In the code cache. */
    bool is_in_hand; /* Of the background thread. */
    Method *method;
    struct Heat *heat;
    bool is_loop;
    LoopEntry loop;
    const CompiledCode *code; /* Once it has ended, unless it was declined. */
    struct Job *next_loop;
} Job;

typedef struct Heat {
    /* Both count the expiries of either counter while a job waits. */
    uint64_t priority; /* It fades. */
    uint32_t demand;   /* Since the method was last inlined into optimised code. */
    Job whole;
    Job *loops;
    uint32_t entries_before; /* At the last expiry of the loop counter. */
    uint64_t call_start;     /* When that last changed, in nanoseconds. */
    uint64_t call_length;    /* From then to the last expiry. */
    pthread_t last_thread;   /* At the last expiry of the call counter. */
    uint32_t thread_changes;
    uint32_t patience; /* How many more expiries to wait for the frame to reach the latest loop entry. */
} Heat;

enum { MOST_LOOP_JOBS = 16, PATIENCE = 100, SHORT_WIND = 100 };

/* An outer loop whose test has been passed so often is expected to come round again soon. */
enum { TELLING_TURNS = 3 };

/* About as long as LLVM takes to make an entry at a loop. */
enum { LONG_CALL_NANOSECONDS = 50 * 1000 * 1000 };

/* The demand of one job that is worth compiling. */
enum { DEMAND_TO_COMPILE = 3 };

/* Once a method's call counter has run out on another thread than before so many times, its profile is closed. It
 * then gets a lump of demand for all the calls that will not be counted. */
enum { CONTENDED_CHANGES = 8, CLOSING_DEMAND = 48 };

/* After so long without work, LLVM's memory is given back. */
enum { IDLE_NANOSECONDS = 50 * 1000 * 1000 };

/* Guards the queue and every Heat. A leaf lock. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t work_added = PTHREAD_COND_INITIALIZER;
static VECTOR(Job *) queue;
static uint64_t total_demand;
static bool wants_llvm, has_compiled, is_serving, is_stopped;

static Heat *heat_of(Method *method)
{
    MethodState *state = state_of(method);
    if (!state->heat) {
        state->heat = near_allocate(sizeof(Heat));
        *state->heat = (Heat){.whole = {.method = method, .heat = state->heat}, .entries_before = 1};
    }
    return state->heat;
}

/* The background thread */

/* Of all waiting jobs together. A large program's start-up has hot code too, and needs the processor for compiling. */
static uint32_t demand_to_load(void)
{
    enum { LEAST_DEMAND = 32, METHODS_PER_DEMAND = 8 };
    return LEAST_DEMAND + (uint32_t)compile_totals(false)->methods / METHODS_PER_DEMAND;
}

static bool is_worth_compiling(const Heat *heat)
{
    return heat->demand >= DEMAND_TO_COMPILE && (wants_llvm || total_demand >= demand_to_load());
}

/* The next call of a method that is optimised as a whole needs no entry at a loop. */
static bool can_wait_for_next_call(const Job *job)
{
    const Job *whole = &job->heat->whole;
    return job->is_loop && (whole->status == JOB_WAITING || whole->code) &&
           job->heat->call_length < LONG_CALL_NANOSECONDS;
}

/* Seeking is quick, so it goes first. Gives NULL if there is nothing to do yet. */
static Job *choose_job(void)
{
    Job *hottest = NULL;
    VECTOR_EACH (job, &queue) {
        const Heat *heat = (*job)->heat;
        if (!(*job)->was_sought)
            return *job;
        if (is_worth_compiling(heat) && !can_wait_for_next_call(*job) &&
            (!hottest || heat->priority > hottest->heat->priority))
            hottest = *job;
    }
    return hottest;
}

static void forget_demand(Heat *heat)
{
    total_demand -= heat->demand;
    heat->demand = 0;
}

/* Most likely it was the caller that kept the callee busy. If not, the demand comes back, as long as it is counted. */
static void note_inlined(Method *callee)
{
    pthread_mutex_lock(&lock);
    if (state_of(callee)->heat && !profile_is_closed(callee))
        forget_demand(heat_of(callee));
    pthread_mutex_unlock(&lock);
}

static void end_job(Job *job, const CompiledCode *code)
{
    VECTOR_EACH (waiting, &queue)
        if (*waiting == job)
            *waiting = queue.items[queue.count - 1];
    queue.count--;
    job->code = code;
    job->status = JOB_ENDED;
    if (job->heat->whole.status != JOB_WAITING || !profile_is_closed(job->method))
        forget_demand(job->heat);
    if (job->is_loop && code) {
        job->heat->patience = PATIENCE;
        for (LoopCounter *loop = profile_of(job->method)->loops; loop; loop = loop->next)
            if (loop->extent.test == job->loop.extent.test)
                loop->turns_left = 0;
    }
}

/* The lock is let go meanwhile. */
static const CompiledCode *run_step(Job *job, const CompiledCode *step(const Optimization *))
{
    job->is_in_hand = true;
    pthread_mutex_unlock(&lock);
    const CompiledCode *code = step(&(Optimization){job->method, job->is_loop ? &job->loop : NULL, note_inlined});
    if (code && !job->is_loop)
        method_install(code);
    if (!code && !job->is_loop && step == compile_optimized && !profile_is_closed(job->method))
        compile_without_counters(job->method);
    pthread_mutex_lock(&lock);
    job->is_in_hand = false;
    return code;
}

/* The cache is asked again before LLVM is: the program may since have come as far as it had in the run that filled it.
 * What is left waiting cools, so that the code that is running now goes first. */
static void advance(Job *job)
{
    const CompiledCode *code = run_step(job, compile_recall);
    if (!code && !job->was_sought) {
        job->was_sought = true;
        return;
    }
    if (!code) {
        has_compiled = wants_llvm = true;
        VECTOR_EACH (waiting, &queue)
            (*waiting)->heat->priority /= 2;
        code = run_step(job, compile_optimized);
    }
    end_job(job, code);
}

/* NULL once the thread is to stop. */
static Job *wait_for_job(void)
{
    uint64_t idle = gc_nanoseconds() + IDLE_NANOSECONDS;
    struct timespec until = {(time_t)(idle / 1000000000), (long)(idle % 1000000000)};
    bool holds_memory = has_compiled;
    Job *job = NULL;
    while (!is_stopped && !(job = choose_job())) {
        if (!holds_memory) {
            pthread_cond_wait(&work_added, &lock);
        } else if (pthread_cond_clockwait(&work_added, &lock, CLOCK_MONOTONIC, &until) == ETIMEDOUT) {
            holds_memory = false;
            pthread_mutex_unlock(&lock);
            optimized_release_memory();
            pthread_mutex_lock(&lock);
        }
    }
    return job;
}

static void run_jobs(void)
{
    pthread_mutex_lock(&lock);
    is_serving = true;
    for (Job *job; (job = wait_for_job());)
        advance(job);
    is_serving = false;
    pthread_cond_broadcast(&work_added);
    pthread_mutex_unlock(&lock);
}

void tiering_stop(void)
{
    pthread_mutex_lock(&lock);
    is_stopped = true;
    pthread_cond_broadcast(&work_added);
    while (is_serving)
        pthread_cond_wait(&work_added, &lock);
    pthread_mutex_unlock(&lock);
}

static void start_thread(void)
{
    static const CompilerThread thread = {"vitro optimizer", run_jobs};
    compile_start_thread(&thread);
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
    pthread_cond_signal(&work_added);
    errno = saved;
}

static void add_demand(Heat *heat, uint32_t amount)
{
    if (heat->whole.status != JOB_WAITING && !(heat->loops && heat->loops->status == JOB_WAITING))
        return;
    heat->priority += amount;
    heat->demand += amount;
    total_demand += amount;
    if (is_worth_compiling(heat))
        pthread_cond_signal(&work_added);
}

/* Methods */

/* Threads that count in the same profile pass its cache lines to and fro, which costs far more than the counting. */
static bool has_become_contended(Heat *heat)
{
    if (pthread_equal(heat->last_thread, pthread_self()))
        return false;
    heat->last_thread = pthread_self();
    return ++heat->thread_changes == CONTENDED_CHANGES && heat->whole.status == JOB_WAITING;
}

void tiering_method_is_hot(Method *method)
{
    pthread_mutex_lock(&lock);
    Heat *heat = heat_of(method);
    MethodProfile *profile = profile_of(method);
    request(&heat->whole);
    bool closes = has_become_contended(heat);
    wants_llvm |= closes;
    add_demand(heat, closes ? CLOSING_DEMAND : 1);
    profile->is_closed |= closes;
    profile->calls_left = heat->whole.status == JOB_ENDED ? INT32_MAX : PROFILE_HOT_CALLS;
    pthread_mutex_unlock(&lock);
    int saved = errno;
    if (closes)
        compile_without_counters(method);
    errno = saved;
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
    while (job &&
           (job->loop.extent.test != wanted.extent.test || job->loop.variable_offsets != wanted.variable_offsets ||
            job->loop.keeps_memory_in_place < wanted.keeps_memory_in_place))
        job = job->next_loop;
    return job;
}

/* An entry makes the loops around it irregular, so it goes as far out as the frame will soon come. */
static LoopEntry outermost_entry(const Heat *heat, LoopEntry hot)
{
    const MethodProfile *profile = profile_of(heat->whole.method);
    LoopEntry entry = hot;
    for (const LoopCounter *loop = profile->loops; loop && !profile->is_closed; loop = loop->next) {
        bool is_turning = loop->has_run_out || loop->turns_left <= PROFILE_HOT_TURNS - TELLING_TURNS;
        if (loop->can_leave && is_turning && loop_encloses(loop->extent, entry.extent))
            entry.extent = loop->extent;
    }
    return find_loop_job(heat, entry) && find_loop_job(heat, entry)->status == JOB_ENDED ? hot : entry;
}

static void add_loop_job(Heat *heat, LoopEntry entry)
{
    size_t count = 0;
    for (const Job *job = heat->loops; job; job = job->next_loop)
        count++;
    if (count >= MOST_LOOP_JOBS)
        return;
    Job *job = near_allocate(sizeof(Job));
    *job = (Job){.method = heat->whole.method, .heat = heat, .is_loop = true, .loop = entry, .next_loop = heat->loops};
    heat->loops = job;
    request(job);
}

/* One at a time: the code that is on its way holds the rest of the method. Until work on it begins, it follows the
 * frame from loop to loop. */
static void request_loop(Heat *heat, LoopEntry hot)
{
    Job *latest = heat->loops;
    if (latest && latest->status == JOB_WAITING) {
        if (!latest->is_in_hand)
            latest->loop = outermost_entry(heat, hot);
    } else if (latest && heat->patience && loop_encloses(latest->loop.extent, hot.extent)) {
        heat->patience--;
    } else if (!latest || latest->code) {
        add_loop_job(heat, outermost_entry(heat, hot));
    }
}

static void consider_loop(Heat *heat, LoopCounter *loop, LoopEntry entry)
{
    uint32_t entries = profile_of(heat->whole.method)->block_counts[0];
    bool was_called_again = entries > heat->entries_before;
    heat->entries_before = entries;
    uint64_t now = gc_nanoseconds();
    heat->call_start = was_called_again ? now : heat->call_start;
    heat->call_length = now - heat->call_start;
    loop->has_run_out = true;
    /* The optimising tier takes a method with a filter only by its loops. */
    if (was_called_again && (heat->whole.status != JOB_ENDED || heat->whole.code))
        request(&heat->whole);
    else if (loop->can_leave)
        request_loop(heat, entry);
}

Code tiering_loop_is_hot(const StackFrame *frame, LoopCounter *loop, bool shares_variables)
{
    Method *method = frame->code->method;
    LoopEntry entry = {loop->extent, frame->code->variable_offsets, shares_variables || points_into_itself(frame)};
    pthread_mutex_lock(&lock);
    Heat *heat = heat_of(method);
    const Job *job = loop->can_leave ? find_loop_job(heat, entry) : NULL;
    Code code = job && job->code ? job->code->start : NULL;
    if (!code)
        consider_loop(heat, loop, entry);
    else if (profile_of(method)->block_counts[0] > 1)
        request(&heat->whole);
    add_demand(heat, 1);
    /* A later call is worth handing over once the loop has proved long, which one with long turns is at once. */
    loop->turns_left = !code ? PROFILE_HOT_TURNS : loop->has_run_out ? SHORT_WIND : 0;
    pthread_mutex_unlock(&lock);
    return code;
}
