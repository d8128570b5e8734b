/* Races threads through the loader, the compilers, the code cache and the compile queue. No compiled code runs, so
 * ThreadSanitizer sees all of it. SEED repeats a run's choices. */
#include "base/check.h"
#include "base/settings.h"
#include "codegen/store.h"
#include "corelib/internal_calls.h"
#include "ir/profile.h"
#include "types/core.h"
#include "types_host.h"
#include "vm/compile.h"
#include "vm/entry_points.h"
#include "vm/method_state.h"
#include "vm/thread.h"
#include "vm/tiering.h"
#include "vm/vtables.h"

#include <pthread.h>
#include <string.h>

enum { WORKER_COUNT = 4, CHOICE_COUNT = 300, METHODS_PER_TYPE = 8, HOT_COUNT = 6, MOST_ARGUMENTS = 32 };

static const char *const libraries[] = {"System.Linq", "System.Collections", "System.Collections.Immutable",
                                        "System.Text.Json", "System.Private.Xml"};

/* What a worker made of one random number. All must agree. */
typedef struct {
    Type *type;
    Code *vtable;
    Method *methods[METHODS_PER_TYPE];
    Code addresses[METHODS_PER_TYPE], entries[METHODS_PER_TYPE];
} Outcome;

static uint32_t choices[CHOICE_COUNT];
static Outcome outcomes[WORKER_COUNT][CHOICE_COUNT];
static pthread_barrier_t barrier;

/* cmocka's assertions are for the main thread alone. */
static _Atomic int violations;

static void race(void *work(void *worker))
{
    pthread_t threads[WORKER_COUNT];
    for (uintptr_t worker = 0; worker < WORKER_COUNT; worker++)
        assert_int_equal(pthread_create(&threads[worker], NULL, work, (void *)worker), 0);
    for (int worker = 0; worker < WORKER_COUNT; worker++)
        pthread_join(threads[worker], NULL);
    assert_int_equal(atomic_exchange(&violations, 0), 0);
}

/* Loading and compiling */

static TypeList choose_arguments(uint32_t choice, uint32_t count, Type *items[MOST_ARGUMENTS])
{
    Type *const candidates[] = {core.int32, core.string, type_vector_of(core.uint8)};
    for (uint32_t index = 0; index < count; index++)
        items[index] = candidates[(choice >> index) % COUNT_OF(candidates)];
    return (TypeList){items, count};
}

/* NULL where the arguments break a constraint. */
static Type *choose_type(uint32_t choice, Error *error)
{
    Assembly *assembly = assembly_load_name(libraries[choice % COUNT_OF(libraries)], error);
    CHECK(assembly, "a library is missing");
    uint32_t row = 2 + choice / COUNT_OF(libraries) % (image_row_count(assembly->image, TABLE_TYPE_DEF) - 1);
    Type *type = type_definition(assembly, token_make(TABLE_TYPE_DEF, row), error), *items[MOST_ARGUMENTS];
    if (type->arguments.count)
        type = type_instantiate(type, choose_arguments(choice, type->arguments.count, items));
    return type_load(type, error) ? type : NULL;
}

static void load_and_compile(uint32_t choice, Outcome *outcome)
{
    Error error = {0};
    Type *type = outcome->type = choose_type(choice, &error), *items[MOST_ARGUMENTS];
    if (type) {
        vtable_prepare(type);
        outcome->vtable = type->vtable;
    }
    for (uint32_t index = 0; type && index < type_method_count(type) && index < METHODS_PER_TYPE; index++) {
        Method *method = type_method_at(type, index);
        if (method->arguments.count)
            method = method_instantiate(method, choose_arguments(choice, method->arguments.count, items));
        outcome->methods[index] = method;
        outcome->addresses[index] = method_boxed_address(method);
        outcome->entries[index] = method->rva ? compile_baseline(method, &error) : NULL;
        error_clear(&error);
    }
    error_clear(&error);
}

/* Half of the workers go backwards through each batch, so some meet at a type and others find it done. */
static void *load_and_compile_all(void *argument)
{
    enum { BATCH_SIZE = 4 };
    uintptr_t worker = (uintptr_t)argument;
    for (size_t step = 0; step < CHOICE_COUNT; step++) {
        if (step % BATCH_SIZE == 0)
            pthread_barrier_wait(&barrier);
        size_t index = worker % 2 ? step ^ (BATCH_SIZE - 1) : step;
        load_and_compile(choices[index], &outcomes[worker][index]);
    }
    return NULL;
}

static void threads_get_the_same_types_and_code(void **state)
{
    (void)state;
    for (size_t index = 0; index < CHOICE_COUNT; index++)
        choices[index] = random_below(INT32_MAX);
    race(load_and_compile_all);
    for (int worker = 1; worker < WORKER_COUNT; worker++)
        assert_memory_equal(outcomes[0], outcomes[worker], sizeof outcomes[0]);
    size_t compiled = 0;
    for (size_t index = 0; index < CHOICE_COUNT; index++)
        compiled += outcomes[0][index].entries[0] != NULL;
    assert_true(compiled > CHOICE_COUNT / 2);
}

/* The compile queue */

static Method *hot[HOT_COUNT];

static bool are_all_optimized(void)
{
    for (size_t index = 0; index < HOT_COUNT; index++)
        if (state_of(hot[index])->code->tier != TIER_OPTIMIZED)
            return false;
    return true;
}

/* Does what the methods' baseline code would. */
static void *heat_until_optimized(void *argument)
{
    for (size_t turn = (uintptr_t)argument; !are_all_optimized(); turn++) {
        Method *method = hot[turn % HOT_COUNT];
        for (ReceiverCounts *site = profile_of(method)->receivers; site; site = site->next)
            profile_count_receiver(site, near_address(core.string));
        tiering_method_is_hot(method);
        usleep(100);
    }
    return NULL;
}

static void every_hot_method_is_optimized(void **state)
{
    (void)state;
    static const char *const names[HOT_COUNT] = {"Contains", "IndexOf", "Remove", "Clone", "ToArray", "AddRange"};
    Error error = {0};
    for (size_t index = 0; index < HOT_COUNT; index++) {
        hot[index] = core_method("System.Collections.ArrayList", names[index], -1);
        assert_non_null(compile_baseline(hot[index], &error));
    }
    race(heat_until_optimized);
    tiering_stop();
    for (size_t index = 0; index < HOT_COUNT; index++)
        assert_ptr_equal(code_find(hot[index]->entry), state_of(hot[index])->code);
}

/* The code cache */

/* An entry is one byte, repeated as often as it says. */
static void *write_and_read(void *argument)
{
    enum { ROUNDS = 100, KEY_COUNT = 3, UNIT = 100 };
    char bytes[(ROUNDS + WORKER_COUNT) * UNIT];
    for (size_t round = 0; round < ROUNDS; round++) {
        Text key = {(char[]){(char)(round % KEY_COUNT)}, 1, 0}, found = {0};
        size_t value = 1 + round + (uintptr_t)argument;
        store_write(&key, &(Text){memset(bytes, (int)value, sizeof bytes), value * UNIT, 0});
        violations += !store_read(&key, &found) || found.length != (size_t)found.bytes[0] * UNIT ||
                      memcmp(found.bytes, found.bytes + 1, found.length - 1) != 0;
        free(found.bytes);
    }
    return NULL;
}

static void cache_entries_are_always_whole(void **state)
{
    (void)state;
    race(write_and_read);
}

static int start_runtime(void **state)
{
    static const VmHost host = {.find_internal_call = corelib_find_call};
    Error error = {0};
    settings.uses_code_cache = true;
    if (start_in_scratch(state) || setenv("XDG_CACHE_HOME", scratch, true) || !vm_start(&host, &error))
        return 1;
    thread_turn_native();
    choose_seed();
    return pthread_barrier_init(&barrier, NULL, WORKER_COUNT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_get_the_same_types_and_code),
        cmocka_unit_test(every_hot_method_is_optimized),
        cmocka_unit_test(cache_entries_are_always_whole),
    };
    return cmocka_run_group_tests(tests, start_runtime, remove_scratch);
}
