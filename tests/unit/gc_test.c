/* The collector's behaviours, one at a time. */
#include "gc_host.h"

#include "base/check.h"
#include "gc/handle.h"
#include "gc/statics.h"
#include "gc/watch.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MEGABYTE = 1 << 20 };

static Node *new_node(Type *type, size_t id)
{
    Node *node = (Node *)gc_new_object(type, &error);
    node->id = id;
    return node;
}

static void link_to(Node **slot, void *node)
{
    gc_write((Object **)slot, node);
}

static void survivors_move_and_go_up_a_generation(void **state)
{
    (void)state;
    Node *first = hold(0, new_node(types.node, 7), ROOT_REFERENCE);
    object_header((Object *)first)->sync = 99;
    assert_int_equal(gc_generation(roots[0].pointer), 0);
    gc_collect(0);
    assert_ptr_not_equal(roots[0].pointer, first);
    assert_int_equal(gc_generation(roots[0].pointer), 1);
    gc_collect(0);
    assert_int_equal(gc_generation(roots[0].pointer), 1);
    gc_collect(1);
    assert_int_equal(gc_generation(roots[0].pointer), 2);
    assert_int_equal(((Node *)roots[0].pointer)->id, 7);
    assert_int_equal(object_header(roots[0].pointer)->sync, 99);
    assert_int_equal(gc_generation((Object *)new_bytes(GC_LARGE_OBJECT_SIZE - 25)), 0);
    assert_int_equal(gc_generation((Object *)new_bytes(GC_LARGE_OBJECT_SIZE - 24)), 2);
    assert_int_equal(gc_generation((Object *)types.node), INT32_MAX);
}

static void pinned_objects_stay_but_still_age(void **state)
{
    (void)state;
    Node *node = new_node(types.node, 1);
    hold(0, &node->right, ROOT_CONSERVATIVE);
    hold(1, node, ROOT_REFERENCE);
    for (int age = 1; age <= GC_OLDEST_GENERATION; age++) {
        gc_collect(GC_OLDEST_GENERATION);
        assert_ptr_equal(roots[1].pointer, node);
        assert_int_equal(gc_generation((Object *)node), age);
    }
}

static void a_pointer_past_the_end_belongs_to_the_object_before(void **state)
{
    (void)state;
    for (int generation = 0; generation <= GC_OLDEST_GENERATION; generation++) {
        Array *array = new_bytes(16);
        GcHandle *first = gc_handle_new(GC_HANDLE_WEAK, (Object *)array);
        GcHandle *second = gc_handle_new(GC_HANDLE_WEAK, (Object *)new_bytes(16));
        hold(0, array_data(array) + 16, ROOT_BYREF);
        gc_collect(generation);
        assert_ptr_equal(roots[0].pointer, array_data((Array *)first->target) + 16);
        assert_null(second->target);
        gc_handle_free(first);
        gc_handle_free(second);
    }
}

static void allocated_bytes_are_exact(void **state)
{
    (void)state;
    uint64_t before = gc_thread_allocated_bytes(), expected = 0;
    for (int64_t length = 0; length < 200000; length += 97) {
        expected += object_size((Object *)new_bytes(length));
        expected += object_size((Object *)gc_new_string(length % 50, &error));
    }
    assert_int_equal(gc_thread_allocated_bytes() - before, expected);
    assert_int_equal(gc_total_allocated_bytes(), gc_thread_allocated_bytes());
}

static void assert_fails(const void *result, ErrorKind kind)
{
    assert_null(result);
    assert_int_equal(error.kind, kind);
    error_clear(&error);
}

static void impossible_sizes_fail(void **state)
{
    (void)state;
    assert_fails(new_bytes(-1), ERROR_OVERFLOW);
    assert_fails(new_bytes((int64_t)1 << 32), ERROR_OVERFLOW);
    assert_fails(new_bytes(INT32_MAX), ERROR_OUT_OF_MEMORY);
    assert_fails(gc_new_vector(types.pairs, ARRAY_MOST_ELEMENTS, &error), ERROR_OUT_OF_MEMORY);
    assert_fails(gc_new_string(STRING_MOST_CHARACTERS + 1, &error), ERROR_OUT_OF_MEMORY);
    assert_fails(gc_new_array(types.grid, (int32_t[]){2, -1}, NULL, &error), ERROR_OVERFLOW);
    assert_fails(gc_new_array(types.grid, (int32_t[]){70000, 70000}, NULL, &error), ERROR_OUT_OF_MEMORY);
    assert_fails(gc_new_array(types.grid, (int32_t[]){2, 2}, (int32_t[]){INT32_MAX, 0}, &error),
                 ERROR_ARGUMENT_OUT_OF_RANGE);
}

static void a_full_heap_fails_and_recovers(void **state)
{
    (void)state;
    settings.verify_heap = false;
    assert_true(gc_set_memory_limit(16 * MEGABYTE));
    size_t count = 0;
    for (Node *node; (node = (Node *)gc_new_object(types.node, &error)); count++) {
        link_to(&node->left, roots[0].pointer);
        hold(0, node, ROOT_REFERENCE);
    }
    assert_fails(NULL, ERROR_OUT_OF_MEMORY);
    assert_in_range(count * types.node->base_size, 14 * MEGABYTE, 16 * MEGABYTE);
    assert_non_null(new_bytes(1000)); /* Room for the exception. */
    hold(0, NULL, ROOT_REFERENCE);
    assert_non_null(new_bytes(10 * MEGABYTE));
}

static void a_long_list_needs_no_recursion(void **state)
{
    (void)state;
    settings.verify_heap = false;
    size_t count = 1000000;
    for (size_t id = 1; id <= count; id++) {
        Node *node = new_node(types.node, id);
        link_to(&node->left, roots[0].pointer);
        hold(0, node, ROOT_REFERENCE);
    }
    gc_collect(GC_OLDEST_GENERATION);
    assert_int_equal(gc_heap_bytes(), count * types.node->base_size);
    for (const Node *node = roots[0].pointer; node; node = node->left)
        assert_int_equal(node->id, count--);
    assert_int_equal(count, 0);
}

static void scattered_pins_do_not_hold_the_memory_between_them(void **state)
{
    (void)state;
    enum { PIN_COUNT = 10000 };
    static GcHandle *pins[PIN_COUNT];
    settings.verify_heap = false;
    for (size_t index = 0; index < PIN_COUNT; index++) {
        pins[index] = gc_handle_new(GC_HANDLE_PINNED, (Object *)new_bytes(40));
        for (int garbage = 0; garbage < 100; garbage++)
            new_bytes(500);
    }
    gc_collect(0);
    assert_in_range(gc_statistics().last_young.committed_bytes, 0, 64 * MEGABYTE); /* They span 500 MB of garbage. */
    for (size_t index = 0; index < PIN_COUNT; index++)
        gc_handle_free(pins[index]);
}

static size_t resident_bytes(void)
{
    char line[128];
    FILE *file = fopen("/proc/self/statm", "re");
    CHECK(file && fgets(line, sizeof(line), file), "cannot read /proc/self/statm");
    fclose(file);
    return strtoull(line + strcspn(line, " "), NULL, 10) * (size_t)getpagesize();
}

static void free_memory_goes_back_to_the_system(void **state)
{
    (void)state;
    size_t before = resident_bytes();
    hold(0, gc_new_vector(types.references, 2000, &error), ROOT_REFERENCE);
    for (size_t index = 0; index < 2000; index++) {
        Array *bytes = new_bytes(index % 2 ? 20000 : 100000);
        memset(array_data(bytes), 1, bytes->length);
        gc_write((Object **)array_data(roots[0].pointer) + index, (Object *)bytes);
    }
    assert_true(resident_bytes() > before + 100 * MEGABYTE);
    hold(0, NULL, ROOT_REFERENCE);
    gc_collect_aggressively();
    assert_true(resident_bytes() < before + 16 * MEGABYTE);
}

static void finalizers_run_once_and_critical_ones_last(void **state)
{
    (void)state;
    Node *outer = new_node(types.finalizable, 1);
    link_to(&outer->left, new_node(types.critical, 2));
    gc_suppress_finalizer((Object *)new_node(types.finalizable, 3));
    GcHandle *short_weak = gc_handle_new(GC_HANDLE_WEAK, (Object *)outer->left);
    GcHandle *long_weak = gc_handle_new(GC_HANDLE_WEAK_LONG, (Object *)outer->left);
    wake_count = 0;
    gc_collect(0);
    assert_int_equal(wake_count, 1);
    assert_null(short_weak->target);
    gc_collect(GC_OLDEST_GENERATION);

    outer = (Node *)gc_next_finalizable();
    assert_int_equal(outer->id, 1);
    assert_ptr_equal(outer->left, long_weak->target);
    assert_ptr_equal(gc_next_finalizable(), outer->left);
    assert_null(gc_next_finalizable());

    gc_register_finalizer((Object *)outer->left);
    gc_collect(GC_OLDEST_GENERATION);
    assert_ptr_equal(gc_next_finalizable(), long_weak->target);
    gc_collect(GC_OLDEST_GENERATION);
    assert_false(gc_has_finalizable());
    assert_null(long_weak->target);
}

static void a_dead_weak_reference_frees_its_handle(void **state)
{
    (void)state;
    GcHandle *handle = gc_handle_new(GC_HANDLE_WEAK_LONG, hold(0, new_bytes(1), ROOT_REFERENCE));
    new_node(types.weak_reference, (uintptr_t)handle | 1);
    gc_collect(0);
    assert_false(gc_has_finalizable());
    assert_ptr_equal(gc_handle_new(GC_HANDLE_WEAK, NULL), handle);
}

static void handles_cells_and_frames_are_roots(void **state)
{
    (void)state;
    Object **scope = handle_top, **cell = statics_new_cell();
    Handle handle = handle_new(new_node(types.node, 1));
    *cell = (Object *)new_node(types.node, 2);
    void *byref = &new_node(types.node, 3)->id;
    GcFrame frame = {.slots = &byref, .count = 1, .holds_byrefs = true};
    gc_push_frame(&frame);
    settings.gc_stress = 1;
    for (int round = 0; round < 100; round++)
        new_bytes(round);
    assert_int_equal(gc_buffer.limit, gc_buffer.cursor);
    assert_int_equal(((Node *)handle_get(handle))->id, 1);
    assert_int_equal(((Node *)*cell)->id, 2);
    assert_int_equal(*(size_t *)byref, 3);
    gc_pop_frame(&frame);
    handle_top = scope;
    *cell = NULL;
}

static void a_region_holds_collections_off(void **state)
{
    (void)state;
    assert_int_equal(gc_start_region(80 * MEGABYTE), REGION_STARTED);
    uint64_t count = gc_statistics().counts[0];
    for (int round = 0; round < 70000; round++)
        new_bytes(1000);
    assert_int_equal(gc_statistics().counts[0], count);
    assert_true(gc_end_region());
    assert_false(gc_end_region());

    assert_int_equal(gc_start_region(MEGABYTE), REGION_STARTED);
    new_bytes(2 * MEGABYTE);
    assert_false(gc_end_region());
}

static void pressure_that_is_not_removed_collects(void **state)
{
    (void)state;
    uint64_t count = gc_statistics().counts[GC_OLDEST_GENERATION];
    for (int round = 0; round < 1000; round++) {
        gc_add_pressure(MEGABYTE);
        gc_remove_pressure(MEGABYTE);
    }
    assert_int_equal(gc_statistics().counts[GC_OLDEST_GENERATION], count);
    while (gc_statistics().counts[GC_OLDEST_GENERATION] == count)
        gc_add_pressure(MEGABYTE);
    gc_remove_pressure(UINT64_MAX);
}

static void note_object(Object *object, void *context)
{
    Object ***cursor = context;
    *(*cursor)++ = object;
}

static void a_walk_goes_in_address_order(void **state)
{
    (void)state;
    Array *large = new_bytes(MEGABYTE), *first = new_bytes(1), *second = new_bytes(2);
    Object *seen[8], **cursor = seen;
    gc_each_object(note_object, &cursor);
    assert_int_equal(cursor - seen, 3);
    assert_memory_equal(seen, ((Array *[]){first, second, large}), 3 * sizeof(Object *));
}

static void the_heap_check_finds_a_missing_barrier(void **state)
{
    (void)state;
    hold(0, new_node(types.node, 1), ROOT_REFERENCE);
    gc_collect(0);
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    pid_t child = fork();
    if (child == 0) {
        dup2(ends[1], STDERR_FILENO);
        ((Node *)roots[0].pointer)->left = new_node(types.node, 2);
        gc_collect(0);
        _exit(0);
    }
    close(ends[1]);
    waitpid(child, NULL, 0);
    char message[512] = {0};
    assert_true(read(ends[0], message, sizeof(message) - 1) > 0);
    close(ends[0]);
    assert_non_null(strstr(message, "without a write barrier"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HEAP_TEST(survivors_move_and_go_up_a_generation),
        HEAP_TEST(pinned_objects_stay_but_still_age),
        HEAP_TEST(a_pointer_past_the_end_belongs_to_the_object_before),
        HEAP_TEST(allocated_bytes_are_exact),
        HEAP_TEST(impossible_sizes_fail),
        HEAP_TEST(a_full_heap_fails_and_recovers),
        HEAP_TEST(a_long_list_needs_no_recursion),
        HEAP_TEST(scattered_pins_do_not_hold_the_memory_between_them),
        HEAP_TEST(free_memory_goes_back_to_the_system),
        HEAP_TEST(finalizers_run_once_and_critical_ones_last),
        HEAP_TEST(a_dead_weak_reference_frees_its_handle),
        HEAP_TEST(handles_cells_and_frames_are_roots),
        HEAP_TEST(a_region_holds_collections_off),
        HEAP_TEST(pressure_that_is_not_removed_collects),
        HEAP_TEST(a_walk_goes_in_address_order),
        HEAP_TEST(the_heap_check_finds_a_missing_barrier),
    };
    return cmocka_run_group_tests(tests, start_heap, NULL);
}
