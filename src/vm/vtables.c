#include "vm/vtables.h"

#include "ir/async.h"
#include "ir/host.h"
#include "types/dispatch.h"
#include "vm/cache_choice.h"
#include "vm/entry_points.h"
#include "vm/machine.h"

#include <pthread.h>
#include <string.h>

enum { KNOWN_LISTS = 8 };

/* Type.vtable points at `slots`. */
typedef struct {
    Binding *_Atomic known[KNOWN_LISTS]; /* Every lookup made so far, of which the cache holds the latest. */
    _Atomic uint64_t cache[DISPATCH_CACHE_SIZE];
    _Atomic uint64_t slots[];
} Vtable;

/* Guards `slot_stubs` and the making of tables. A leaf lock. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static VECTOR(Code) slot_stubs; /* What each slot holds until its first use. */
static Code slot_resolver;

static Vtable *vtable_of(const Type *type)
{
    return (Vtable *)((uint8_t *)type->vtable - offsetof(Vtable, slots));
}

static Binding *bind(Type *type, Method *declared, _Atomic uint64_t *word, uint32_t key, Error *error)
{
    Method *method = async_dispatch(type, declared, error);
    if (!method)
        return NULL;
    Binding *binding = near_allocate(sizeof(Binding));
    *binding = (Binding){.word = word, .key = key, .method = method};
    binding_register(binding);
    return binding;
}

static Code resolve_slot(uint32_t slot, const Object *receiver)
{
    Type *type = receiver->type;
    const Binding *binding =
        bind(type, dispatch_slot_declaration(type, slot), &vtable_of(type)->slots[slot], 0, thread_error());
    return binding ? binding_write(binding) : NULL;
}

void vtables_start(void)
{
    slot_resolver = machine_resolver_stub(resolve_slot);
}

/* A cast is a leaf call, in which the program cannot be asked for an interface's assembly. */
static void load_interfaces(Type *type)
{
    Error ignored = {0};
    TypeList interfaces;
    type_interfaces(type, &interfaces, &ignored);
    error_clear(&ignored);
}

void vtable_prepare(Type *type)
{
    if (type->vtable)
        return;
    if (!type->assembly->is_framework)
        load_interfaces(type);
    uint32_t count = type_slot_count(type);
    pthread_mutex_lock(&lock);
    while (slot_stubs.count < count)
        VECTOR_PUSH(&slot_stubs, machine_keyed_stub((uint32_t)slot_stubs.count, slot_resolver));
    if (!type->vtable) {
        Vtable *vtable = near_allocate(sizeof(Vtable) + count * sizeof(Code));
        memcpy((void *)vtable->slots, (const void *)slot_stubs.items, count * sizeof(Code));
        type->vtable = (Code *)vtable->slots;
    }
    pthread_mutex_unlock(&lock);
}

static _Atomic uint64_t *cache_word(const Type *type, const Method *declared, uint32_t tag, uint32_t choice)
{
    return &vtable_of(type)->cache[DISPATCH_CACHE_SIZE - 1 - dispatch_cache_index(declared, tag, choice)];
}

static const Binding *look_up(Type *type, Method *declared, uint32_t choice, Error *error)
{
    Binding *_Atomic *known = &vtable_of(type)->known[dispatch_cache_index(declared, 0, choice) % KNOWN_LISTS];
    _Atomic uint64_t *word = cache_word(type, declared, 0, choice);
    for (const Binding *binding = *known; binding; binding = binding->next_of_type)
        if (binding->word == word && binding->key == near_address(declared))
            return binding;
    Binding *binding = bind(type, declared, word, near_address(declared), error);
    while (binding && !atomic_compare_exchange_weak(known, &binding->next_of_type, binding))
        continue;
    return binding;
}

static uint32_t choose_words(const Type *type, const Method *declared, uint32_t tag)
{
    return cache_choose(*cache_word(type, declared, tag, 0), *cache_word(type, declared, tag, 1));
}

Code vtable_resolve(Type *type, Method *declared, Error *error)
{
    for (uint32_t choice = 0; choice < CACHE_CHOICES; choice++) {
        uint64_t word = *cache_word(type, declared, 0, choice);
        if (word >> 32 == near_address(declared))
            return (Code)(uintptr_t)(uint32_t)word;
    }
    Code code = NULL;
    CACHE_EACH_CHOSEN (choice, choose_words(type, declared, 0)) {
        const Binding *binding = look_up(type, declared, choice, error);
        if (!binding)
            return NULL;
        code = binding_write(binding);
    }
    return code;
}

void vtable_remember_address(const Type *type, const Method *declared, Code address)
{
    uint64_t word = (uint64_t)(near_address(declared) + DISPATCH_ADDRESS) << 32 | near_address(address);
    if (*cache_word(type, declared, DISPATCH_ADDRESS, 1) == word)
        return;
    CACHE_EACH_CHOSEN (choice, choose_words(type, declared, DISPATCH_ADDRESS))
        *cache_word(type, declared, DISPATCH_ADDRESS, choice) = word;
}

Method *vtable_implementation(Type *type, Method *declared, Error *error)
{
    const Binding *binding = look_up(type, declared, 0, error);
    return binding ? binding->method : NULL;
}
