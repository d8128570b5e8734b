/* The bodies of methods that have no CIL, or whose CIL only stands in for the runtime's. */
#include "ir/async.h"
#include "ir/import/importer.h"
#include "ir/stubs.h"
#include "types/assembly.h"
#include "types/names.h"

#include <string.h>

bool expand_internal_call(Importer *importer, Method *method)
{
    const Signature *signature = signature_of(importer, method);
    prepare_arguments(importer, signature, method->owner);
    make_call(importer, signature, (CallTarget){.callee = method, .is_foreign = true});
    return true;
}

static IrOperand parameter_operand(const Importer *importer, uint32_t index)
{
    return importer->frame->slots[index].value.operand;
}

static void push_invoke_argument(Importer *importer, uint32_t index, Type *type)
{
    IrBuilder *builder = &importer->builder;
    IrOperand cell = ir_displace(builder, parameter_operand(importer, 0), (int64_t)sizeof(void *) * index);
    Value address = scalar_value(ir_load(builder, STORAGE_BYREF, cell, ALIAS_DATA));
    if (type->kind == ELEMENT_BYREF)
        push(importer, address);
    else
        push(importer, load_place(importer, (Place){sized_type(importer, type), address.operand, ALIAS_DATA, false}));
}

static void deliver_invoke_result(Importer *importer, Type *type)
{
    Value result = pop(importer);
    if (type->kind == ELEMENT_BYREF) {
        type = sized_type(importer, type->element);
        result = load_place(importer, (Place){type, checked_object(importer, result), ALIAS_DATA, false});
    }
    if (type->storage == STORAGE_STRUCT) {
        result = make_box(importer, box(importer, result, type));
        type = core.object;
    }
    IrBlock *done = ir_new_block(&importer->builder);
    leave_if(importer, IR_EQUAL, parameter_operand(importer, 1), ir_int64(0), done);
    store_place(importer, (Place){type, parameter_operand(importer, 1), ALIAS_DATA, true}, result);
    join(importer, done);
}

static void emit_invoke(Importer *importer, Method *target)
{
    const Signature *signature = signature_of(importer, target);
    bool makes_object =
        (target->owner == core.string || type_is_array(target->owner)) && !strcmp(target->name, ".ctor");
    uint32_t index = 0;
    if (signature->has_this && !makes_object)
        push_invoke_argument(importer, index++, this_type(target->owner));
    for (uint32_t parameter = 0; parameter < signature->parameters.count; parameter++)
        push_invoke_argument(importer, index++, signature->parameters.items[parameter]);
    (makes_object ? construct : call_method)(importer, target);
    Type *result = makes_object ? target->owner : signature->result;
    if (result->storage != STORAGE_VOID)
        deliver_invoke_result(importer, result);
}

/* The last call's result is left on the stack. */
static void emit_multicast(Importer *importer, Method *invoke)
{
    IrBuilder *builder = &importer->builder;
    IrOperand self = parameter_operand(importer, 0);
    IrOperand list = load_place(importer, delegate_field(importer, self, "_helperObject")).operand;
    IrOperand count = load_place(importer, delegate_field(importer, self, "_extraData")).operand;
    IrVariable *index = ir_new_variable(importer->function, STORAGE_I64);
    IrBlock *loop = ir_new_block(builder);
    ir_move(builder, index, ir_int64(0));
    join(importer, loop);
    IrOperand entry =
        ir_index(builder, ir_displace(builder, list, sizeof(Array)), ir_variable(index), sizeof(Object *));
    push(importer, load_place(importer, (Place){core.object, entry, ALIAS_DATA, false}));
    push_arguments(importer, 1);
    call_method(importer, invoke);
    ir_move(builder, index, ir_binary(builder, IR_ADD, ir_variable(index), ir_int64(1)));
    leave_if(importer, IR_LESS, ir_variable(index), count, loop);
}

static void emit_new_array(Importer *importer, Type *type)
{
    IrBuilder *builder = &importer->builder;
    uint32_t count = importer->frame->argument_count;
    IrOperand bounds = ir_unary(builder, IR_STACK_ALLOCATE, STORAGE_I64, ir_int64((int64_t)sizeof(int32_t) * count), 0);
    for (uint32_t index = 0; index < count; index++)
        ir_store(builder, STORAGE_I32, ir_displace(builder, bounds, (int64_t)sizeof(int32_t) * index),
                 parameter_operand(importer, index), ALIAS_DATA);
    push_operand(importer, IR_CALL_HELPER(builder, HELPER_NEW_ARRAY, STORAGE_REFERENCE, ir_symbol(type),
                                          ir_int32(count), bounds));
}

static void emit_stub(Importer *importer, const Stub *stub)
{
    switch (stub->kind) {
    case STUB_INVOKE: emit_invoke(importer, stub->target); break;
    case STUB_OPEN_DELEGATE:
        push_arguments(importer, 1);
        call_unbound(importer, stub->target);
        break;
    case STUB_MULTICAST: emit_multicast(importer, stub->target); break;
    case STUB_NEW_ARRAY: emit_new_array(importer, stub->target->owner); break;
    case STUB_NATIVE_DELEGATE: emit_native_delegate(importer, stub->target); break;
    case STUB_NATIVE_CALL: emit_native_call_stub(importer, &stub->called); break;
    case STUB_TO_NATIVE:
    case STUB_TO_MANAGED:
    case STUB_RELEASE_NATIVE: emit_structure_stub(importer, &stub->method); break;
    case STUB_CALLBACK: emit_callback(importer, stub->target); break;
    case STUB_TAIL_CALL: emit_tail_call_stub(importer, &stub->called); break;
    default: emit_async_adapter(importer, stub);
    }
}

static _Noreturn void fail_without_body(Importer *importer, Method *method)
{
    char *name = method_name(method);
    if (method->attributes & METHOD_ATTRIBUTE_ABSTRACT)
        error_set(importer->error, ERROR_BAD_IMAGE, "Bad IL format.");
    else if (type_is_delegate(method->owner))
        error_set_default(importer->error, ERROR_PLATFORM_NOT_SUPPORTED);
    else if (method->owner->assembly->image->builder)
        error_set(importer->error, ERROR_BAD_IMAGE,
                  "An attempt was made to load a program with an incorrect format.\n (0x8007000B)");
    else
        error_set(importer->error, ERROR_TYPE_LOAD, "The method %s has no implementation.", name);
    free(name);
    import_fail(importer);
}

/* Compiling an intrinsic for its own sake, for a delegate or reflection, is expanding a call to it. */
static bool emit_expansion(Importer *importer, Method *method)
{
    Expander *expander = facts_of(method)->expander;
    if (!expander)
        return false;
    push_arguments(importer, 0);
    if (expander(importer, method))
        return true;
    drop(importer, importer->frame->argument_count);
    return false;
}

bool import_supplied_body(Importer *importer)
{
    Method *method = importer->frame->method;
    if (stub_borrows_cil(method))
        return false;
    if (async_role(method) == ASYNC_TASK_ENTRY) {
        emit_task_entry(importer);
        return true;
    }
    if (stub_of(method)) {
        emit_stub(importer, stub_of(method));
    } else if (!emit_expansion(importer, method)) {
        if (method_has_body(method))
            return false;
        if (!(method->attributes & METHOD_ATTRIBUTE_PINVOKE))
            fail_without_body(importer, method);
        initialize_owner_on_entry(importer);
        emit_pinvoke(importer, method);
    }
    if (!stub_of(method) || stub_of(method)->kind != STUB_CALLBACK) /* That returns as C does. */
        make_return(importer);
    return true;
}
