#include "gc/watch.h"

#include "gc/collection.h"
#include "gc/fixed.h"
#include "gc/mutator.h"

GcWatcher gc_watcher;

void gc_each_object(void (*visit)(Object *object, void *context), void *context)
{
    pthread_mutex_lock(&space.lock);
    mutators_retire_buffers();
    space_walk(visit, context);
    fixed_walk(visit, context);
    pthread_mutex_unlock(&space.lock);
}

static RootVisitor *root_visitor;

static void pass_on(RootVisitor *visitor, void **slot, RootKind kind)
{
    (void)visitor;
    root_visitor->visit(root_visitor, slot, kind);
}

void gc_each_global_root(RootVisitor *visitor)
{
    pthread_mutex_lock(&space.lock);
    root_visitor = visitor;
    collection.visitor.visit = pass_on;
    mutators_report();
    statics_report();
    gc_handles_report_all();
    finalization_report();
    pthread_mutex_unlock(&space.lock);
}

Object *gc_object_around(const void *pointer)
{
    if (!space_contains(pointer))
        return NULL;
    pthread_mutex_lock(&space.lock);
    Object *object = mutators_find(pointer);
    object = object ? object : space_find(pointer);
    pthread_mutex_unlock(&space.lock);
    return object;
}
