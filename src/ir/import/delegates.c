/* Making delegates. virtual_calls.c invokes them. */
#include "ir/import/importer.h"

Place delegate_field(Importer *importer, IrOperand delegate, const char *name)
{
    return field_place(importer, delegate, type_find_field(core.multicast_delegate, name));
}

static DelegateForm form_of(Importer *importer, Type *delegate_type, Method *method)
{
    DelegateForm form;
    if (!ir_host.delegate_form(delegate_type, method, &form, importer->error))
        import_fail(importer);
    return form;
}

Method *delegate_entry(Importer *importer, Type *delegate_type, Method *method_or_null)
{
    if (!method_or_null || !is_optimizing(importer))
        return NULL;
    return ir_host.method_at_address(form_of(importer, delegate_type, method_or_null).pointer);
}

static void fill_delegate(Importer *importer, Value delegate, Value target, IrOperand code)
{
    store_place(importer, delegate_field(importer, delegate.operand, "_target"), target);
    store_place(importer, delegate_field(importer, delegate.operand, "_methodPtr"), scalar_value(code));
}

/* Only the runtime can tell an unknown method's form, but an instance method with a target is always closed over it. */
static void construct_from_address(Importer *importer, Value delegate, Value target, Value address)
{
    IrBuilder *builder = &importer->builder;
    IrBlock *done = ir_new_block(builder);
    if (address.is_instance_code) {
        IrBlock *without_target = ir_new_cold_block(builder);
        leave_if(importer, IR_EQUAL, target.operand, ir_null(), without_target);
        fill_delegate(importer, delegate, target, address.operand);
        ir_jump(builder, done);
        ir_enter_block(builder, without_target);
    }
    IR_CALL_HELPER(builder, HELPER_CONSTRUCT_DELEGATE, STORAGE_VOID, delegate.operand, target.operand, address.operand);
    join(importer, done);
}

bool expand_delegate_constructor(Importer *importer, Method *constructor)
{
    Value address = pop(importer), target = pop(importer), delegate = pop(importer);
    Method *method = address.method;
    require(importer, address.storage == STORAGE_I64 && target.storage == STORAGE_REFERENCE &&
                          delegate.storage == STORAGE_REFERENCE);
    if (!method) {
        construct_from_address(importer, delegate, target, address);
        return true;
    }
    DelegateForm form = form_of(importer, constructor->owner, method);
    if (!form.auxiliary && !method_is_static(method) && !target.is_non_null)
        check(importer, IR_EQUAL, target.operand, ir_null(), HELPER_THROW_NULL_TARGET);
    fill_delegate(importer, delegate, form.auxiliary ? delegate : target, ir_symbol(form.pointer));
    if (form.auxiliary)
        store_place(importer, delegate_field(importer, delegate.operand, "_methodPtrAux"),
                    scalar_value(ir_symbol(form.auxiliary)));
    return true;
}
