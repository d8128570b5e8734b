#include "gc/mutator.h"

#include "base/check.h"
#include "gc/collection.h"
#include "gc/handle.h"

#include <sys/mman.h>

/* Address space only: pages appear as they are used. */
enum { HANDLE_LIMIT = 1 << 18 };

__thread Mutator mutator;
__thread AllocationBuffer gc_buffer;
__thread Object **handle_top;

static Mutator *mutators;
static size_t mutator_count;
static uint64_t allocated_by_ended_threads;

void gc_attach_thread(void)
{
    void *handles = memory_map(HANDLE_LIMIT * sizeof(Object *));
    handle_top = handles;

    pthread_mutex_lock(&space.lock);
    mutator = (Mutator){.pointers = &gc_buffer, .handles = handles, .handle_top = &handle_top};
    mutator.next = mutators;
    mutator.link = &mutators;
    if (mutators)
        mutators->link = &mutator.next;
    mutators = &mutator;
    mutator_count++;
    pthread_mutex_unlock(&space.lock);
}

void gc_detach_thread(void)
{
    pthread_mutex_lock(&space.lock);
    mutator_set_buffer(&mutator, (Span){0});
    allocated_by_ended_threads += mutator.allocated;
    *mutator.link = mutator.next;
    if (mutator.next)
        mutator.next->link = mutator.link;
    mutator_count--;
    pthread_mutex_unlock(&space.lock);

    for (size_t index = 0; index < mutator.statics_count; index++)
        free(mutator.statics[index].bytes);
    free(mutator.statics);
    munmap(mutator.handles, HANDLE_LIMIT * sizeof(Object *));
    mutator = (Mutator){0};
    handle_top = NULL;
}

Handle handle_new(void *object)
{
    CHECK(handle_top < mutator.handles + HANDLE_LIMIT, "too many handles: a loop needs a scope of its own");
    *handle_top = object;
    return (Handle){handle_top++};
}

void gc_push_frame(GcFrame *frame)
{
    frame->outer = mutator.frames;
    mutator.frames = frame;
}

/* CoreLib pops in a finally block, even a frame that it has not got as far as pushing. */
void gc_pop_frame(const GcFrame *frame)
{
    for (GcFrame **link = &mutator.frames; *link; link = &(*link)->outer) {
        if (*link == frame) {
            *link = frame->outer;
            return;
        }
    }
}

/* The thread may be allocating meanwhile. */
static Span used_part(const Mutator *thread)
{
    uintptr_t cursor = __atomic_load_n(&thread->pointers->cursor, __ATOMIC_RELAXED);
    return (Span){thread->buffer.start, cursor ? object_start((Object *)cursor) : NULL};
}

void mutator_set_buffer(Mutator *thread, Span buffer)
{
    Span used = used_part(thread);
    if (span_size(used))
        VECTOR_PUSH(&space.blocks[block_index(used.start)].buffers, used);
    space_return(0, (Span){used.end, thread->buffer.end});
    thread->allocated += span_size(used);

    thread->buffer = buffer;
    uintptr_t cursor = buffer.start ? (uintptr_t)object_starting_at(buffer.start) : 0;
    *thread->pointers = (AllocationBuffer){cursor, cursor + span_size(buffer)};
}

void mutators_retire_buffers(void)
{
    for (Mutator *thread = mutators; thread; thread = thread->next)
        mutator_set_buffer(thread, (Span){0});
}

static void report_frames(const GcFrame *frame)
{
    for (; frame; frame = frame->outer)
        for (void **slot = frame->slots; slot < frame->slots + frame->count; slot++)
            collection.visitor.visit(&collection.visitor, slot, frame->holds_byrefs ? ROOT_BYREF : ROOT_REFERENCE);
}

void mutators_report(void)
{
    for (const Mutator *thread = mutators; thread; thread = thread->next) {
        for (Object **slot = thread->handles; slot < *thread->handle_top; slot++)
            roots_add(slot);
        report_frames(thread->frames);
        for (size_t index = 0; index < thread->statics_count; index++) {
            const ThreadStatics *block = &thread->statics[index];
            for (uint32_t reference = 0; reference < block->references.count; reference++)
                roots_add((Object **)(block->bytes + block->references.offsets[reference]));
        }
    }
}

Object *mutators_find(const void *pointer)
{
    const uint8_t *address = (const uint8_t *)pointer - sizeof(ObjectHeader);
    for (const Mutator *thread = mutators; thread; thread = thread->next) {
        Span used = used_part(thread);
        while (address >= used.start && address < used.end) {
            Object *object = object_starting_at(used.start);
            used.start += object_size(object);
            if (address < used.start)
                return object;
        }
    }
    return NULL;
}

size_t mutators_count(void)
{
    return mutator_count;
}

size_t mutators_unused_bytes(void)
{
    size_t bytes = 0;
    for (const Mutator *thread = mutators; thread; thread = thread->next)
        bytes += span_size(thread->buffer) - span_size(used_part(thread));
    return bytes;
}

uint64_t gc_thread_allocated_bytes(void)
{
    return mutator.allocated + span_size(used_part(&mutator));
}

uint64_t gc_total_allocated_bytes(void)
{
    pthread_mutex_lock(&space.lock);
    uint64_t bytes = allocated_by_ended_threads;
    for (const Mutator *thread = mutators; thread; thread = thread->next)
        bytes += thread->allocated + span_size(used_part(thread));
    pthread_mutex_unlock(&space.lock);
    return bytes;
}
