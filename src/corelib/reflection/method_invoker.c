/* corelib/reflection/method_invoker.c: RuntimeMethodHandle.InvokeMethod, which MethodBase.Invoke ends in.
 *
 * CoreLib has checked and converted the arguments. It passes a byref to each, in variables that a collection updates,
 * so they are copied only when nothing more will be allocated. */
#include "corelib/internal_calls.h"
#include "corelib/reflection/rules.h"
#include "types/core.h"
#include "vm/dynamic_interfaces.h"
#include "vm/invoke.h"
#include "vm/thread.h"

#include <stdlib.h>

typedef struct {
    Method *method;
    const Signature *signature;
    void *const *arguments;
} Invocation;

/* `self` is NULL for a call without `this`. */
static bool invoke_with_self(const Invocation *call, const Handle *self, void *result, Error *error)
{
    uint32_t count = call->signature->parameters.count;
    void *addresses[count + 1]; /* On the stack, where the loader pins what it points at. */
    void **next = addresses;
    if (self)
        *next++ = call->method->owner->is_value_type ? (void *)object_data(handle_get(*self)) : (void *)self->slot;
    for (uint32_t i = 0; i < count; i++)
        *next++ = call->arguments[i];
    return invoke(call->method, addresses, result, error);
}

static Object *invoke_and_box(const Invocation *call, const Handle *self, Error *error)
{
    Type *type = call->signature->result;
    type = type->kind == ELEMENT_BYREF ? type->element : type;
    if (!type_load(type, error))
        return NULL;
    union {
        Object *object;
        uint8_t scalar[sizeof(uint64_t)];
    } result = {0};
    if (!invoke_with_self(call, self, &result, error) || type->storage == STORAGE_VOID)
        return NULL;
    if (type->storage == STORAGE_REFERENCE || type->storage == STORAGE_STRUCT)
        return result.object;
    uint8_t *scalar = result.scalar;
    return box_for_reflection(type, &scalar, 0, error);
}

static Object *construct(const Invocation *call, Error *error)
{
    Type *type = call->method->owner;
    if (type->flags & TYPE_HAS_COMPONENTS) {
        Object *result = NULL;
        invoke_with_self(call, NULL, &result, error);
        return result;
    }
    Handle self = handle_new(gc_new_object(type, error));
    if (!handle_get(self) || !invoke_with_self(call, &self, NULL, error))
        return NULL;
    return type_nullable_underlying(type) ? box_field(type, self, 0, error) : handle_get(self);
}

/* A method of Nullable<T> is called with null or a boxed T, and needs the whole struct. */
static Object *call_on_nullable(const Invocation *call, Handle target, Error *error)
{
    Handle self = handle_new(gc_new_object(call->method->owner, error));
    if (!handle_get(self))
        return NULL;
    unbox_into(call->method->owner, handle_get(target), object_data(handle_get(self)));
    return invoke_and_box(call, &self, error);
}

static Object *call_on(Invocation *call, Handle target, Error *error)
{
    if (method_is_static(call->method))
        return invoke_and_box(call, NULL, error);
    if (type_nullable_underlying(call->method->owner))
        return call_on_nullable(call, target, error);
    if (!handle_get(target)) {
        error_set_default(error, ERROR_NULL_REFERENCE);
        return NULL;
    }
    if (method_is_virtual(call->method))
        call->method = dynamic_interface_dispatch(target, call->method, error);
    return call->method ? invoke_and_box(call, &target, error) : NULL;
}

static void invoke_method(Handle target, void *const *arguments, Handle signature, Bool32 is_constructor, Handle result)
{
    Error *error = thread_error();
    Method *method = *CORE_FIELD(Method *, handle_get(signature), "System.Signature", "_pMethod");
    Invocation call = {method, method_signature(method, error), arguments};
    if (call.signature)
        handle_set(result, is_constructor ? construct(&call, error) : call_on(&call, target, error));
}

const InternalCall method_invoker_calls[] = {
    RUNTIME_CALL("RuntimeMethodHandle_InvokeMethod", invoke_method),
    END_OF_CALLS,
};
