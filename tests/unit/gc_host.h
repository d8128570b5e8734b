/* A host for testing the collector alone: hand-made types, and roots that are a plain array. */
#pragma once

#include "base/settings.h"
#include "gc/control.h"
#include "gc/finalization.h"
#include "gc/gc_handle.h"
#include "types/core.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum { ROOT_COUNT = 64, WIDE_WORDS = 80 };

typedef struct Node {
    Type *type;
    size_t id;
    struct Node *left, *right;
} Node;

static struct {
    Type *node, *wide, *finalizable, *critical, *weak_reference, *bytes, *references, *pairs, *grid;
} types;

static struct {
    void *pointer;
    RootKind kind;
} roots[ROOT_COUNT];

static Error error;
static unsigned wake_count;

static void do_nothing(void)
{
}

static void scan_roots(RootVisitor *visitor)
{
    for (size_t index = 0; index < ROOT_COUNT; index++)
        visitor->visit(visitor, &roots[index].pointer, roots[index].kind);
}

static void wake_finalizer(void)
{
    wake_count++;
}

static void prepare_type(Type *type)
{
    type->vtable = near_allocate(sizeof(Code));
}

static Type *make_type(const char *name, uint32_t flags, uint32_t base_size, const uint32_t *offsets, uint32_t count)
{
    Type *type = near_allocate(sizeof(Type));
    *type = (Type){.name = name, .flags = flags, .base_size = base_size, .references = {offsets, count}, .depth = 1};
    type->kind = flags & TYPE_HAS_COMPONENTS ? ELEMENT_VECTOR : ELEMENT_CLASS;
    type->element = type;
    for (uint32_t index = 0; index < count; index++) {
        type->flags |= TYPE_CONTAINS_REFERENCES;
        type->reference_bits |= (uint64_t)1 << (offsets[index] / 8 < 63 ? offsets[index] / 8 : 63);
    }
    return type;
}

static void make_types(void)
{
    static const uint32_t two[] = {8, 16}, wide[] = {8, 8 * (WIDE_WORDS - 1)}, first[] = {0};
    types.node = make_type("Node", 0, 40, two, 2);
    types.wide = make_type("Wide", 0, 16 + 8 * WIDE_WORDS, wide, 2);
    types.finalizable = make_type("Finalizable", TYPE_HAS_FINALIZER, 40, two, 2);
    types.critical = make_type("Critical", TYPE_HAS_FINALIZER, 40, two, 2);
    types.critical->depth = 2;
    types.critical->parent = make_type("CriticalFinalizerObject", TYPE_HAS_FINALIZER, 24, NULL, 0);
    types.weak_reference = make_type("WeakReference`1", TYPE_HAS_FINALIZER, 24, NULL, 0);
    types.bytes = make_type("Byte", TYPE_HAS_COMPONENTS | 1, 24, NULL, 0);
    types.references = make_type("Object", TYPE_HAS_COMPONENTS | 8, 24, first, 1);
    types.pairs = make_type("Pair", TYPE_HAS_COMPONENTS | 24, 24, two, 2);
    types.grid = make_type("Object", TYPE_HAS_COMPONENTS | 8, 40, first, 1);
    types.grid->kind = ELEMENT_ARRAY;
    types.grid->rank = 2;
    core.string = make_type("String", TYPE_HAS_COMPONENTS | 2, 22, NULL, 0);
}

static int start_heap(void **state)
{
    (void)state;
    static const GcHost host = {do_nothing, do_nothing, scan_roots, wake_finalizer, prepare_type};
    if (!near_start(&error) || !gc_start(&host, &error))
        return 1;
    gc_attach_thread();
    make_types();
    return 0;
}

static int empty_heap(void **state)
{
    (void)state;
    memset(roots, 0, sizeof(roots));
    settings.gc_stress = 0;
    settings.verify_heap = true;
    gc_set_memory_limit(0);
    gc_collect(GC_OLDEST_GENERATION);
    while (gc_next_finalizable())
        continue;
    gc_collect_aggressively();
    return gc_heap_bytes() != 0;
}

#define HEAP_TEST(name) cmocka_unit_test_setup(name, empty_heap)

static void *hold(size_t index, void *pointer, RootKind kind)
{
    roots[index].kind = kind;
    return roots[index].pointer = pointer;
}

static Array *new_bytes(int64_t length)
{
    return gc_new_vector(types.bytes, length, &error);
}
