/* Calls whose target is known: call, calli, jmp and newobj. */
#include "ir/import/importer.h"
#include "ir/stubs.h"
#include "types/dispatch.h"

#include <string.h>

/* Throw helpers are small, and reading every large callee to find one would cost more than it saves. */
static bool never_returns(Importer *importer, Method *method)
{
    enum { LARGEST_THROW_HELPER = 48 };
    return facts_of(method)->code_size <= LARGEST_THROW_HELPER &&
           facts_shape(method, importer->arena) == SHAPE_NEVER_RETURNS;
}

/* Replaces the arguments on the stack with the result of calling exactly this method. */
void call_method(Importer *importer, Method *method)
{
    const Signature *signature = signature_of(importer, method);
    Expander *expander = facts_of(method)->expander;
    if (expander && expander(importer, method))
        return;
    prepare_arguments(importer, signature, method->owner);
    if (try_inline(importer, method))
        return;
    ir_host.prepare_entry(method);
    CallTarget target = {ir_symbol(&method->entry), method, .through_cell = true};
    target.never_returns = !expander && never_returns(importer, method);
    make_call(importer, signature, target);
}

/* Where there is none, this emits the exception that the call would throw, and gives NULL. */
Method *implementation_on(Importer *importer, Type *type, Method *declared)
{
    if (type_is_descriptor(type)) /* A variable, in a generic definition that is read but never run. */
        return declared;
    Error error = {0};
    Method *method = dispatch_resolve(type, declared, &error);
    /* These may succeed another time. */
    if (error.kind == ERROR_FILE_NOT_FOUND || error.kind == ERROR_OUT_OF_MEMORY || error.kind == ERROR_THROWN) {
        *importer->error = error;
        import_fail(importer);
    }
    if (!method)
        emit_failure(importer, &error);
    return method;
}

void import_call(Importer *importer)
{
    const Frame *frame = importer->frame;
    Method *method = token_method(importer, frame->instruction.token);
    check_arguments(importer, method);
    if (frame->prefixes.constrained)
        method = implementation_on(importer, frame->prefixes.constrained, method);
    if (method)
        call_method(importer, dispatch_direct(method));
}

void import_call_indirect(Importer *importer)
{
    const Frame *frame = importer->frame;
    const Signature *signature =
        resolve_call_site(&frame->scope, frame->instruction.token, importer->arena, importer->error);
    if (!signature)
        import_fail(importer);
    CallTarget target = {.code = ir_plain(&importer->builder, pop_word(importer))};
    check(importer, IR_EQUAL, target.code, ir_int64(0), HELPER_THROW_NULL_REFERENCE);
    prepare_arguments(importer, signature, NULL);
    if (signature->convention == CONVENTION_MANAGED)
        make_call(importer, signature, target);
    else
        emit_native_call(importer, signature, target.code);
}

void import_jump_to_method(Importer *importer)
{
    Frame *frame = importer->frame;
    require(importer, importer->stack.count == frame->stack_base);
    frame->prefixes.is_tail = true;
    push_arguments(importer, 0);
    call_method(importer, token_method(importer, frame->instruction.token));
    make_return(importer);
}

Method *find_overload(Importer *importer, Type *owner, const char *name, TypeList parameters)
{
    for (uint32_t index = 0; index < type_method_count(owner); index++) {
        Method *method = type_method_at(owner, index);
        if (strcmp(method->name, name) != 0)
            continue;
        TypeList own = signature_of(importer, method)->parameters;
        if (own.count == parameters.count && !memcmp(own.items, parameters.items, own.count * sizeof(Type *)))
            return method;
    }
    fatal("CoreLib has no suitable %s.%s", owner->name, name);
}

static void construct_value(Importer *importer, Method *constructor, uint32_t parameter_count)
{
    Value value = new_struct(importer, constructor->owner);
    Place place = {constructor->owner, value.operand, ALIAS_DATA, true};
    zero_place(importer, place);
    Value address = scalar_value(value.operand);
    address.is_non_null = true;
    insert(importer, parameter_count, address);
    call_method(importer, constructor);
    push(importer, value.storage == STORAGE_STRUCT ? value : load_place(importer, place));
}

static void construct_object(Importer *importer, Method *constructor, const Signature *signature)
{
    Type *type = constructor->owner;
    if (type->attributes & TYPE_ATTRIBUTE_ABSTRACT) {
        error_set(importer->error, ERROR_INVALID_OPERATION, "Instances of abstract classes cannot be created.");
        import_fail(importer);
    }
    /* The arguments' boxes come first, so that no allocation separates the object from its first stores. */
    Signature parameters = *signature;
    parameters.has_this = false;
    prepare_arguments(importer, &parameters, NULL);
    Value object = object_value(type, new_object(importer, type));
    object.is_owned = false;
    if (facts_of(constructor)->expander == expand_delegate_constructor)
        object.method = delegate_entry(importer, type, peek(importer, 0)->method);
    insert(importer, signature->parameters.count, object);
    call_method(importer, constructor);
    push(importer, object);
}

/* Replaces a constructor's arguments with the new value. */
void construct(Importer *importer, Method *constructor)
{
    const Signature *signature = signature_of(importer, constructor);
    Type *type = constructor->owner;
    require(importer, signature->has_this && signature->result->storage == STORAGE_VOID);
    if (type == core.string) {
        call_method(importer, find_overload(importer, type, "Ctor", signature->parameters));
    } else if (type_is_array(type)) {
        call_method(importer, stub_for(STUB_NEW_ARRAY, constructor));
        peek(importer, 0)->is_non_null = true;
        peek(importer, 0)->is_exact = type->rank > 1;
    } else if (type->is_value_type) {
        construct_value(importer, constructor, signature->parameters.count);
    } else {
        construct_object(importer, constructor, signature);
    }
}

void import_new_object(Importer *importer)
{
    Method *constructor = token_method(importer, importer->frame->instruction.token);
    check_arguments(importer, constructor);
    construct(importer, constructor);
}
