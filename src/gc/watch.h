/* gc/watch.h: following objects from their allocation to their death, for a command that observes a run.
 * Without a watcher, compiled code and the collector's loops do no work for it. */
#pragma once

#include "gc/control.h"
#include "gc/heap.h"

/* A tag is a number that the watcher puts in a new object's header. It moves with the object. Zero is none. */
enum { GC_TAG_SHIFT = 5, GC_MOST_TAGS = 1 << (32 - GC_TAG_SHIFT) };

static inline uint32_t gc_tag(const Object *object)
{
    return object_header(object)->collector >> GC_TAG_SHIFT;
}

/* The world is stopped. */
static inline void gc_replace_tag(const Object *object, uint32_t tag)
{
    uint32_t *word = &object_header(object)->collector;
    *word = (*word & ((1U << GC_TAG_SHIFT) - 1)) | tag << GC_TAG_SHIFT;
}

/* No safepoint has passed since the object was made. */
static inline void gc_set_tag(Object *object, uint32_t tag)
{
    object_header(object)->collector |= tag << GC_TAG_SHIFT;
}

/* Each is called on a running thread that holds no lock of gc/, unless noted. Any may be NULL. */
typedef struct {
    /* The runtime has made an object other than for IR_NEW_OBJECT or IR_NEW_VECTOR. It may not collect. */
    void (*made)(Object *object);
    /* A thread wants more memory, a buffer or a large object, or asks for a collection. It may stop the world. */
    void (*growing)(void);
    /* An object has come through its first collection. It may not call into gc/. What an untraced collection promotes
     * is reported only if a full collection or a census later finds it alive. */
    void (*survived)(Object *object);
    /* A collection has ended, and the world is still stopped. */
    void (*collected)(const GcRecord *record);
} GcWatcher;

/* Written once, before the runtime starts. */
extern GcWatcher gc_watcher;

/* Looking at the heap. The caller has stopped the world. */

/* Every object, live or not yet collected. `visit` may not call into gc/. */
void gc_each_object(void (*visit)(Object *object, void *context), void *context);

/* The roots that lie in no frame: statics, handles that keep something alive, and objects that await their finalizers.
 * The visitor may not call into gc/. */
void gc_each_global_root(RootVisitor *visitor);

/* The object that a byref leads into or just past, or NULL. `pointer` may hold any bits. */
Object *gc_object_around(const void *pointer);
