/* Races threads through stops, monitors and waitable objects, on the real collector. SEED repeats a run's choices. */
#include "base/check.h"
#include "gc/gc_handle.h"
#include "types/assembly.h"
#include "types/core.h"
#include "vm/monitor.h"
#include "vm/thread.h"
#include "vm/vm.h"
#include "vm/waitable.h"

#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum { WORKER_COUNT = 4 };

typedef void Work(unsigned *random);

typedef struct {
    pthread_t thread;
    Work *work;
    unsigned random;
} Worker;

static unsigned seed;

/* cmocka's assertions are for the main thread alone. */
static _Atomic int violations;

static void *run_worker(void *argument)
{
    Worker *worker = argument;
    thread_attach();
    worker->work(&worker->random);
    thread_turn_native(); /* It detaches as it exits. */
    return NULL;
}

static void race(Work *work)
{
    Worker workers[WORKER_COUNT];
    thread_turn_native();
    for (int index = 0; index < WORKER_COUNT; index++) {
        workers[index] = (Worker){.work = work, .random = seed + index};
        assert_int_equal(pthread_create(&workers[index].thread, NULL, run_worker, &workers[index]), 0);
    }
    for (int index = 0; index < WORKER_COUNT; index++)
        pthread_join(workers[index].thread, NULL);
    thread_turn_running();
    assert_int_equal(atomic_exchange(&violations, 0), 0);
}

static void poll_safepoint(void)
{
    if (*safepoint_requested)
        safepoint_block();
}

static Object *new_object(void)
{
    return gc_new_object(core.object, thread_error());
}

/* Stacks and stops */

static void check_own_stack(unsigned *random)
{
    (void)random;
    uint8_t *here = __builtin_frame_address(0);
    violations += here <= current_thread.stack_low || here >= current_thread.stack_high;
}

static void stack_bounds_agree_with_glibc(void **state)
{
    (void)state;
    pthread_attr_t attributes;
    void *low;
    size_t size;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstack(&attributes, &low, &size);
    pthread_attr_destroy(&attributes);
    assert_true(current_thread.stack_low >= (uint8_t *)low);
    assert_true(current_thread.stack_high >= (uint8_t *)low + size);
    check_own_stack(NULL);
    race(check_own_stack);
}

static atomic_bool is_world_stopped;

static void stop_or_run(unsigned *random)
{
    for (int step = 0; step < 3000; step++) {
        errno = step;
        switch (rand_r(random) % 16) {
        case 0:
            threads_stop_world();
            violations += atomic_exchange(&is_world_stopped, true);
            for (int turn = 0; turn < 100; turn++)
                violations += !is_world_stopped;
            is_world_stopped = false;
            threads_resume_world();
            break;
        case 1:
            thread_turn_native();
            sched_yield();
            thread_turn_running();
            break;
        default: poll_safepoint();
        }
        violations += is_world_stopped || errno != step;
    }
}

static void nothing_runs_while_the_world_is_stopped(void **state)
{
    (void)state;
    race(stop_or_run);
}

static _Atomic int arrived_count, finished_count;

static void stop_until_others_finish(unsigned *random)
{
    (void)random;
    if (arrived_count++ > 0) {
        for (int step = 0; step < 50; step++) {
            thread_detach();
            thread_attach();
        }
        finished_count++;
        return;
    }
    while (finished_count < WORKER_COUNT - 1) {
        threads_stop_world();
        threads_resume_world();
    }
}

static void endless_stops_starve_no_thread(void **state)
{
    (void)state;
    race(stop_until_others_finish);
    assert_int_equal(finished_count, WORKER_COUNT - 1);
}

/* Monitors */

static struct Guarded {
    GcHandle *object;
    _Atomic uint32_t holder;
    _Atomic int32_t hash;
} guarded[64];

static void check_hash(struct Guarded *item)
{
    int32_t hash = identity_hash(item->object->target), earlier = atomic_exchange(&item->hash, hash);
    violations += hash <= 0 || (earlier && earlier != hash) || identity_hash_if_any(item->object->target) != hash;
}

static void use_while_locked(struct Guarded *item, unsigned *random)
{
    Handle object = {&item->object->target};
    violations += atomic_exchange(&item->holder, current_thread.id) != 0;
    switch (rand_r(random) % 32) {
    case 0: gc_collect(0); break;
    case 1: check_hash(item); break;
    case 2: monitor_pulse(handle_get(object), rand_r(random) % 2, thread_error()); break;
    case 3:
        item->holder = 0;
        monitor_wait(object, rand_r(random) % 2, thread_error());
        violations += atomic_exchange(&item->holder, current_thread.id) != 0;
        break;
    default: poll_safepoint();
    }
    violations += atomic_exchange(&item->holder, 0) != current_thread.id;
}

/* All threads visit the objects in one order, so that they meet while a lock is still thin. */
static void lock_at_random(unsigned *random)
{
    for (size_t step = 0; step < 30 * COUNT_OF(guarded); step++) {
        struct Guarded *item = &guarded[step / 30];
        Handle object = {&item->object->target};
        if (rand_r(random) % 64 == 0)
            check_hash(item);
        if (!monitor_enter(object, rand_r(random) % 3 - 1, thread_error()))
            continue;
        int repeats = rand_r(random) % 64 ? rand_r(random) % 3 : 100;
        for (int repeat = 0; repeat < repeats; repeat++)
            violations += !monitor_enter(object, 0, thread_error());
        use_while_locked(item, random);
        for (int repeat = 0; repeat <= repeats; repeat++)
            violations += !monitor_exit(handle_get(object));
        violations += monitor_exit(handle_get(object)) || error_is_set(thread_error());
    }
}

static void locks_exclude_and_hashes_last(void **state)
{
    (void)state;
    for (size_t index = 0; index < COUNT_OF(guarded); index++)
        guarded[index].object = gc_handle_new(GC_HANDLE_STRONG, new_object());
    race(lock_at_random);
    for (size_t index = 0; index < COUNT_OF(guarded); index++)
        assert_int_not_equal(monitor_try_enter(guarded[index].object->target), MONITOR_CONTENDED);
}

static void records_of_dead_objects_are_reused(void **state)
{
    (void)state;
    enum { OBJECT_COUNT = 50000, MOST_BYTES = OBJECT_COUNT * 8 };
    uint8_t *before = near_allocate(8);
    for (int index = 0; index < OBJECT_COUNT; index++) {
        Object *object = new_object();
        assert_int_equal(monitor_try_enter(object), MONITOR_ENTERED);
        identity_hash(object);
        if (index % 500 == 0)
            gc_collect(0);
    }
    assert_in_range((uint8_t *)near_allocate(8) - before, 0, MOST_BYTES);
}

/* Waitable objects */

static Waitable *tokens[3];
static atomic_bool is_taken[COUNT_OF(tokens)];

static void take_tokens_at_random(unsigned *random)
{
    for (int step = 0; step < 2000; step++) {
        int32_t first = rand_r(random) % 3, count = 1 + rand_r(random) % (3 - first);
        unsigned options = rand_r(random) & (WAIT_FOR_ALL | WAIT_AT_FRONT);
        int32_t result = waitable_wait(tokens + first, count, rand_r(random) % 3 - 1, options, NULL);
        if (result == WAIT_TIMED_OUT)
            continue;
        first += result;
        int32_t end = first + (options & WAIT_FOR_ALL ? count : 1);
        for (int32_t index = first; index < end; index++)
            violations += atomic_exchange(&is_taken[index], true);
        if (rand_r(random) % 16 == 0)
            sched_yield();
        for (int32_t index = first; index < end; index++) {
            is_taken[index] = false;
            violations += waitable_signal(tokens[index]) != SIGNAL_DONE;
        }
    }
}

static void no_signal_is_lost_or_taken_twice(void **state)
{
    (void)state;
    tokens[0] = event_new(false, true);
    tokens[1] = semaphore_new(1, 1);
    tokens[2] = mutex_new(false);
    race(take_tokens_at_random);
    assert_int_equal(waitable_wait(tokens, 3, 0, WAIT_FOR_ALL, NULL), WAIT_SIGNALED);
    assert_int_equal(waitable_wait(tokens, 2, 0, 0, NULL), WAIT_TIMED_OUT);
    for (size_t index = 0; index < COUNT_OF(tokens); index++)
        waitable_free(tokens[index]);
}

static int start_runtime(void **state)
{
    (void)state;
    static char *framework = FRAMEWORK_DIRECTORY;
    static const LoaderPaths paths = {.frameworks = {&framework, 1, 1}};
    static const VmHost host;
    Error error = {0};
    return !(near_start(&error) && loader_start(&paths, &error) && vm_start(&host, &error));
}

int main(void)
{
    const char *chosen = getenv("SEED");
    seed = chosen ? strtoul(chosen, NULL, 10) : 1;
    print_message("SEED=%u\n", seed);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stack_bounds_agree_with_glibc),      cmocka_unit_test(nothing_runs_while_the_world_is_stopped),
        cmocka_unit_test(endless_stops_starve_no_thread),     cmocka_unit_test(locks_exclude_and_hashes_last),
        cmocka_unit_test(records_of_dead_objects_are_reused), cmocka_unit_test(no_signal_is_lost_or_taken_twice),
    };
    return cmocka_run_group_tests(tests, start_runtime, NULL);
}
