/* Calls to C, by P/Invoke or through a function pointer, with arguments that need no conversion. */
#include "ir/import/importer.h"
#include "types/names.h"

enum { IMPORT_SETS_LAST_ERROR = 0x40 }; /* ECMA-335 II.23.1.8. */

/* Whether C reads it just as it lies in managed memory. */
static bool is_blittable(Importer *importer, Type *type)
{
    if (type->storage != STORAGE_STRUCT)
        return !storage_is_traced(type->storage) && type != core.boolean && type != core.character;
    FieldList fields = type_fields(loaded_type(importer, type));
    for (Field *field = fields.items; field < fields.items + fields.count; field++)
        if (field->home == FIELD_INSTANCE &&
            !is_blittable(importer, sized_type(importer, field_type(field, importer->error))))
            return false;
    return true;
}

/* Whether the managed convention passes it as the C one does. */
static bool travels_as_in_c(Importer *importer, Type *type)
{
    return type->storage == STORAGE_VOID || (is_blittable(importer, type) && pieces_of(importer, type).count == 1 &&
                                             !(type->storage == STORAGE_STRUCT && type->has_opaque_bytes));
}

static _Noreturn void refuse(Importer *importer, const Type *type)
{
    char *type_text = type_name(type), *method_text = method_name(importer->frame->method);
    error_set(importer->error, ERROR_NOT_SUPPORTED, "vitro does not implement marshalling of %s, which %s needs.",
              type_text, method_text);
    free(type_text);
    free(method_text);
    import_fail(importer);
}

static Place pin(Importer *importer, Value value, Type *type)
{
    IrVariable *variable = ir_new_memory(importer->function, type);
    variable->is_pinned = true;
    ir_store(&importer->builder, type->storage, ir_address_of(variable), value.operand, ALIAS_DATA)->flags =
        IR_VOLATILE;
    return (Place){type, ir_address_of(variable), ALIAS_DATA, true};
}

static Value elements_or_null(Importer *importer, Value vector)
{
    IrBuilder *builder = &importer->builder;
    IrVariable *address = ir_new_variable(importer->function, STORAGE_I64);
    IrBlock *done = ir_new_block(builder);
    ir_move(builder, address, ir_int64(0));
    leave_if(importer, IR_EQUAL, vector.operand, ir_null(), done);
    ir_move(builder, address, ir_displace(builder, vector.operand, sizeof(Array)));
    join(importer, done);
    return scalar_value(ir_variable(address));
}

/* The arguments have been prepared. Byrefs and vectors of blittable values are pinned and passed by address. */
void emit_native_call(Importer *importer, const Signature *signature, CallTarget target)
{
    uint32_t count = signature->parameters.count;
    Place *pins = ARENA_ARRAY(importer->arena, Place, count);
    for (uint32_t index = 0; index < count; index++) {
        Type *type = signature->parameters.items[index];
        Value argument = *peek(importer, count - 1 - index);
        if ((type->kind == ELEMENT_BYREF || type->kind == ELEMENT_VECTOR) && is_blittable(importer, type->element))
            pins[index] = pin(importer, argument, type);
        else if (!travels_as_in_c(importer, type))
            refuse(importer, type);
        if (type->kind == ELEMENT_VECTOR)
            *peek(importer, count - 1 - index) = elements_or_null(importer, argument);
    }
    if (!travels_as_in_c(importer, signature->result))
        refuse(importer, signature->result);

    NativeImport import;
    bool keeps_error =
        target.callee && method_native_import(target.callee, &import) && import.flags & IMPORT_SETS_LAST_ERROR;
    const char *marshal = "System.Runtime.InteropServices.Marshal";
    if (keeps_error) {
        push_operand(importer, ir_int32(0));
        call_method(importer, core_method(marshal, "SetLastSystemError", 1));
    }
    target.is_foreign = true;
    make_call(importer, signature, target);
    if (keeps_error) {
        call_method(importer, core_method(marshal, "GetLastSystemError", 0));
        call_method(importer, core_method(marshal, "SetLastPInvokeError", 1));
    }
    for (uint32_t index = 0; index < count; index++) {
        if (pins[index].type) {
            zero_place(importer, pins[index]);
            importer->builder.block->last->flags |= IR_VOLATILE;
        }
    }
}
