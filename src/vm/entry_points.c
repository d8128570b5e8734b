#include "vm/entry_points.h"

#include "ir/host.h"
#include "types/native_signature.h"
#include "vm/callbacks.h"
#include "vm/compile.h"
#include "vm/machine.h"
#include "vm/method_state.h"
#include "vm/tiering.h"

#include <pthread.h>

_Static_assert(offsetof(Method, entry) == 0, "a method is found from its entry cell");

/* Guards installing, and each method's list of bindings. A leaf lock. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Code first_call_stub, hot_call_stub, baseline_call_stub;

static Code resolve_first_call(uint32_t method, const Object *first_argument)
{
    (void)first_argument;
    return compile_for_call((Method *)(uintptr_t)method, thread_error());
}

static Code resolve_hot_call(uint32_t key, const Object *first_argument)
{
    (void)first_argument;
    Method *method = (Method *)(uintptr_t)key;
    tiering_method_is_hot(method);
    return method->entry;
}

static Code resolve_baseline_call(uint32_t key, const Object *first_argument)
{
    (void)first_argument;
    Method *method = (Method *)(uintptr_t)key;
    Code code = compile_spare_baseline(method, thread_error());
    return code ? (state_of(method)->baseline_cell = code) : NULL;
}

void entry_points_start(void)
{
    baseline_call_stub = machine_resolver_stub(resolve_baseline_call);
    first_call_stub = machine_resolver_stub(resolve_first_call);
    hot_call_stub = machine_resolver_stub(resolve_hot_call);
}

Code hot_method_stub(Method *method)
{
    return machine_keyed_stub(near_address(method), hot_call_stub);
}

/* Sets a cell that is NULL. A stub that loses the race is wasted. */
static Code publish(_Atomic Code *cell, Code stub)
{
    Code existing = NULL;
    return atomic_compare_exchange_strong(cell, &existing, stub) ? stub : existing;
}

void method_prepare_entry(Method *method)
{
    if (!method->entry)
        publish(&method->entry, machine_keyed_stub(near_address(method), first_call_stub));
}

const void *method_baseline_cell(Method *method)
{
    MethodState *state = state_of(method);
    if (!state->baseline_cell)
        publish(&state->baseline_cell, machine_keyed_stub(near_address(method), baseline_call_stub));
    return (const void *)&state->baseline_cell;
}

static Code make_cell_stub(Method *method, bool unboxes)
{
    method_prepare_entry(method);
    return machine_cell_stub((const void *)&method->entry, unboxes);
}

Code method_address(Method *method)
{
    MethodState *state = state_of(method);
    if (state->address)
        return state->address;
    Error ignored = {0};
    Code stub =
        method_is_unmanaged_callers_only(method) ? callback_entrance(method, &ignored) : make_cell_stub(method, false);
    error_clear(&ignored);
    return publish(&state->address, stub);
}

static bool needs_unboxing(const Method *method)
{
    return method->owner->is_value_type && !method_is_static(method);
}

Code method_boxed_address(Method *method)
{
    if (!needs_unboxing(method))
        return method_address(method);
    MethodState *state = state_of(method);
    return state->boxed_address ? state->boxed_address : publish(&state->boxed_address, make_cell_stub(method, true));
}

Method *method_at_address(Code address)
{
    return machine_cell_of_stub(address);
}

Code allocator_address(void)
{
    return ir_host.helpers[HELPER_NEW_INSTANCE];
}

static Code code_of(const Binding *binding)
{
    return needs_unboxing(binding->method) ? method_boxed_address(binding->method) : binding->method->entry;
}

static uint64_t word_of(const Binding *binding, Code code)
{
    return (uint64_t)binding->key << 32 | near_address(code);
}

void binding_register(Binding *binding)
{
    method_prepare_entry(binding->method);
    MethodState *state = state_of(binding->method);
    pthread_mutex_lock(&lock);
    binding->next_of_method = state->bindings;
    state->bindings = binding;
    pthread_mutex_unlock(&lock);
}

/* Either an install finds the key in the word, or this finds the install's code. */
Code binding_write(const Binding *binding)
{
    const CompiledCode *installed = state_of(binding->method)->code;
    Code code = code_of(binding);
    /* Two methods may take a word from each other at every call, and no install follows an optimised one. */
    if (installed && installed->tier == TIER_OPTIMIZED) {
        atomic_store_explicit(binding->word, word_of(binding, code), memory_order_release);
        return code;
    }
    do {
        code = code_of(binding);
        *binding->word = word_of(binding, code);
    } while (code != code_of(binding));
    return code;
}

static void refresh(const Binding *binding)
{
    uint64_t word = *binding->word;
    if (word >> 32 == binding->key)
        atomic_compare_exchange_strong(binding->word, &word, word_of(binding, code_of(binding)));
}

void method_install(const CompiledCode *code)
{
    MethodState *state = state_of(code->method);
    pthread_mutex_lock(&lock);
    if (!state->code || state->code->tier < code->tier || (state->code->is_counting && !code->is_counting)) {
        code->method->entry = code->start;
        state->code = code;
        for (const Binding *binding = state->bindings; binding; binding = binding->next_of_method)
            refresh(binding);
    }
    pthread_mutex_unlock(&lock);
}
