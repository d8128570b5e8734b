/* docs/threads.md describes how threads stop. */
#include "vm/thread.h"

#include "base/check.h"
#include "base/reserve.h"
#include "vm/managed_thread.h"
#include "vm/processor.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <linux/membarrier.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { SIGNAL_STACK_SIZE = 256 << 10, UNLIMITED_STACK_SIZE = 8 << 20, CACHE_LINE_SIZE = 64, POLL_PAGE_SIZE = 4096 };

__thread Thread current_thread;
_Atomic uint32_t *safepoint_requested;
void *poll_page;
bool stops_fence_others;

/* Held from the start of a stop to its end. */
static pthread_mutex_t threads_lock = PTHREAD_MUTEX_INITIALIZER;
static Thread *first_thread;

/* The threads that a stop may be holding up. The next stop waits until there are none, so that a thread which collects
 * without pause cannot keep the others from ever running. */
static _Atomic uint32_t held_up_count;

static pthread_key_t exit_hook;
static __thread void *signal_stack;

/* Stopping */

static void futex_on_request(int operation, int value)
{
    int saved = errno;
    syscall(SYS_futex, safepoint_requested, operation, value, NULL);
    errno = saved;
}

void safepoint_block(void)
{
    held_up_count++;
    do {
        thread_turn_native();
        while (*safepoint_requested)
            futex_on_request(FUTEX_WAIT_PRIVATE, 1);
        current_thread.mode = THREAD_RUNNING;
    } while (*safepoint_requested);
    held_up_count--;
}

void thread_turn_native(void)
{
    atomic_store_explicit(&current_thread.mode, THREAD_NATIVE, memory_order_release);
}

void thread_turn_running(void)
{
    atomic_store_explicit(&current_thread.mode, THREAD_RUNNING, memory_order_relaxed);
    if (stops_fence_others)
        atomic_signal_fence(memory_order_seq_cst);
    else
        atomic_thread_fence(memory_order_seq_cst);
    if (*safepoint_requested)
        safepoint_block();
}

/* Nobody wakes a stopping thread. What it waits for takes a microsecond if the other thread has a processor, and
 * otherwise needs this one's. */
static void back_off(uint32_t attempt)
{
    enum { SPINS = 100, YIELDS = 10, SLEEP_NANOSECONDS = 20000 };
    int saved = errno;
    if (attempt < SPINS)
        processor_relax();
    else if (attempt < SPINS + YIELDS)
        sched_yield();
    else
        nanosleep(&(struct timespec){.tv_nsec = SLEEP_NANOSECONDS}, NULL);
    errno = saved;
}

static void win_right_to_stop(void)
{
    for (uint32_t attempt = 0;; attempt++) {
        if (*safepoint_requested)
            safepoint_block();
        else if (held_up_count)
            back_off(attempt);
        else if (!atomic_exchange(safepoint_requested, 1))
            return;
    }
}

static void protect_poll_page(int protection)
{
    CHECK(mprotect(poll_page, POLL_PAGE_SIZE, protection) == 0, "cannot change the poll page");
}

static const Thread *next_running(const Thread *thread)
{
    while (thread && (thread == &current_thread || thread->mode != THREAD_RUNNING))
        thread = thread->next;
    return thread;
}

/* A thread that has turned native cannot run again before the stop ends, so the page can be opened at once. */
static void wait_for_running_threads(void)
{
    const Thread *thread = next_running(first_thread);
    if (!thread)
        return;
    protect_poll_page(PROT_NONE);
    for (uint32_t attempt = 0; (thread = next_running(thread)); attempt++)
        back_off(attempt);
    protect_poll_page(PROT_READ);
}

void threads_stop_world(void)
{
    win_right_to_stop();
    current_thread.has_stopped_world = true;
    pthread_mutex_lock(&threads_lock);
    if (stops_fence_others && (first_thread != &current_thread || first_thread->next))
        CHECK(syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) == 0, "membarrier failed");
    wait_for_running_threads();
}

void threads_resume_world(void)
{
    pthread_mutex_unlock(&threads_lock);
    current_thread.has_stopped_world = false;
    *safepoint_requested = 0;
    if (held_up_count)
        futex_on_request(FUTEX_WAKE_PRIVATE, INT_MAX);
}

void threads_each(void (*visit)(Thread *thread, void *context), void *context)
{
    for (Thread *thread = first_thread; thread; thread = thread->next)
        visit(thread, context);
}

static bool is_running(void)
{
    return current_thread.is_attached && current_thread.mode == THREAD_RUNNING;
}

void thread_begin_glance(void)
{
    if (!is_running())
        pthread_mutex_lock(&threads_lock);
}

void thread_end_glance(void)
{
    if (!is_running())
        pthread_mutex_unlock(&threads_lock);
}

/* Stacks */

size_t thread_default_stack_size(void)
{
    struct rlimit limit;
    bool is_limited = getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
    return is_limited ? limit.rlim_cur : UNLIMITED_STACK_SIZE;
}

/* glibc would read /proc/self/maps. The kernel puts the program's path in the last page of the stack. */
static void find_first_stack(Thread *thread)
{
    const char *path = (const char *)getauxval(AT_EXECFN);
    uintptr_t high = align_up((uintptr_t)path + strlen(path) + 1, getauxval(AT_PAGESZ));
    thread->stack_high = (uint8_t *)high;
    thread->stack_low = (uint8_t *)(high - thread_default_stack_size());
}

static void find_pthread_stack(Thread *thread)
{
    pthread_attr_t attributes;
    void *low;
    size_t size;
    while (pthread_getattr_np(pthread_self(), &attributes) != 0)
        reserve_draw("a new thread");
    pthread_attr_getstack(&attributes, &low, &size);
    pthread_attr_destroy(&attributes);
    thread->stack_low = low;
    thread->stack_high = thread->stack_low + size;
}

static void prepare_for_faults(void)
{
    signal_stack = memory_map(SIGNAL_STACK_SIZE);
    sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = SIGNAL_STACK_SIZE}, NULL);
    /* A host's thread may block every signal, and a fault that is blocked ends the process. */
    sigset_t faults;
    sigemptyset(&faults);
    sigaddset(&faults, SIGSEGV);
    pthread_sigmask(SIG_UNBLOCK, &faults, NULL);
}

static void remove_signal_stack(void)
{
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    munmap(signal_stack, SIGNAL_STACK_SIZE);
}

/* Attaching */

/* The thread is native, as this may wait for a whole stop. */
static void set_listed(Thread *thread, bool is_listed)
{
    held_up_count++;
    pthread_mutex_lock(&threads_lock);
    Thread **link = &first_thread;
    if (is_listed) {
        thread->next = *link;
        *link = thread;
    } else {
        while (*link != thread)
            link = &(*link)->next;
        *link = thread->next;
    }
    pthread_mutex_unlock(&threads_lock);
    held_up_count--;
}

void thread_attach(void)
{
    Thread *thread = &current_thread;
    CHECK(!thread->is_attached, "a thread attached twice");
    if (gettid() == getpid())
        find_first_stack(thread);
    else
        find_pthread_stack(thread);
    prepare_for_faults();
    pthread_setspecific(exit_hook, thread);

    thread_turn_native();
    set_listed(thread, true);
    thread_turn_running();
    thread->is_attached = true;
    gc_attach_thread();
    managed_thread_attach();
}

void thread_enter(void)
{
    if (current_thread.is_attached)
        thread_turn_running();
    else
        thread_attach();
}

void thread_detach(void)
{
    Thread *thread = &current_thread;
    managed_thread_detach();
    gc_detach_thread();
    thread_turn_native();
    set_listed(thread, false);

    pthread_setspecific(exit_hook, NULL);
    remove_signal_stack();
    error_clear(&thread->error);
    free(thread->tail_area);
    thread->tail_area = NULL;
    thread->exception = NULL;
    thread->is_attached = false;
}

void thread_wait_for_end(void)
{
    thread_turn_native();
    for (;;)
        pause();
}

static void detach_at_exit(void *thread)
{
    (void)thread;
    thread_turn_running();
    thread_detach();
}

void threads_start(void)
{
    /* Every poll reads it, so it shares its cache line with nothing that changes. */
    safepoint_requested = near_allocate_aligned(CACHE_LINE_SIZE, CACHE_LINE_SIZE);
    poll_page = near_allocate_aligned(POLL_PAGE_SIZE, POLL_PAGE_SIZE);
    stops_fence_others = syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0) == 0;
    CHECK(pthread_key_create(&exit_hook, detach_at_exit) == 0, "no thread-specific key is left");
}
