/* embed/calls.c: calling a method with arguments that are checked first, or as a plain C function. */
#include "embed/values.h"
#include "gc/heap.h"
#include "types/core.h"
#include "types/dispatch.h"
#include "types/names.h"
#include "types/native_signature.h"
#include "vm/callbacks.h"
#include "vm/invoke.h"

#include <string.h>

enum { MOST_ARGUMENTS = 64 };

typedef struct {
    Method *method;
    const Signature *signature;
    bool constructs;
    Handle self; /* Its slot is NULL if the method takes no `this`. */
    CheckedValue arguments[MOST_ARGUMENTS];
} Call;

static Type *result_type(const Call *call)
{
    Type *type = call->constructs ? core.object : call->signature->result;
    return type->storage == STORAGE_BYREF ? type->element : type;
}

static bool check_form(const Call *call, size_t count, Error *error)
{
    Method *method = call->method;
    size_t expected = call->signature->parameters.count + (!method_is_static(method) && !call->constructs);
    if (count != expected)
        return refuse(error, method_name(method), "takes %zu arguments%s, not %zu", expected,
                      expected > call->signature->parameters.count ? " with its object" : "", count);
    if (count > MOST_ARGUMENTS)
        return refuse(error, method_name(method), "has more than 64 parameters");
    if (!type_load(result_type(call), error))
        return false;
    if (type_is_byref_like(result_type(call)) || (!method_is_static(method) && type_is_byref_like(method->owner)))
        return refuse(error, method_name(method), "works on a ref struct, which C cannot hold");
    return !method_is_unmanaged_callers_only(method) ||
           refuse(error, method_name(method), "is UnmanagedCallersOnly; use vitro_function");
}

/* A string's constructor makes its own object. */
static bool make_self(Call *call, Error *error)
{
    Type *type = call->method->owner;
    if (type->attributes & TYPE_ATTRIBUTE_ABSTRACT || type_is_array(type) || type_is_delegate(type) ||
        type_nullable_underlying(type))
        return refuse(error, method_name(call->method), "cannot make an object from C");
    if (type != core.string)
        call->self = handle_new(gc_new_object(type, error));
    return !error_is_set(error);
}

static bool take_self(Call *call, VitroValue value, Error *error)
{
    CheckedValue checked;
    Type *owner = call->method->owner;
    if (type_nullable_underlying(owner))
        return refuse(error, method_name(call->method), "works on a Nullable, which has no box");
    if (!value_check(value, owner->is_value_type ? type_byref_to(owner) : owner, &checked, error))
        return false;
    call->self = checked.object;
    const Object *self = handle_get(call->self);
    if (!self)
        return refuse(error, method_name(call->method), "was called on null");
    if (!owner->is_value_type)
        call->method = dispatch_resolve(self->type, call->method, error);
    return call->method;
}

static bool take_arguments(Call *call, const VitroValue *values, Error *error)
{
    if (call->constructs ? !make_self(call, error)
                         : !method_is_static(call->method) && !take_self(call, *values++, error))
        return false;
    TypeList parameters = call->signature->parameters;
    for (uint32_t index = 0; index < parameters.count; index++) {
        Type *type = parameters.items[index];
        if (!type_load(type, error) || !value_check(values[index], type, &call->arguments[index], error))
            return false;
    }
    return true;
}

static bool make_call(Call *call, VitroValue *result, Error *error)
{
    void *addresses[MOST_ARGUMENTS + 1], **next = addresses;
    if (call->self.slot)
        *next++ = call->method->owner->is_value_type ? object_data(handle_get(call->self)) : (void *)call->self.slot;
    for (uint32_t index = 0; index < call->signature->parameters.count; index++)
        *next++ = value_address(&call->arguments[index], call->signature->parameters.items[index]);
    uint64_t returned = 0;
    if (!invoke(call->method, addresses, &returned, error))
        return false;
    if (result)
        *result =
            value_read(result_type(call), call->constructs && call->self.slot ? (void *)call->self.slot : &returned);
    return true;
}

static bool call_method(Method *method, const VitroValue *arguments, size_t count, VitroValue *result, Error *error)
{
    Call call; /* Zeroing all its arguments would cost as much as the call. */
    call.method = method;
    call.signature = method_signature(method, error);
    call.constructs = strcmp(method->name, ".ctor") == 0;
    call.self = (Handle){0};
    return call.signature && check_form(&call, count, error) && take_arguments(&call, arguments, error) &&
           make_call(&call, result, error);
}

VitroError *vitro_call(VitroMethod *method, const VitroValue *arguments, size_t count, VitroValue *result)
{
    if (result)
        *result = (VitroValue){.kind = VITRO_VOID};
    VISIT(GIVEN(method) && (!count || GIVEN(arguments)) &&
          call_method((Method *)method, arguments, count, result, error));
}

static Code function_of(Method *method, Error *error)
{
    if (!method_is_static(method)) {
        refuse(error, method_name(method), "is not static");
        return NULL;
    }
    Code entrance = callback_entrance(method, error);
    return error_is_set(error) ? NULL : entrance;
}

VitroError *vitro_function(VitroMethod *method, VitroFunction *function)
{
    VISIT(GIVEN(method) && GIVEN(function) && (*function = (VitroFunction)function_of((Method *)method, error)));
}
