/* ir/stubs.h: methods that the runtime writes. Each is made once, and compiled like any other. Thread-safe. */
#pragma once

#include "types/method.h"

typedef enum {
    STUB_INVOKE,          /* static void (void **arguments, void *result): calls the target as vm/invoke.h says. */
    STUB_OPEN_DELEGATE,   /* Takes a `this` that it drops, then the target's arguments. May call virtually. */
    STUB_MULTICAST,       /* The target is a delegate's Invoke: calls each entry of the list. */
    STUB_NEW_ARRAY,       /* The target is an array's constructor: static, and returns the array. */
    STUB_NATIVE_DELEGATE, /* The target is a delegate's Invoke: calls the C function in _methodPtrAux. */
    STUB_CALLBACK,        /* C calls it, and it calls the target. See ir/import/marshal/callbacks.c. */
    STUB_NATIVE_CALL,     /* No target. Static: calls the C function that is its last argument. */
    STUB_TAIL_CALL,       /* No target. Static, without parameters: see ir/import/tail_calls.c. */

    /* No target. static void (ref byte managed, byte *native, ref CleanupWorkListElement list): these marshal the
     * fields of their owner, for Marshal.StructureToPtr and its kin. */
    STUB_TO_NATIVE,
    STUB_TO_MANAGED,
    STUB_RELEASE_NATIVE,

    /* These are like their target, but give the result of the task that it returns. See ir/async.h. */
    STUB_ASYNC_VARIANT,  /* Has the target's CIL. */
    STUB_ASYNC_ADAPTER,  /* Calls the target, and awaits the task. */
    STUB_ASYNC_OVERRIDE, /* The same, virtually, where an override returns another type. */
    STUB_RESUMER,        /* Has the target's CIL, but is called as ResumeInfo.Resume is, and starts after an await. */
} StubKind;

typedef struct {
    Method method; /* Of kind METHOD_STUB. */
    StubKind kind;
    Method *target;
    Signature signature;
    Signature called; /* STUB_TAIL_CALL and STUB_NATIVE_CALL. */
} Stub;

/* The target's signature has been read. */
Method *stub_for(StubKind kind, Method *target);

/* A new one each time. The parameters are permanent, and include `this`. */
Method *stub_for_tail_call(Signature called);

/* A new one each time, for a calli in a method of `caller`. Copies the signature. */
Method *stub_for_native_call(Type *caller, const Signature *called);

Method *stub_for_structure(StubKind kind, Type *type);

static inline const Stub *stub_of(const Method *method)
{
    return method->kind == METHOD_STUB ? (const Stub *)method : NULL;
}

static inline bool stub_borrows_cil(const Method *method)
{
    return method->kind == METHOD_STUB && method->rva;
}
