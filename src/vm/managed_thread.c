#include "vm/managed_thread.h"

#include "base/check.h"
#include "base/reserve.h"
#include "base/vector.h"
#include "gc/gc_handle.h"
#include "gc/statics.h"
#include "types/core.h"
#include "vm/invoke.h"
#include "vm/thread.h"

#include <pthread.h>
#include <stdio.h>

#define THREAD_CLASS "System.Threading.Thread"
#define THREAD_FIELD(T, object, name) (*CORE_FIELD(T, object, THREAD_CLASS, name))

enum { PRIORITY_NORMAL = 2, PRIORITY_HIGHEST = 4, SYSTEM_NAME_SIZE = 16 };

/* Added to the stack that a program asks for: the compiler runs on it too, and baseline frames are large. */
enum { STACK_RESERVE = 256 << 10 };

struct ManagedThread {
    uint32_t id;
    _Atomic uint32_t references; /* One for the object, and one while the thread runs. */
    GcHandle *object;            /* Weak until the thread starts, and NULL once it has ended. */
    atomic_bool is_waiting;
    void (*body)(void);

    /* Changed under the lock. */
    _Atomic uint32_t state;
    pthread_t system_thread; /* Zero unless it is attached. */
    char name[SYSTEM_NAME_SIZE];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static VECTOR(uint32_t) free_ids;
static uint32_t last_id;
static uint32_t foreground_count;
static pthread_cond_t foreground_ended = PTHREAD_COND_INITIALIZER;

/* Records */

/* The last id to be freed is the first to be reused. Gives 0 if none is left. */
static uint32_t take_id(void)
{
    pthread_mutex_lock(&lock);
    uint32_t id = 0;
    if (free_ids.count)
        id = free_ids.items[--free_ids.count];
    else if (last_id < INT32_MAX)
        id = last_id += last_id + 1 == FINALIZER_THREAD_ID ? 2 : 1;
    pthread_mutex_unlock(&lock);
    return id;
}

static ManagedThread *record_new(uint32_t id)
{
    ManagedThread *thread = memory_allocate(sizeof *thread);
    *thread = (ManagedThread){.id = id, .references = 1, .state = STATE_UNSTARTED};
    return thread;
}

static void record_release(ManagedThread *thread)
{
    if (--thread->references)
        return;
    pthread_mutex_lock(&lock);
    VECTOR_PUSH(&free_ids, thread->id);
    pthread_mutex_unlock(&lock);
    if (thread->object)
        gc_handle_free(thread->object);
    free(thread);
}

/* Returns the state that it had. */
static uint32_t change_state(ManagedThread *thread, uint32_t added, uint32_t removed)
{
    pthread_mutex_lock(&lock);
    uint32_t before = thread->state, after = (before | added) & ~removed;
    thread->state = after;
    /* A thread keeps the process alive exactly when its state has no bits. */
    if (before && !after)
        foreground_count++;
    if (!before && after && --foreground_count == 0)
        pthread_cond_signal(&foreground_ended);
    pthread_mutex_unlock(&lock);
    return before;
}

uint32_t managed_thread_state(const ManagedThread *thread)
{
    return thread->state | (thread->is_waiting ? STATE_WAITING : 0);
}

void managed_thread_set_background(ManagedThread *thread, bool is_background)
{
    change_state(thread, is_background ? STATE_BACKGROUND : 0, is_background ? 0 : STATE_BACKGROUND);
}

void managed_thread_set_waiting(ManagedThread *thread, bool is_waiting)
{
    thread->is_waiting = is_waiting;
}

/* The main thread's name is the process's, which scripts look for. */
static void show_name(const ManagedThread *thread)
{
    if (thread->system_thread && thread->name[0] && thread->id != MAIN_THREAD_ID)
        pthread_setname_np(thread->system_thread, thread->name);
}

void managed_thread_set_name(ManagedThread *thread, const char *name)
{
    pthread_mutex_lock(&lock);
    snprintf(thread->name, sizeof thread->name, "%.*s", SYSTEM_NAME_SIZE - 1, name);
    show_name(thread);
    pthread_mutex_unlock(&lock);
}

static void set_system_thread(ManagedThread *thread, pthread_t system_thread)
{
    pthread_mutex_lock(&lock);
    thread->system_thread = system_thread;
    show_name(thread);
    pthread_mutex_unlock(&lock);
}

/* Objects */

static ManagedThread **record_field(const Object *object)
{
    return &THREAD_FIELD(ManagedThread *, object, "_DONT_USE_InternalThread");
}

static void link_object(ManagedThread *thread, Object *object, GcHandleKind kind)
{
    thread->object = gc_handle_new(kind, object);
    *record_field(object) = thread;
    THREAD_FIELD(int32_t, object, "_managedThreadId") = (int32_t)thread->id;
    THREAD_FIELD(int32_t, object, "_priority") = thread->id == FINALIZER_THREAD_ID ? PRIORITY_HIGHEST : PRIORITY_NORMAL;
}

/* Whoever changes the kind holds the object too. */
static void hold_object(ManagedThread *thread, GcHandleKind kind)
{
    GcHandle *old = thread->object;
    thread->object = gc_handle_new(kind, old->target);
    gc_handle_free(old);
}

bool managed_thread_bind(Object *object, Error *error)
{
    uint32_t id = take_id();
    if (!id)
        return error_set_default(error, ERROR_OUT_OF_MEMORY);
    link_object(record_new(id), object, GC_HANDLE_WEAK_LONG);
    return true;
}

void managed_thread_unbind(Object *object)
{
    ManagedThread *thread = *record_field(object);
    *record_field(object) = NULL;
    if (thread)
        record_release(thread);
}

ManagedThread *managed_thread_of(const Object *object)
{
    return *record_field(object);
}

Object *managed_thread_current_object(Error *error)
{
    ManagedThread *thread = current_thread.managed;
    if (!thread->object) {
        Object *object = gc_new_object(CORE_CACHED(core_type(THREAD_CLASS)), error);
        if (!object)
            return NULL;
        thread->references++;
        link_object(thread, object, GC_HANDLE_STRONG);
    }
    return thread->object->target;
}

/* Starting and ending */

static ManagedThread *adopt_current_thread(void)
{
    uint32_t id = take_id();
    CHECK(id, "no thread id is left");
    ManagedThread *thread = record_new(id);
    change_state(thread, id == MAIN_THREAD_ID ? 0 : STATE_BACKGROUND, STATE_UNSTARTED);
    return thread;
}

/* CoreLib reads the id from a thread static that it never assigns. */
static void publish_id(void)
{
    const Field *field = CORE_CACHED(core_field("System.Threading.ManagedThreadId", "t_currentManagedThreadId"));
    Error error = {0};
    CHECK(type_statics_layout(field->owner, FIELD_THREAD_STATIC, &error), "the thread's id has no place");
    *(uint32_t *)(thread_statics_of(field->owner) + field->offset) = current_thread.id;
}

void managed_thread_attach(void)
{
    if (!current_thread.managed)
        current_thread.managed = adopt_current_thread();
    current_thread.id = current_thread.managed->id;
    publish_id();
    set_system_thread(current_thread.managed, pthread_self());
}

/* Abandons its mutexes and wakes those who join it. A thread that CoreLib started has seen to that itself. */
static void announce_end(GcHandle *object)
{
    if (THREAD_FIELD(bool, object->target, "_isDead"))
        return;
    Error ignored = {0};
    invoke(core_method(THREAD_CLASS, "OnThreadExited", 0), (void *[]){&object->target}, NULL, &ignored);
    error_clear(&ignored);
}

void managed_thread_detach(void)
{
    ManagedThread *thread = current_thread.managed;
    set_system_thread(thread, 0);
    if (thread->object) {
        announce_end(thread->object);
        gc_handle_free(thread->object);
        thread->object = NULL;
    }
    change_state(thread, STATE_STOPPED, STATE_BACKGROUND);
    current_thread.managed = NULL;
    record_release(thread);
}

static _Atomic size_t unattached_count; /* Threads that have been launched, and have yet to map their memory. */

static void *run_thread(void *record)
{
    current_thread.managed = record;
    thread_attach();
    unattached_count--;
    current_thread.managed->body();
    thread_detach();
    return NULL;
}

static bool launch(ManagedThread *thread, size_t stack_size, void (*body)(void))
{
    thread->body = body;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, stack_size ? stack_size + STACK_RESERVE : thread_default_stack_size());
    pthread_t system_thread;
    unattached_count++;
    int failure = pthread_create(&system_thread, &attributes, run_thread, thread);
    unattached_count -= failure != 0;
    pthread_attr_destroy(&attributes);
    return !failure;
}

static void call_start_callback(void)
{
    Object **object = &current_thread.managed->object->target;
    invoke_outermost(CORE_CACHED(core_method(THREAD_CLASS, "StartCallback", 1)), (void *[]){&object}, NULL);
}

/* A thread that has started cannot fail to attach, so it is refused while there is room to spare. */
static bool has_room_for_thread(void)
{
    enum { SPARE_BYTES = 64 << 20, ATTACHING_BYTES = 3 << 20 };
    return reserve_can_spare(SPARE_BYTES + unattached_count * ATTACHING_BYTES);
}

bool managed_thread_start(ManagedThread *thread, size_t stack_size, Error *error)
{
    if (!(change_state(thread, 0, STATE_UNSTARTED) & STATE_UNSTARTED))
        return error_set(error, ERROR_THREAD_STATE, "Thread is running or terminated; it cannot restart.");
    hold_object(thread, GC_HANDLE_STRONG);
    thread->references++;
    if (has_room_for_thread() && launch(thread, stack_size, call_start_callback))
        return true;
    thread->references--;
    hold_object(thread, GC_HANDLE_WEAK_LONG);
    change_state(thread, STATE_UNSTARTED, 0);
    return error_set_default(error, ERROR_OUT_OF_MEMORY);
}

void managed_thread_start_finalizer(void (*body)(void))
{
    enum { SMALL_STACK_SIZE = 512 << 10 };
    ManagedThread *thread = record_new(FINALIZER_THREAD_ID);
    thread->state = STATE_BACKGROUND;
    managed_thread_set_name(thread, ".NET Finalizer");
    for (size_t stack_size = 0; !launch(thread, stack_size, body); stack_size = SMALL_STACK_SIZE)
        reserve_draw("the finalizer thread, or out of threads");
}

/* As on CoreCLR, other threads then see the main thread as stopped, but cannot join it. */
void managed_threads_wait_for_foreground(void)
{
    change_state(current_thread.managed, STATE_BACKGROUND | STATE_STOPPED, 0);
    thread_turn_native();
    pthread_mutex_lock(&lock);
    while (foreground_count)
        pthread_cond_wait(&foreground_ended, &lock);
    pthread_mutex_unlock(&lock);
    thread_turn_running();
}
