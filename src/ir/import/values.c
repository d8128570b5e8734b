/* The evaluation stack, and the conversions that CIL makes without being asked (ECMA-335 III.1.6). */
#include "ir/import/importer.h"

#include <string.h>

Value object_value(Type *exact_type, IrOperand non_null)
{
    non_null.storage = STORAGE_REFERENCE;
    Value value = scalar_value(non_null);
    value.type = exact_type;
    value.is_exact = value.is_non_null = true;
    return value;
}

void push_operand(Importer *importer, IrOperand operand)
{
    push(importer, scalar_value(operand));
}

void push_address(Importer *importer, IrOperand non_null)
{
    Value value = scalar_value(non_null);
    value.is_non_null = true;
    value.is_owned = false;
    push(importer, value);
}

void push_unreached(Importer *importer, Type *type)
{
    if (type->storage == STORAGE_STRUCT)
        push(importer, new_struct(importer, type));
    else if (type->storage != STORAGE_VOID)
        push_operand(importer, ir_variable(ir_new_variable(importer->function, storage_widened(type->storage))));
}

void insert(Importer *importer, uint32_t depth, Value value)
{
    push(importer, value);
    Value *place = peek(importer, depth);
    memmove(place + 1, place, depth * sizeof(Value));
    *place = value;
}

IrOperand pop_scalar(Importer *importer)
{
    Value value = pop(importer);
    require(importer, value.storage != STORAGE_STRUCT);
    return value.operand;
}

IrOperand pop_word(Importer *importer)
{
    return convert_implicitly(importer, pop_scalar(importer), STORAGE_I64);
}

/* Whether the collector follows a pointer depends on the variable that holds it, so that must change too. */
static IrOperand change_word(Importer *importer, IrOperand operand, Storage storage)
{
    if (operand.kind == OPERAND_VARIABLE && storage_is_traced(operand.storage) != storage_is_traced(storage)) {
        IrVariable *variable = ir_new_variable(importer->function, storage);
        ir_move(&importer->builder, variable, operand);
        return ir_variable(variable);
    }
    operand.storage = storage;
    return operand;
}

IrOperand convert_implicitly(Importer *importer, IrOperand operand, Storage storage)
{
    IrBuilder *builder = &importer->builder;
    if (operand.storage == storage)
        return operand;
    require(importer, storage != STORAGE_VOID && storage_is_float(operand.storage) == storage_is_float(storage));
    if (storage_is_float(storage))
        return ir_unary(builder, IR_FLOAT_TO_FLOAT, storage, operand, 0);
    if (storage == STORAGE_I32)
        return ir_extend(builder, STORAGE_I32, operand, STORAGE_I32, 0);
    if (operand.storage == STORAGE_I32)
        operand = ir_extend(builder, STORAGE_I64, operand, STORAGE_I32, 0);
    return change_word(importer, operand, storage);
}

static bool fits(Storage value, Storage narrow)
{
    return value == narrow || (value == STORAGE_U8 && narrow != STORAGE_I8);
}

Value coerce(Importer *importer, Value value, Type *type)
{
    value = make_box(importer, value);
    Storage storage = type->storage, widened = storage_widened(storage);
    require(importer, (value.storage == STORAGE_STRUCT) == (storage == STORAGE_STRUCT));
    if (storage == STORAGE_STRUCT) {
        require(importer, loaded_type(importer, type)->size <= value.type->size);
        value.type = type;
        return value;
    }
    if (storage != widened && !fits(value.storage, storage)) {
        require(importer, !storage_is_float(value.storage));
        return typed_value(type, ir_extend(&importer->builder, widened, value.operand, storage, 0));
    }
    value.operand = convert_implicitly(importer, value.operand, widened);
    value.storage = storage;
    if (storage == STORAGE_REFERENCE && (!value.type || (!value.is_exact && type->attributes & TYPE_ATTRIBUTE_SEALED)))
        value.type = type;
    return value;
}

/* Baseline frames zero and scan every struct, so one statement's temporaries serve the next. A filter runs while
 * those of the statement that threw are still in use. */
static IrVariable *struct_temporary(Importer *importer, Type *type)
{
    if (is_optimizing(importer) || importer->builder.block->in_filter)
        return ir_new_memory(importer->function, type);
    VECTOR_EACH (pooled, &importer->temporaries) {
        if (pooled->variable->type == type && pooled->statement != importer->statement) {
            pooled->statement = importer->statement;
            return pooled->variable;
        }
    }
    IrVariable *variable = ir_new_memory(importer->function, type);
    VECTOR_PUSH_IN(importer->arena, &importer->temporaries, (PooledTemporary){variable, importer->statement});
    return variable;
}

/* For a stack that was saved at a branch, and may hold any of them. */
void reserve_temporaries(Importer *importer)
{
    VECTOR_EACH (pooled, &importer->temporaries)
        pooled->statement = importer->statement;
}

Value new_struct(Importer *importer, Type *type)
{
    return typed_value(type, ir_address_of(struct_temporary(importer, sized_type(importer, type))));
}

Value copy_aside(Importer *importer, Value value)
{
    bool is_struct = (value.is_deferred_box ? value.type->storage : value.storage) == STORAGE_STRUCT;
    if (is_struct) {
        value.operand = load_place(importer, (Place){value.type, value.operand, ALIAS_DATA, true}).operand;
    } else {
        IrVariable *copy = ir_new_variable(importer->function, value.operand.storage);
        ir_move(&importer->builder, copy, value.operand);
        value.operand = ir_variable(copy);
    }
    value.is_owned = true;
    return value;
}

/* The address of memory that holds the value, and that the taker may change. */
IrOperand address_of_copy(Importer *importer, Value value, Type *type)
{
    if (value.storage == STORAGE_STRUCT)
        return value.is_owned ? value.operand : copy_aside(importer, value).operand;
    IrOperand address = new_struct(importer, type).operand;
    store_place(importer, (Place){type, address, ALIAS_DATA, true}, value);
    return address;
}
