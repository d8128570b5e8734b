/* Random object graphs, pins, interior roots and GC handles, against a model that mirrors each object in a Shadow.
 * An object's id is kept in the header word that monitors use. SEED in the environment repeats a run. */
#include "gc_host.h"

#include "base/vector.h"

#include <time.h>

enum { SHADOW_LINKS = 4, HANDLE_COUNT = 200, STEPS = 40000 };

typedef struct {
    Type *type;
    size_t size;
    uint32_t links[SHADOW_LINKS]; /* Ids; 0 is null. */
    uint32_t visit;               /* The last check that reached it. */
    Object *address;              /* As of that check. */
} Shadow;

static struct {
    uint64_t random;
    VECTOR(Shadow) shadows;
    struct {
        uint32_t id;
        size_t offset;
        void *pinned_at;
    } roots[ROOT_COUNT];
    struct {
        GcHandle *handle;
        uint32_t target, dependent;
    } handles[HANDLE_COUNT];
    uint32_t visit;
    size_t live_bytes;
} model;

static size_t pick(size_t bound)
{
    model.random = model.random * 6364136223846793005U + 1442695040888963407U;
    return (model.random >> 33) % bound;
}

static uint32_t id_of(const Object *object)
{
    return object ? object_header(object)->sync : 0;
}

/* The links of an array are spread from its first element to its last. NULL if the object has no such link. */
static Object **link_slot(Object *object, size_t link)
{
    const Type *type = object->type;
    if (!(type->flags & TYPE_HAS_COMPONENTS))
        return link < 2 ? (Object **)(object_data(object) + type->references.offsets[link]) : NULL;
    size_t length = ((Array *)object)->length;
    if (type == types.bytes || length < SHADOW_LINKS)
        return NULL;
    uint8_t *element =
        array_data((Array *)object) + link * (length - 1) / (SHADOW_LINKS - 1) * type_component_size(type);
    return (Object **)(element + type->references.offsets[link % type->references.count]);
}

static Object *root_object(size_t index)
{
    return (Object *)((uintptr_t)roots[index].pointer - model.roots[index].offset);
}

static Object *pick_object(void)
{
    Object *object = root_object(pick(ROOT_COUNT));
    for (size_t steps = pick(12); object && steps; steps--) {
        Object **slot = link_slot(object, pick(SHADOW_LINKS));
        object = slot && *slot ? *slot : object;
    }
    return object;
}

static void set_root(Object *object)
{
    size_t index = pick(ROOT_COUNT);
    RootKind kind = pick(2) ? ROOT_REFERENCE : (RootKind)pick(ROOT_CONSERVATIVE + 1);
    size_t end = object ? object_size(object) - sizeof(ObjectHeader) : 0;
    size_t offset = kind == ROOT_REFERENCE ? 0 : pick(4) ? pick(end + 1) : end;
    void *pointer = hold(index, (void *)((uintptr_t)object + offset), kind);
    model.roots[index].id = id_of(object);
    model.roots[index].offset = offset;
    model.roots[index].pinned_at = kind >= ROOT_PINNED ? pointer : NULL;
}

static void set_link(Object *holder, Object *value)
{
    size_t link = pick(SHADOW_LINKS);
    Object **slot = holder ? link_slot(holder, link) : NULL;
    if (!slot)
        return;
    if (pick(2))
        gc_write(slot, value);
    else
        gc_move(slot, &value, sizeof(value));
    model.shadows.items[id_of(holder)].links[link] = id_of(value);
}

static Object *new_random_object(void)
{
    int32_t length = (int32_t)pick(pick(20) ? 30 : pick(5) ? 2000 : 20000);
    switch (pick(12)) {
    case 0: return (Object *)new_bytes(length * 8 + (int32_t)pick(8));
    case 1: return (Object *)gc_new_vector(types.references, length, &error);
    case 2: return (Object *)gc_new_vector(types.pairs, length, &error);
    case 3: return (Object *)gc_new_array(types.grid, (int32_t[]){2, length}, NULL, &error);
    case 4: return (Object *)gc_new_pinned_vector(pick(2) ? types.bytes : types.references, length, &error);
    case 5: return gc_new_object(types.wide, &error);
    default: return gc_new_object(types.node, &error);
    }
}

static bool is_filled(const uint8_t *bytes, size_t size, uint8_t value)
{
    return size == 0 || (bytes[0] == value && memcmp(bytes, bytes + 1, size - 1) == 0);
}

static void add_object(void)
{
    Object *object = new_random_object();
    const uint8_t *data = object->type->flags & TYPE_HAS_COMPONENTS ? array_data((Array *)object) : object_data(object);
    assert_true(is_filled(data, (size_t)((uint8_t *)object_header(object) + object_size(object) - data), 0));
    assert_int_equal(id_of(object), 0);

    object_header(object)->sync = (uint32_t)model.shadows.count;
    VECTOR_PUSH(&model.shadows, (Shadow){.type = object->type, .size = object_size(object)});
    if (object->type == types.bytes)
        memset(array_data((Array *)object), (uint8_t)id_of(object), ((Array *)object)->length);
    for (int link = 0; link < 5; link++)
        set_link(object, pick_object());
    if (pick(3))
        set_link(pick_object(), object);
    else
        set_root(object);
}

static void set_handle(size_t index)
{
    GcHandle **handle = &model.handles[index].handle;
    if (pick(2)) {
        gc_handle_set(*handle, pick_object());
    } else {
        gc_handle_free(*handle);
        *handle = gc_handle_new((GcHandleKind)pick(GC_HANDLE_DEPENDENT + 1), pick_object());
    }
    if ((*handle)->kind == GC_HANDLE_DEPENDENT)
        gc_handle_set_dependent(*handle, (*handle)->target ? pick_object() : NULL);
    model.handles[index].target = id_of((*handle)->target);
    model.handles[index].dependent = id_of((*handle)->dependent);
}

static bool is_reached(uint32_t id)
{
    return model.shadows.items[id].visit == model.visit;
}

static void check_graph(Object *object, uint32_t id)
{
    assert_int_equal(id_of(object), id);
    Shadow *shadow = &model.shadows.items[id];
    if (!object || is_reached(id)) {
        assert_ptr_equal(object, shadow->address);
        return;
    }
    shadow->visit = model.visit;
    shadow->address = object;
    model.live_bytes += shadow->size;
    assert_ptr_equal(object->type, shadow->type);
    assert_int_equal(object_size(object), shadow->size);
    if (object->type == types.bytes)
        assert_true(is_filled(array_data((Array *)object), ((Array *)object)->length, (uint8_t)id));
    for (size_t link = 0; link < SHADOW_LINKS && link_slot(object, link); link++)
        check_graph(*link_slot(object, link), shadow->links[link]);
}

static void check_handles(void)
{
    for (size_t bytes_before = SIZE_MAX; bytes_before != model.live_bytes;) {
        bytes_before = model.live_bytes;
        for (size_t index = 0; index < HANDLE_COUNT; index++) {
            const GcHandle *handle = model.handles[index].handle;
            if (handle->kind == GC_HANDLE_STRONG || handle->kind == GC_HANDLE_PINNED ||
                is_reached(model.handles[index].target)) {
                check_graph(handle->target, model.handles[index].target);
                check_graph(handle->dependent, model.handles[index].dependent);
            }
        }
    }
}

/* Everything that the model can reach is intact; after a full collection, nothing else is left. */
static void collect_and_check(int generation)
{
    gc_collect(generation);
    model.visit++;
    model.live_bytes = 0;
    for (size_t index = 0; index < ROOT_COUNT; index++) {
        check_graph(root_object(index), model.roots[index].id);
        if (model.roots[index].pinned_at)
            assert_ptr_equal(roots[index].pointer, model.roots[index].pinned_at);
    }
    check_handles();
    if (generation < GC_OLDEST_GENERATION)
        return;
    assert_int_equal(gc_heap_bytes(), model.live_bytes);
    for (size_t index = 0; index < HANDLE_COUNT; index++)
        if (!is_reached(model.handles[index].target))
            assert_true(!model.handles[index].handle->target && !model.handles[index].handle->dependent);
}

static void mutate(void)
{
    size_t choice = pick(100);
    if (choice < 80)
        add_object();
    else if (choice < 90)
        set_link(pick_object(), pick_object());
    else if (choice < 94)
        set_root(pick(8) ? pick_object() : NULL);
    else
        set_handle(pick(HANDLE_COUNT));
}

static void mutate_or_collect(void)
{
    if (pick(300))
        mutate();
    else
        collect_and_check((int)pick(GC_OLDEST_GENERATION + 1));
}

static GcHandle *ballast;
static size_t untraced_steps;

/* So much survives that the collector stops tracing young objects, and leaves dense old blocks where they are. */
static void mutate_and_grow(void)
{
    Array *link = gc_new_vector(types.references, 400, &error);
    gc_write((Object **)array_data(link), ballast->target);
    gc_handle_set(ballast, (Object *)link);
    mutate();
    GcRecord record = gc_statistics().last_young;
    untraced_steps += record.index && !record.is_traced;
}

static void run_model(uint32_t stress, size_t steps, void (*take_step)(void))
{
    const char *chosen = getenv("SEED");
    unsigned long long seed = chosen ? strtoull(chosen, NULL, 10) : (unsigned long long)time(NULL);
    print_message("SEED=%llu\n", seed);
    memset(&model, 0, sizeof(model));
    model.random = seed;
    settings.gc_stress = stress;
    ballast = gc_handle_new(GC_HANDLE_STRONG, NULL);
    VECTOR_PUSH(&model.shadows, (Shadow){0});
    for (size_t index = 0; index < HANDLE_COUNT; index++)
        model.handles[index].handle = gc_handle_new(GC_HANDLE_WEAK, NULL);

    for (size_t step = 0; step < steps; step++)
        take_step();
    gc_handle_free(ballast);
    collect_and_check(GC_OLDEST_GENERATION);
    for (size_t index = 0; index < HANDLE_COUNT; index++)
        gc_handle_free(model.handles[index].handle);
    VECTOR_FREE(&model.shadows);
}

static void random_graphs_match_the_model(void **state)
{
    (void)state;
    run_model(0, STEPS, mutate_or_collect);
}

static void random_graphs_match_the_model_under_stress(void **state)
{
    (void)state;
    run_model(3, STEPS / 10, mutate_or_collect);
}

static void random_graphs_match_the_model_in_a_growing_heap(void **state)
{
    (void)state;
    run_model(0, STEPS, mutate_and_grow);
    assert_true(untraced_steps > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HEAP_TEST(random_graphs_match_the_model),
        HEAP_TEST(random_graphs_match_the_model_under_stress),
        HEAP_TEST(random_graphs_match_the_model_in_a_growing_heap),
    };
    return cmocka_run_group_tests(tests, start_heap, NULL);
}
