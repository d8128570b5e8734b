/* vm/managed_thread.h: the record behind a System.Threading.Thread, from before its start until after its end.
 *
 * M1  Every attached thread has a record. One that the runtime did not start gets its object when it first asks.
 * M2  A record, and its id, last until the thread has ended and its object has been finalized.
 * M3  The first thread to attach is the main thread: id 1, foreground. The finalizer's id is 2. Other threads that the
 *     runtime did not start are background.
 * Unless noted, the caller is attached and running. */
#pragma once

#include "gc/handle.h"

typedef struct ManagedThread ManagedThread;

enum { MAIN_THREAD_ID = 1, FINALIZER_THREAD_ID = 2 };

/* Starts the finalizer thread, which calls `body` attached and running. It waits for nothing, so any thread may call
 * it, even with the world stopped. */
void managed_thread_start_finalizer(void (*body)(void));

/* For the main thread, once Main has returned: waits until no other foreground thread runs. Collects. */
void managed_threads_wait_for_foreground(void);

/* For vm/thread.c. */
void managed_thread_attach(void);
void managed_thread_detach(void); /* Collects. */

Object *managed_thread_current_object(Error *error); /* Collects. */

/* Gives a new Thread object an unstarted record, and takes it back when the object is finalized. */
bool managed_thread_bind(Object *object, Error *error);
void managed_thread_unbind(Object *object);
ManagedThread *managed_thread_of(const Object *object);

/* `stack_size` is 0 for the default. */
bool managed_thread_start(ManagedThread *thread, size_t stack_size, Error *error);

/* The bits of System.Threading.ThreadState. */
enum { STATE_BACKGROUND = 4, STATE_UNSTARTED = 8, STATE_STOPPED = 16, STATE_WAITING = 32 };

uint32_t managed_thread_state(const ManagedThread *thread);
void managed_thread_set_background(ManagedThread *thread, bool is_background);
void managed_thread_set_waiting(ManagedThread *thread, bool is_waiting);
void managed_thread_set_name(ManagedThread *thread, const char *name); /* The one that ps and gdb show. */
