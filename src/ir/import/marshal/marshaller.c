/* The small steps that marshalling is written in. */
#include "ir/import/marshal/marshaller.h"

Marshaller marshaller_start(Importer *importer, Method *declaration)
{
    return (Marshaller){importer, &importer->builder, declaration, ir_integer(STORAGE_BYREF, 0), false};
}

IrOperand marshal_call(Marshaller *marshaller, Method *method, const IrOperand *arguments, uint32_t count)
{
    Importer *importer = marshaller->importer;
    bool is_on_object = !method_is_static(method) && !method->owner->is_value_type;
    for (uint32_t index = 0; index < count; index++) {
        push_operand(importer, arguments[index]);
        peek(importer, 0)->is_owned = false;
    }
    (is_on_object ? call_virtual : call_method)(importer, method);
    return signature_of(importer, method)->result->storage == STORAGE_VOID ? ir_none : pop(importer).operand;
}

IrOperand marshal_load(Marshaller *marshaller, Storage storage, IrOperand address)
{
    return ir_load(marshaller->builder, storage, address, ALIAS_DATA);
}

void marshal_store(Marshaller *marshaller, Storage storage, IrOperand address, IrOperand value)
{
    ir_store(marshaller->builder, storage, address, value, ALIAS_DATA);
}

void marshal_store_object(Marshaller *marshaller, IrOperand address, IrOperand object)
{
    store_place(marshaller->importer, (Place){core.object, address, ALIAS_DATA, false}, scalar_value(object));
}

IrOperand marshal_field(Marshaller *marshaller, IrOperand data, const char *type, const char *name)
{
    const Field *field = core_field(type, name);
    return ir_displace(marshaller->builder, data,
                       field->offset + (field->owner->is_value_type ? 0 : (int64_t)sizeof(Object)));
}

IrOperand marshal_new_variable(Marshaller *marshaller, Type *type)
{
    IrOperand address = ir_address_of(ir_new_memory(marshaller->importer->function, type));
    zero_place(marshaller->importer, (Place){type, address, ALIAS_DATA, true});
    return address;
}

Type *marshal_room_for(Marshaller *marshaller, uint32_t size)
{
    Type *type = core.int64;
    while (type->size < size)
        type = loaded_type(marshaller->importer,
                           type_instantiate(CORE_CACHED(core_type("System.Runtime.CompilerServices.InlineArray2`1")),
                                            (TypeList){&type, 1}));
    return type;
}

IrOperand marshal_new_native(Marshaller *marshaller, uint32_t size)
{
    return marshal_new_variable(marshaller, marshal_room_for(marshaller, size));
}

Pair marshal_new_pair(Marshaller *marshaller, const NativeParameter *parameter)
{
    Pair pair = {.form = &parameter->form, .row = parameter->row};
    if (parameter->form.kind == FORM_ARRAY)
        pair.count = marshal_new_variable(marshaller, core.int64);
    return pair;
}

IrBlock *marshal_unless(Marshaller *marshaller, IrCondition condition, IrOperand a, IrOperand b)
{
    IrBlock *end = ir_new_block(marshaller->builder);
    leave_if(marshaller->importer, condition, a, b, end);
    return end;
}

IrBlock *marshal_unless_null(Marshaller *marshaller, IrOperand word)
{
    return marshal_unless(marshaller, IR_EQUAL, word, ir_integer(word.storage, 0));
}

void marshal_end(Marshaller *marshaller, IrBlock *end)
{
    join(marshaller->importer, end);
    marshaller->importer->is_dead = false;
}

void marshal_throw(Marshaller *marshaller, ErrorKind kind, const char *message)
{
    Error error = {0};
    if (message)
        error_set(&error, kind, "%s", message);
    error_set_default(&error, kind);
    emit_failure(marshaller->importer, &error);
}

void marshal_take_count(Marshaller *marshaller, Pair array, const Pair *parameters)
{
    if (array.form->kind != FORM_ARRAY)
        return;
    IrOperand count = ir_int64(array.form->count);
    if (array.form->count_parameter >= 0) {
        Pair counter = parameters[array.form->count_parameter];
        IrOperand value = marshal_load(marshaller, counter.form->type->storage, counter.managed);
        count =
            ir_binary(marshaller->builder, IR_ADD, convert_implicitly(marshaller->importer, value, STORAGE_I64), count);
    }
    marshal_store(marshaller, STORAGE_I64, array.count, count);
}
