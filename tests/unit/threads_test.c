/* Races threads through stops and object headers, on the real collector. SEED repeats a run's choices. */
#include "base/check.h"
#include "gc/gc_handle.h"
#include "types/assembly.h"
#include "types/core.h"
#include "vm/object_header.h"
#include "vm/thread.h"
#include "vm/vm.h"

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

/* Object headers */

static struct Shared {
    GcHandle *object, *_Atomic lock;
    _Atomic int32_t hash;
} shared[2000];

static void check_hash(struct Shared *item)
{
    int32_t hash = identity_hash(item->object->target), earlier = atomic_exchange(&item->hash, hash);
    violations += hash <= 0 || (earlier && earlier != hash) || identity_hash_if_any(item->object->target) != hash;
}

/* Any object serves as the lock of one that nobody holds. */
static void check_lock(struct Shared *item)
{
    Handle lock = handle_new(new_object());
    violations += !object_adopt_lock((Handle){&item->object->target}, lock, thread_error());
    GcHandle *handle = object_lock_if_any(item->object->target), *earlier = atomic_exchange(&item->lock, handle);
    violations += handle->target != handle_get(lock) || (earlier && earlier != handle);
}

/* All threads visit the objects in one order, so that they meet at each. */
static void use_headers_at_random(unsigned *random)
{
    for (size_t step = 0; step < 3 * COUNT_OF(shared); step++) {
        (rand_r(random) % 2 ? check_hash : check_lock)(&shared[step / 3]);
        if (rand_r(random) % 256 == 0)
            gc_collect(0);
        poll_safepoint();
    }
}

static void an_object_has_one_lock_and_one_hash(void **state)
{
    (void)state;
    for (size_t index = 0; index < COUNT_OF(shared); index++)
        shared[index].object = gc_handle_new(GC_HANDLE_STRONG, new_object());
    race(use_headers_at_random);
}

static void records_of_dead_objects_are_reused(void **state)
{
    (void)state;
    enum { OBJECT_COUNT = 50000, MOST_BYTES = OBJECT_COUNT * 8 };
    uint8_t *before = near_allocate(8);
    for (int index = 0; index < OBJECT_COUNT; index++) {
        Handle object = handle_new(new_object());
        assert_true(object_adopt_lock(object, handle_new(new_object()), thread_error()));
        handle_top = object.slot;
        if (index % 500 == 0)
            gc_collect(0);
    }
    assert_in_range((uint8_t *)near_allocate(8) - before, 0, MOST_BYTES);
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
        cmocka_unit_test(endless_stops_starve_no_thread),     cmocka_unit_test(an_object_has_one_lock_and_one_hash),
        cmocka_unit_test(records_of_dead_objects_are_reused),
    };
    return cmocka_run_group_tests(tests, start_runtime, NULL);
}
