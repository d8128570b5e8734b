#include "ir/stubs.h"

#include "base/table.h"
#include "types/core.h"

#include <pthread.h>

/* Taken before the loader's. */
static pthread_mutex_t stubs_lock = PTHREAD_MUTEX_INITIALIZER;
static Table stubs;

static const char *const stub_names[] = {
    [STUB_INVOKE] = "<invoke>",       [STUB_OPEN_DELEGATE] = "<open delegate>", [STUB_MULTICAST] = "<multicast>",
    [STUB_NEW_ARRAY] = "<new array>", [STUB_TAIL_CALL] = "<tail call>",
};

static TypeList parameters_with_this(const Method *method)
{
    TypeList parameters = method->signature->parameters;
    Type **types = (Type **)near_allocate((parameters.count + 1) * sizeof(Type *));
    types[0] = method->owner->is_value_type ? type_byref_to(method->owner) : method->owner;
    for (uint32_t index = 0; index < parameters.count; index++)
        types[index + 1] = parameters.items[index];
    return (TypeList){types, parameters.count + 1};
}

static Signature signature_of_stub(StubKind kind, const Method *target)
{
    static Type *two_pointers[2];
    Signature signature = *target->signature;
    if (kind == STUB_INVOKE) {
        two_pointers[0] = two_pointers[1] = core.native_int;
        signature = (Signature){.result = core.void_type, .parameters = {two_pointers, 2}};
    } else if (kind == STUB_NEW_ARRAY) {
        signature.has_this = false;
        signature.result = target->owner;
    } else if (kind == STUB_OPEN_DELEGATE) {
        signature.parameters = signature.has_this ? parameters_with_this(target) : signature.parameters;
        signature.has_this = true;
    }
    return signature;
}

static Stub *make_stub(StubKind kind, Type *owner, Signature signature)
{
    Stub *stub = near_allocate(sizeof(Stub));
    stub->kind = kind;
    stub->signature = signature;
    Method *method = &stub->method;
    method->kind = METHOD_STUB;
    method->owner = owner;
    method->name = stub_names[kind];
    method->attributes = stub->signature.has_this ? 0 : METHOD_ATTRIBUTE_STATIC;
    method->definition = method;
    method->signature = &stub->signature;
    return stub;
}

static bool stub_matches(const void *item, const void *key)
{
    const Stub *stub = item, *wanted = key;
    return stub->kind == wanted->kind && stub->target == wanted->target;
}

Method *stub_for(StubKind kind, Method *target)
{
    uint32_t hash = hash_mix(kind, (uintptr_t)target);
    pthread_mutex_lock(&stubs_lock);
    Stub *stub = table_find(&stubs, hash, stub_matches, &(Stub){.kind = kind, .target = target});
    if (!stub) {
        stub =
            make_stub(kind, kind == STUB_OPEN_DELEGATE ? core.object : target->owner, signature_of_stub(kind, target));
        stub->target = target;
        stub->method.stable_hash = hash_mix(target->stable_hash, kind);
        table_insert(&stubs, hash, stub);
    }
    pthread_mutex_unlock(&stubs_lock);
    return &stub->method;
}

Method *stub_for_tail_call(Signature called)
{
    Stub *stub = make_stub(STUB_TAIL_CALL, core.object, (Signature){.result = called.result});
    stub->called = called;
    stub->method.implementation = METHOD_IMPLEMENTATION_NO_OPTIMIZATION; /* It takes its frame's address. */
    return &stub->method;
}
