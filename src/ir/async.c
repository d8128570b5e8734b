#include "ir/async.h"

#include "ir/stubs.h"
#include "ir/watch.h"
#include "types/async.h"
#include "types/dispatch.h"

static bool is_marked(const Method *method)
{
    return method->implementation & METHOD_IMPLEMENTATION_ASYNC;
}

Method *async_declared(Method *method)
{
    return stub_borrows_cil(method) ? stub_of(method)->target : method;
}

AsyncRole async_role(Method *method)
{
    Method *declared = async_declared(method);
    if (!is_marked(declared) || !declared->rva)
        return declared == method ? ASYNC_NONE : ASYNC_VERSION;
    if (method_is_async_helper(declared))
        return ASYNC_HELPER;
    if (declared != method)
        return ASYNC_BODY;
    return method_returns_task(method) ? ASYNC_TASK_ENTRY : ASYNC_NONE;
}

/* A lock must be let go before its method's task is awaited. A watcher expects to see the task returned. */
static bool has_version(const Method *method)
{
    return !(method->implementation & METHOD_IMPLEMENTATION_SYNCHRONIZED) && !is_watched(method);
}

Method *async_variant(Method *method)
{
    if (method->kind != METHOD_DEFINED || type_is_delegate(method->owner) || !method_returns_task(method))
        return NULL;
    bool reads_cil = method->rva && (is_marked(method) || has_version(method));
    return stub_for(reads_cil ? STUB_ASYNC_VARIANT : STUB_ASYNC_ADAPTER, method);
}

Method *async_body(Method *method)
{
    return async_role(method) == ASYNC_TASK_ENTRY ? stub_for(STUB_ASYNC_VARIANT, method) : method;
}

Method *async_shown(Method *method)
{
    return stub_borrows_cil(method) ? async_declared(method) : async_body(method);
}

Method *async_dispatch(Type *type, Method *declared, Error *error)
{
    const Stub *stub = stub_of(declared);
    Method *found = dispatch_resolve(type, stub ? stub->target : declared, error);
    if (!stub || !found)
        return found;
    Method *variant = async_variant(found);
    return variant && variant->signature->result == stub->signature.result
               ? variant
               : stub_for(STUB_ASYNC_OVERRIDE, stub->target);
}
