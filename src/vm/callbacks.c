#include "vm/callbacks.h"

#include "base/table.h"
#include "codegen/backend.h"
#include "gc/gc_handle.h"
#include "ir/stubs.h"
#include "vm/delegate.h"
#include "vm/entry_points.h"
#include "vm/machine.h"
#include "vm/method_state.h"
#include "vm/object_header.h"

#include <pthread.h>

void callback_abandon(void)
{
    current_thread.exception = NULL;
    machine_leave_callback(current_thread.entry);
}

Code callback_entrance(Method *target, Error *error)
{
    Arena arena = {0};
    NativeSignature native;
    bool is_valid = native_signature_of_method(target, &arena, &native, error);
    uint32_t stack_words = is_valid ? c_call_plan(&arena, &native, false).stack_words : 0;
    arena_free(&arena);
    bool is_direct = is_valid && method_is_static(target) && signature_is_plain(target->signature);
    Method *called = is_direct ? target : stub_for(STUB_CALLBACK, target);
    method_prepare_entry(called);
    return machine_callback_stub((const void *)&called->entry, stack_words);
}

/* Delegates. Code is never freed, so the thunk of one that has died serves another of its type. */

typedef struct Thunk {
    GcHandle *delegate; /* Weak. The stub finds it here (ir/import/marshal/callbacks.c). */
    Code code;
    struct ThunkPool *pool;
    struct Thunk *next_free;
} Thunk;

typedef struct ThunkPool {
    Code entrance;
    Thunk *first_free;
} ThunkPool;

enum { LEAST_SWEPT = 256 };

/* Its holders are running, and reach no safepoint. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Table by_delegate, by_code;
static size_t count_at_next_sweep = LEAST_SWEPT;

static bool is_for_delegate(const void *thunk, const void *delegate)
{
    return ((const Thunk *)thunk)->delegate->target == delegate;
}

static bool has_code(const void *thunk, const void *code)
{
    return ((const Thunk *)thunk)->code == code;
}

static void sweep(void)
{
    Table live = {0};
    for (const TableSlot *slot = by_delegate.slots; slot < by_delegate.slots + by_delegate.capacity; slot++) {
        Thunk *thunk = slot->item;
        if (thunk && thunk->delegate->target) {
            table_insert(&live, slot->hash, thunk);
        } else if (thunk) {
            thunk->next_free = thunk->pool->first_free;
            thunk->pool->first_free = thunk;
        }
    }
    table_free(&by_delegate);
    by_delegate = live;
    count_at_next_sweep = 2 * live.count + LEAST_SWEPT;
}

static ThunkPool *pool_of(Type *type, Error *error)
{
    Method *invoke = delegate_invoke_method(type);
    MethodState *state = state_of(invoke);
    if (state->thunks)
        return state->thunks;
    Code entrance = callback_entrance(invoke, error);
    if (error_is_set(error))
        return NULL;
    ThunkPool *pool = near_allocate(sizeof(ThunkPool));
    pool->entrance = entrance;
    atomic_compare_exchange_strong(&state->thunks, &(ThunkPool *){NULL}, pool);
    return state->thunks;
}

static Thunk *take_thunk(ThunkPool *pool)
{
    if (by_delegate.count >= count_at_next_sweep)
        sweep();
    Thunk *thunk = pool->first_free;
    if (thunk) {
        pool->first_free = thunk->next_free;
        return thunk;
    }
    thunk = near_allocate(sizeof(Thunk));
    *thunk = (Thunk){gc_handle_new(GC_HANDLE_WEAK_LONG, NULL), machine_keyed_stub(near_address(thunk), pool->entrance),
                     pool, NULL};
    table_insert(&by_code, hash_mix(0, (uintptr_t)thunk->code), thunk);
    return thunk;
}

const void *callback_for_delegate(Object *delegate, Error *error)
{
    if (delegate_native_function(delegate))
        return delegate_native_function(delegate);
    if (delegate->type->arguments.count) {
        error_set(error, ERROR_ARGUMENT, "The specified Type must not be a generic type. (Parameter 'delegate')");
        return NULL;
    }
    ThunkPool *pool = pool_of(delegate->type, error);
    if (!pool)
        return NULL;
    uint32_t hash = hash_mix(0, (uint64_t)identity_hash(delegate));
    pthread_mutex_lock(&lock);
    Thunk *thunk = table_find(&by_delegate, hash, is_for_delegate, delegate);
    if (!thunk) {
        thunk = take_thunk(pool);
        gc_handle_set(thunk->delegate, delegate);
        table_insert(&by_delegate, hash, thunk);
    }
    pthread_mutex_unlock(&lock);
    return thunk->code;
}

Object *callback_delegate(const void *function)
{
    pthread_mutex_lock(&lock);
    const Thunk *thunk = table_find(&by_code, hash_mix(0, (uintptr_t)function), has_code, function);
    pthread_mutex_unlock(&lock);
    return thunk ? thunk->delegate->target : NULL;
}
