#include "gc/survey.h"

#include "gc/collection.h"
#include "gc/fixed.h"
#include "gc/mutator.h"

void gc_survey_objects(void (*visit)(Object *object, void *context), void *context)
{
    pthread_mutex_lock(&space.lock);
    mutators_retire_buffers();
    space_walk(visit, context);
    fixed_walk(visit, context);
    pthread_mutex_unlock(&space.lock);
}

static RootVisitor *surveyor;

static void pass_on(RootVisitor *visitor, void **slot, RootKind kind)
{
    (void)visitor;
    surveyor->visit(surveyor, slot, kind);
}

void gc_survey_roots(RootVisitor *visitor)
{
    pthread_mutex_lock(&space.lock);
    surveyor = visitor;
    collection.visitor.visit = pass_on;
    mutators_report();
    statics_report();
    gc_handles_report_all();
    finalization_report();
    pthread_mutex_unlock(&space.lock);
}

Object *gc_survey_find(const void *pointer)
{
    if (!space_contains(pointer))
        return NULL;
    pthread_mutex_lock(&space.lock);
    Object *object = mutators_find(pointer);
    object = object ? object : space_find(pointer);
    pthread_mutex_unlock(&space.lock);
    return object;
}
