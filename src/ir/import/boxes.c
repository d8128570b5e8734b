/* box, unbox and unbox.any (ECMA-335 III.4.1, III.4.32, III.4.33).
 *
 * `box` only marks its value. The object is made when something needs one, so a box that is merely tested, cast,
 * unboxed or called on costs nothing in either tier, as in optimised CoreCLR. */
#include "ir/import/importer.h"
#include "types/cast.h"

IrOperand new_object(Importer *importer, Type *type)
{
    ir_host.prepare_type(type);
    IrVariable *object = ir_new_variable(importer->function, STORAGE_REFERENCE);
    ir_emit(&importer->builder, IR_NEW_OBJECT, object, ir_none, ir_none)->type = type;
    return ir_variable(object);
}

Value box(Importer *importer, Value value, Type *type)
{
    if (!type->is_value_type)
        return value;
    value = coerce(importer, value, loaded_type(importer, type));
    return (Value){.operand = value.operand,
                   .storage = STORAGE_REFERENCE,
                   .is_deferred_box = true,
                   .type = type,
                   .is_owned = value.is_owned,
                   .box_offset = importer->builder.origin.offset};
}

Value boxed_contents(Value deferred_box)
{
    Value contents = typed_value(deferred_box.type, deferred_box.operand);
    contents.is_owned = deferred_box.is_owned;
    return contents;
}

static Place contents_place(Importer *importer, IrOperand object, Type *type)
{
    return (Place){type, ir_displace(&importer->builder, object, sizeof(Object)), ALIAS_DATA, false};
}

static Place nullable_flag(IrOperand nullable)
{
    return (Place){core.boolean, nullable, ALIAS_DATA, true};
}

static Place nullable_value(Importer *importer, IrOperand nullable, const Type *type)
{
    IrOperand address = ir_displace(&importer->builder, nullable, type->nullable_value_offset);
    return (Place){type_nullable_underlying(type), address, ALIAS_DATA, true};
}

IrOperand box_is_present(Importer *importer, Value deferred_box)
{
    if (!type_nullable_underlying(deferred_box.type))
        return ir_int32(1);
    return load_place(importer, nullable_flag(deferred_box.operand)).operand;
}

static Value allocate_box(Importer *importer, Value contents, Type *type)
{
    require(importer, !type_is_byref_like(type));
    IrOperand object = new_object(importer, type);
    store_place(importer, contents_place(importer, object, type), contents);
    return object_value(type, object);
}

static Value allocate_nullable_box(Importer *importer, Value deferred_box)
{
    IrBuilder *builder = &importer->builder;
    Place value = nullable_value(importer, deferred_box.operand, deferred_box.type);
    IrVariable *object = ir_new_variable(importer->function, STORAGE_REFERENCE);
    IrBlock *done = ir_new_block(builder);
    ir_move(builder, object, ir_null());
    leave_if(importer, IR_EQUAL, box_is_present(importer, deferred_box), ir_int32(0), done);
    ir_move(builder, object, allocate_box(importer, load_place(importer, value), value.type).operand);
    join(importer, done);
    Value result = object_value(value.type, ir_variable(object));
    result.is_non_null = false;
    return result;
}

Value make_deferred_box(Importer *importer, Value value)
{
    IrOrigin *origin = &importer->builder.origin;
    uint32_t offset = origin->offset;
    origin->offset = value.box_offset;
    value = type_nullable_underlying(value.type) ? allocate_nullable_box(importer, value)
                                                 : allocate_box(importer, boxed_contents(value), value.type);
    origin->offset = offset;
    return value;
}

void import_box(Importer *importer)
{
    push(importer, box(importer, pop(importer), token_type(importer)));
}

/* The address of the value inside. */
IrOperand unbox(Importer *importer, Value object, Type *type)
{
    IrBuilder *builder = &importer->builder;
    checked_object(importer, object);
    if (!object.is_exact || !type_can_unbox(object.type, type)) {
        IrBlock *done = ir_new_block(builder);
        IrOperand actual = load_type_of(importer, object.operand);
        leave_if(importer, IR_EQUAL, actual, ir_symbol(type), done);
        builder->block->is_cold = true;
        IR_CALL_HELPER(builder, HELPER_CHECK_UNBOX, STORAGE_VOID, actual, ir_symbol(type));
        join(importer, done);
    }
    return contents_place(importer, object.operand, type).address;
}

static void fill_nullable(Importer *importer, Value nullable, Value contents)
{
    store_place(importer, nullable_value(importer, nullable.operand, nullable.type), contents);
    store_place(importer, nullable_flag(nullable.operand), scalar_value(ir_int32(1)));
}

static Value unbox_nullable(Importer *importer, Value object, Type *type)
{
    IrBuilder *builder = &importer->builder;
    Value nullable = new_struct(importer, type);
    Type *underlying = type_nullable_underlying(type);
    zero_place(importer, (Place){type, nullable.operand, ALIAS_DATA, true});
    IrBlock *done = ir_new_block(builder), *matches = ir_new_block(builder);
    leave_if(importer, IR_EQUAL, object.operand, ir_null(), done);
    /* Unlike plain unboxing, this takes no enum for its underlying type. */
    IrOperand actual = load_type_of(importer, object.operand);
    leave_if(importer, IR_EQUAL, actual, ir_symbol(underlying), matches);
    IR_CALL_HELPER(builder, HELPER_THROW_INVALID_CAST, STORAGE_VOID, actual, ir_symbol(type));
    ir_enter_block(builder, matches);
    fill_nullable(importer, nullable, load_place(importer, contents_place(importer, object.operand, underlying)));
    join(importer, done);
    return nullable;
}

/* unbox.any of a box that has not been made, to its own type or between that and its nullable. */
static bool unbox_unmade(Importer *importer, Type *type)
{
    Value *top = peek(importer, 0), contents = boxed_contents(*top);
    if (top->type == type || type_can_unbox(top->type, type)) {
        contents.type = type;
    } else if (type_nullable_underlying(top->type) == type) {
        check(importer, IR_EQUAL, box_is_present(importer, *top), ir_int32(0), HELPER_THROW_NULL_REFERENCE);
        contents = load_place(importer, nullable_value(importer, top->operand, top->type));
    } else if (type_nullable_underlying(type) == top->type) {
        Value nullable = new_struct(importer, type);
        fill_nullable(importer, nullable, contents);
        contents = nullable;
    } else {
        return false;
    }
    *top = contents;
    return true;
}

void import_unbox(Importer *importer)
{
    Type *type = token_type(importer);
    bool wants_value = importer->frame->instruction.op == CIL_UNBOX_VALUE;
    Value *top = peek(importer, 0);
    require(importer, top->storage == STORAGE_REFERENCE && (wants_value || type->is_value_type));
    if (wants_value && top->is_deferred_box && type->is_value_type && unbox_unmade(importer, type))
        return;
    if (!type->is_value_type) {
        emit_cast(importer, type, true);
    } else if (type_nullable_underlying(type)) {
        Value nullable = unbox_nullable(importer, pop(importer), type);
        if (wants_value)
            push(importer, nullable);
        else
            push_address(importer, nullable.operand);
    } else {
        IrOperand address = unbox(importer, pop(importer), type);
        if (wants_value)
            push(importer, load_place(importer, (Place){type, address, ALIAS_DATA, false}));
        else
            push_address(importer, address);
    }
}
