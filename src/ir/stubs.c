#include "ir/stubs.h"

#include "base/table.h"
#include "types/async.h"
#include "types/core.h"

#include <pthread.h>

/* Taken before the loader's. */
static pthread_mutex_t stubs_lock = PTHREAD_MUTEX_INITIALIZER;
static Table stubs;

static const char *const stub_names[] = {
    [STUB_INVOKE] = "<invoke>",
    [STUB_OPEN_DELEGATE] = "<open delegate>",
    [STUB_MULTICAST] = "<multicast>",
    [STUB_NEW_ARRAY] = "<new array>",
    [STUB_TAIL_CALL] = "<tail call>",
    [STUB_NATIVE_DELEGATE] = "<native delegate>",
    [STUB_CALLBACK] = "<callback>",
    [STUB_NATIVE_CALL] = "<native call>",
    [STUB_TO_NATIVE] = "<to native>",
    [STUB_TO_MANAGED] = "<to managed>",
    [STUB_RELEASE_NATIVE] = "<release native>",
    [STUB_ASYNC_VARIANT] = NULL, /* This and a resumer take their target's. */
    [STUB_ASYNC_ADAPTER] = "<await>",
    [STUB_ASYNC_OVERRIDE] = "<await override>",
    [STUB_RESUMER] = NULL,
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

static Signature signature_of_action(Type *const *parameters, uint32_t count)
{
    size_t size = count * sizeof(Type *);
    return (Signature){.result = core.void_type, .parameters = {memcpy(near_allocate(size), parameters, size), count}};
}

static Signature signature_of_stub(StubKind kind, const Method *target)
{
    if (kind == STUB_CALLBACK)
        return (Signature){.result = core.void_type};
    if (kind == STUB_INVOKE)
        return signature_of_action((Type *[]){core.native_int, core.native_int}, 2);
    if (!target) { /* One that marshals a structure. */
        Type *bytes = type_byref_to(core.uint8);
        return signature_of_action((Type *[]){bytes, core.native_int, bytes}, 3);
    }
    Signature signature = *target->signature;
    if (kind == STUB_NEW_ARRAY) {
        signature.has_this = false;
        signature.result = target->owner;
    } else if (kind == STUB_OPEN_DELEGATE) {
        signature.parameters = signature.has_this ? parameters_with_this(target) : signature.parameters;
        signature.has_this = true;
    } else if (kind >= STUB_ASYNC_VARIANT && !method_is_async_helper(target)) {
        signature.result = type_task_result(signature.result);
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

/* The hashes of one type's variants stay consecutive, and apart from those of its methods, for the dispatch cache. */
static void imitate_target(Stub *stub)
{
    enum {
        HASH_STEP = 0x1E3779B0,
        OF_DISPATCH = METHOD_ATTRIBUTE_VIRTUAL | METHOD_ATTRIBUTE_FINAL | METHOD_ATTRIBUTE_ABSTRACT
    };
    Method *method = &stub->method;
    const Method *target = stub->target;
    method->stable_hash = target->stable_hash + HASH_STEP * (uint32_t)(2 * (stub->kind - STUB_ASYNC_VARIANT) + 1);
    if (stub->kind != STUB_ASYNC_OVERRIDE)
        method->attributes |= target->attributes & (OF_DISPATCH | METHOD_ATTRIBUTE_NEEDS_CALLER);
    if (stub->kind == STUB_ASYNC_VARIANT || stub->kind == STUB_RESUMER) {
        method->name = target->name;
        method->token = target->token;
        method->rva = target->rva;
        method->arguments = target->arguments;
        method->implementation = target->implementation & ~METHOD_IMPLEMENTATION_SYNCHRONIZED;
    }
}

static bool stub_matches(const void *item, const void *key)
{
    const Stub *stub = item, *wanted = key;
    return stub->kind == wanted->kind && stub->target == wanted->target && stub->method.owner == wanted->method.owner;
}

/* Gives the stub that is known for the key, after storing `made` if there is none. */
static Stub *remember(const Stub *key, Stub *made_or_null)
{
    uint32_t hash = hash_mix(key->kind, key->target ? (uintptr_t)key->target : (uintptr_t)key->method.owner);
    pthread_mutex_lock(&stubs_lock);
    Stub *known = table_find(&stubs, hash, stub_matches, key);
    if (!known && made_or_null)
        table_insert(&stubs, hash, made_or_null);
    pthread_mutex_unlock(&stubs_lock);
    return known ? known : made_or_null;
}

static Method *find_or_make(StubKind kind, Type *owner, Method *target)
{
    Stub *stub = remember(&(Stub){.method.owner = owner, .kind = kind, .target = target}, NULL);
    if (stub)
        return &stub->method;
    stub = make_stub(kind, owner, signature_of_stub(kind, target));
    stub->target = target;
    stub->method.stable_hash = hash_mix(target ? target->stable_hash : owner->stable_hash, kind);
    if (target && kind >= STUB_ASYNC_VARIANT)
        imitate_target(stub);
    return &remember(stub, stub)->method;
}

Method *stub_for(StubKind kind, Method *target)
{
    return find_or_make(kind, kind == STUB_OPEN_DELEGATE ? core.object : target->owner, target);
}

Method *stub_for_structure(StubKind kind, Type *type)
{
    return find_or_make(kind, type, NULL);
}

Method *stub_for_native_call(Type *caller, const Signature *called)
{
    uint32_t count = called->parameters.count;
    Type **parameters = near_allocate((count + 1) * sizeof(Type *));
    for (uint32_t index = 0; index <= count; index++)
        parameters[index] = index < count ? called->parameters.items[index] : core.native_int;
    Stub *stub = make_stub(STUB_NATIVE_CALL, caller,
                           (Signature){.result = called->result, .parameters = {parameters, count + 1}});
    stub->called = (Signature){.result = called->result, .parameters = {parameters, count}};
    return &stub->method;
}

Method *stub_for_tail_call(Signature called)
{
    Stub *stub = make_stub(STUB_TAIL_CALL, core.object, (Signature){.result = called.result});
    stub->called = called;
    stub->method.implementation = METHOD_IMPLEMENTATION_NO_OPTIMIZATION; /* It takes its frame's address. */
    return &stub->method;
}
