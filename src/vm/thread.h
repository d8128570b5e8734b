/* vm/thread.h: an operating-system thread that is attached to the runtime, and how threads stop for the collector.
 *
 * S1  A running thread may touch the heap, and the collector waits for it to reach a poll or to turn native.
 * S2  A native thread touches no object. Its managed frames and handles are scanned and updated meanwhile.
 * S3  A running thread may block only on a lock whose holders never wait for a collection. Otherwise it turns native.
 */
#pragma once

#include "gc/handle.h"
#include "gc/heap.h"

typedef enum { THREAD_RUNNING, THREAD_NATIVE } ThreadMode;

/* Where an exception in flight is bound. Pads read it, and a finally block keeps a copy while it runs. */
typedef struct {
    uintptr_t frame; /* That of the catching method or Entry. */
    int32_t region;  /* The catching region in that frame. */
    int32_t landing; /* The region whose handler the pad must run now. */
} UnwindTarget;

typedef struct Thread {
    /* vm/machine.c's code uses these. */
    struct Transition *transition; /* The innermost call from managed code into C. */
    struct Entry *entry;           /* The innermost call from C into managed code. */
    _Atomic uint32_t mode;         /* A ThreadMode. */
    Error error;                   /* If set when a runtime call returns, it is thrown. */
    void *native_target;           /* Of the call through a function pointer that is about to be made. */
    Code deferred_call;            /* The stub of a tail call that is due. */

    Object *exception; /* In flight, or the one that ERROR_THROWN stands for. A root. */
    UnwindTarget unwind;
    bool keeps_trace; /* The next throw extends the exception's trace (ExceptionDispatchInfo). */

    bool is_attached;
    bool has_stopped_world;
    uint8_t *stack_low, *stack_high;
    void *tail_area;             /* On the C heap, since dlopen() has little room for thread-local data. */
    struct PinnedFrames *pinned; /* vm/frames.h */

    uint32_t id;                   /* Environment.CurrentManagedThreadId. */
    int32_t last_pinvoke_error;    /* Marshal.GetLastPInvokeError(). */
    struct ManagedThread *managed; /* vm/managed_thread.h */
    struct Thread *next;           /* Among the attached threads. */
} Thread;

extern __thread Thread current_thread;

static inline Error *thread_error(void)
{
    return &current_thread.error;
}

/* Near memory: nonzero while a collection waits or runs. A thread that turns running, or polls, and then finds it set,
 * calls safepoint_block(). */
extern _Atomic uint32_t *safepoint_requested;

/* Near memory, which optimised loops read instead. It is unreadable while a stop waits for a running thread, and the
 * handler of the fault calls safepoint_block(). */
extern void *poll_page;

/* Turning running needs a full fence between the store and that look. Where the kernel lets it, the thread that stops
 * the world issues one on every processor, and the others need none. */
extern bool stops_fence_others;

void threads_start(void); /* Before any other call here. */

/* Leaves the calling thread attached and running. A thread that the runtime did not start detaches when it exits. */
void thread_attach(void);
void thread_detach(void);

void thread_enter(void); /* From foreign C: turns running, attaching first if need be. */

_Noreturn void thread_wait_for_end(void); /* Turns native for good, while another thread ends the process. */

size_t thread_default_stack_size(void); /* As on CoreCLR, the limit on the stack of the main thread. */

/* These preserve errno. */
void safepoint_block(void);
void thread_turn_native(void);
void thread_turn_running(void);

/* For GcHost. */
void threads_stop_world(void);
void threads_resume_world(void);

/* Every attached thread, while the world is stopped. */
void threads_each(void (*visit)(Thread *thread, void *context), void *context);

/* Lets any thread look at the heap: no collection runs between the two. The code between waits for nothing. */
void thread_begin_glance(void);
void thread_end_glance(void);
