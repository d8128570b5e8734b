#include "vm/delegate.h"

#include "gc/heap.h"
#include "ir/stubs.h"
#include "types/core.h"
#include "vm/entry_points.h"
#include "vm/method_state.h"

#define DELEGATE_FIELD(T, delegate, name) CORE_FIELD(T, delegate, "System.Delegate", name)

Method *delegate_invoke_method(Type *delegate_type)
{
    Method *invoke = delegate_type->invoke_method;
    return invoke ? invoke : (delegate_type->invoke_method = type_find_method(delegate_type, "Invoke", -1));
}

/* A delegate of the type exists or is being made, so its signature can be read. */
static Code stub_address(StubKind kind, Method *target)
{
    Error error = {0};
    CHECK(method_signature(target, &error), "a delegate's signature cannot be read");
    return method_address(stub_for(kind, target));
}

/* Each `+=` and `-=` on an event asks. */
Code delegate_multicast_address(Type *delegate_type)
{
    Method *invoke = delegate_invoke_method(delegate_type);
    Code known = state_of(invoke)->multicast_address;
    return known ? known : (state_of(invoke)->multicast_address = stub_address(STUB_MULTICAST, invoke));
}

DelegateForm delegate_open_form(Method *method)
{
    return (DelegateForm){stub_address(STUB_OPEN_DELEGATE, method), method_address(method)};
}

DelegateForm delegate_closed_form(Method *method)
{
    return (DelegateForm){method_boxed_address(method), NULL};
}

static void fill(Object *delegate, Object *target, DelegateForm form)
{
    gc_write(DELEGATE_FIELD(Object *, delegate, "_target"), form.auxiliary ? delegate : target);
    *DELEGATE_FIELD(Code, delegate, "_methodPtr") = form.pointer;
    *DELEGATE_FIELD(Code, delegate, "_methodPtrAux") = form.auxiliary;
}

/* Otherwise the field holds the length of an invocation list, a method, or nothing. */
enum { NATIVE_MARK = -1 };

static intptr_t *extra_data(const Object *delegate)
{
    return DELEGATE_FIELD(intptr_t, delegate, "_extraData");
}

void delegate_bind_native(Object *delegate, const void *function)
{
    fill(delegate, NULL,
         (DelegateForm){stub_address(STUB_NATIVE_DELEGATE, delegate_invoke_method(delegate->type)), function});
    *extra_data(delegate) = NATIVE_MARK;
}

const void *delegate_native_function(const Object *delegate)
{
    return *extra_data(delegate) == NATIVE_MARK ? *DELEGATE_FIELD(Code, delegate, "_methodPtrAux") : NULL;
}

bool delegate_form(Type *delegate_type, Method *method, DelegateForm *form, Error *error)
{
    Method *invoke = delegate_invoke_method(delegate_type);
    if (!invoke)
        return error_set_default(error, ERROR_MISSING_METHOD);
    const Signature *caller = method_signature(invoke, error), *callee = method_signature(method, error);
    if (!caller || !callee)
        return false;
    bool is_open = callee->parameters.count + callee->has_this == caller->parameters.count;
    *form = is_open ? delegate_open_form(method) : delegate_closed_form(method);
    return true;
}

bool delegate_refuse_null_target(Error *error)
{
    return error_set(error, ERROR_ARGUMENT, "Delegate to an instance method cannot have null 'this'.");
}

bool delegate_construct(Object *delegate, Object *target, Code address, Error *error)
{
    Method *method = method_at_address(address);
    if (!method)
        return error_set(error, ERROR_ARGUMENT_NULL, "Value cannot be null. (Parameter 'method')");
    DelegateForm form = delegate_closed_form(method);
    if ((!target || method_is_static(method)) && !delegate_form(delegate->type, method, &form, error))
        return false;
    if (!target && !form.auxiliary && !method_is_static(method))
        return delegate_refuse_null_target(error);
    fill(delegate, target, form);
    return true;
}

Method *delegate_method(const Object *delegate)
{
    if (delegate_native_function(delegate))
        return delegate_invoke_method(delegate->type);
    Code auxiliary = *DELEGATE_FIELD(Code, delegate, "_methodPtrAux");
    return method_at_address(auxiliary ? auxiliary : *DELEGATE_FIELD(Code, delegate, "_methodPtr"));
}
