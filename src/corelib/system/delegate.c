/* corelib/system/delegate.c: the native methods of System.Delegate, with the rules of Delegate.CreateDelegate. */
#include "vm/delegate.h"
#include "corelib/internal_calls.h"
#include "corelib/reflection/rules.h"
#include "types/cast.h"
#include "vm/thread.h"
#include "vm/vtables.h"

#include <string.h>

/* System.DelegateBindingFlags. */
enum {
    BIND_STATIC_ONLY = 0x1,
    BIND_INSTANCE_ONLY = 0x2,
    BIND_OPEN_ONLY = 0x4,
    BIND_CLOSED_ONLY = 0x8,
    BIND_NEVER_TO_NULL = 0x10,
    BIND_IGNORE_CASE = 0x20,
    BIND_RELAXED = 0x40,
};

/* Delegate.BindToMethodDetails, from which CoreLib fills the delegate in. */
typedef struct {
    Bool32 is_own_target;
    DelegateForm form;
    Method *method;
    void *unloading_handle;
} Details;

typedef enum { BINDING_NONE, BINDING_OPEN, BINDING_CLOSED } Binding;

static const Type *underlying_type(const Type *type)
{
    return type->is_enum ? type->element : type;
}

/* Whether a value passes from a variable of one type to one of another with no conversion. */
static bool is_assignable(Type *from, Type *to, uint32_t flags)
{
    if (underlying_type(from) == underlying_type(to))
        return true;
    return flags & BIND_RELAXED && from->storage == STORAGE_REFERENCE && type_can_cast(from, to);
}

/* Counts `this` as the first parameter. */
static Type *parameter_at(const Method *method, const Signature *signature, uint32_t index)
{
    if (!signature->has_this)
        return signature->parameters.items[index];
    if (index > 0)
        return signature->parameters.items[index - 1];
    return method->owner->is_value_type ? type_byref_to(method->owner) : method->owner;
}

static bool can_close_over(Type *target, const Method *method, const Signature *signature, uint32_t flags)
{
    Type *first = signature->has_this ? method->owner : signature->parameters.items[0];
    if (flags & BIND_OPEN_ONLY || (!signature->has_this && first->storage != STORAGE_REFERENCE))
        return false;
    return target ? type_can_cast(target, first) : !(flags & BIND_NEVER_TO_NULL);
}

static Binding choose_binding(Type *delegate_type, Type *target, Method *method, uint32_t flags, Error *error)
{
    if (flags & (method_is_static(method) ? BIND_INSTANCE_ONLY : BIND_STATIC_ONLY))
        return BINDING_NONE;
    const Signature *caller = method_signature(delegate_invoke_method(delegate_type), error);
    const Signature *callee = method_signature(method, error);
    if (!caller || !callee || !is_assignable(callee->result, caller->result, flags))
        return BINDING_NONE;

    uint32_t bound_count = callee->parameters.count + callee->has_this - caller->parameters.count;
    bool is_open = bound_count == 0 && !target && !(flags & BIND_CLOSED_ONLY);
    if (!is_open && !(bound_count == 1 && can_close_over(target, method, callee, flags)))
        return BINDING_NONE;
    for (uint32_t i = 0; i < caller->parameters.count; i++) {
        if (!is_assignable(caller->parameters.items[i], parameter_at(method, callee, i + bound_count), flags))
            return BINDING_NONE;
    }
    return is_open ? BINDING_OPEN : BINDING_CLOSED;
}

/* `target` is the type of the object to close over, or NULL. */
static bool try_bind(Type *delegate_type, Type *target, Method *method, uint32_t flags, Details *details)
{
    Error *error = thread_error();
    Binding binding =
        method_is_open(method) ? BINDING_NONE : choose_binding(delegate_type, target, method, flags, error);
    bool looks_up = binding == BINDING_CLOSED && target && method_is_virtual(method) && !method_is_static(method);
    Method *called = looks_up ? vtable_implementation(target, method, error) : method;
    if (binding == BINDING_NONE || !called)
        return false;
    bool is_open = binding == BINDING_OPEN;
    /* As on CoreCLR, Delegate.Method is the one that was asked for, and not its override. */
    *details = (Details){is_open, is_open ? delegate_open_form(called) : delegate_closed_form(called), method, NULL};
    return true;
}

static Bool32 bind_to_method(Type *delegate_type, Type *target, Method *method, uintptr_t owner, uint32_t flags,
                             Handle object, Details *details)
{
    (void)owner, (void)object;
    return try_bind(delegate_type, target, method, flags, details);
}

static Blob blob_of_text(const char *text)
{
    return (Blob){(const uint8_t *)text, strlen(text)};
}

static bool has_name(const Method *method, const char *name, uint32_t flags)
{
    if (flags & BIND_IGNORE_CASE)
        return names_equal_ignoring_case(blob_of_text(method->name), blob_of_text(name));
    return strcmp(method->name, name) == 0;
}

static Bool32 bind_to_name(Type *delegate_type, Type *target, uintptr_t owner, const char *name, uint32_t flags,
                           Handle object, Details *details)
{
    (void)object;
    for (Type *type = type_from_handle(owner); type && !type_is_descriptor(type); type = type->parent) {
        for (uint32_t i = type_method_count(type); i-- > 0 && !error_is_set(thread_error());) {
            Method *method = type_method_at(type, i);
            if (has_name(method, name, flags) && try_bind(delegate_type, target, method, flags, details))
                return true;
        }
    }
    return false;
}

static Method *find_method(Handle delegate)
{
    return delegate_method(handle_get(delegate));
}

static void describe_method(Method *method, Handle result)
{
    handle_set(result, method_stub_new(method, thread_error()));
}

const InternalCall delegate_calls[] = {
    RUNTIME_CALL("Delegate_BindToMethodInfo", bind_to_method),
    RUNTIME_CALL("Delegate_BindToMethodName", bind_to_name),
    RUNTIME_CALL("Delegate_GetMethodDesc", find_method),
    RUNTIME_CALL("Delegate_CreateMethodInfo", describe_method),
    RUNTIME_CALL("System.Delegate::GetInvokeMethod", delegate_invoke_method),
    RUNTIME_CALL("System.Delegate::GetMulticastInvoke", delegate_multicast_address),
    END_OF_CALLS,
};
