/* Vectors, and the accessors of arrays with bounds (ECMA-335 II.14.2). */
#include "ir/import/intrinsics/intrinsics.h"
#include "types/cast.h"

#include <string.h>

IrOperand new_vector(Importer *importer, Type *type, IrOperand length)
{
    ir_host.prepare_type(type);
    IrVariable *vector = ir_new_variable(importer->function, STORAGE_REFERENCE);
    ir_emit(&importer->builder, IR_NEW_VECTOR, vector, ir_plain(&importer->builder, length), ir_none)->type = type;
    return ir_variable(vector);
}

void import_new_vector(Importer *importer)
{
    Type *type = loaded_type(importer, type_vector_of(token_type(importer)));
    push(importer, object_value(type, new_vector(importer, type, pop_word(importer))));
}

static IrOperand load_header_word(Importer *importer, IrOperand array, size_t offset)
{
    IrBuilder *builder = &importer->builder;
    return ir_load(builder, STORAGE_I32, ir_displace(builder, array, (int64_t)offset), ALIAS_HEADER);
}

static IrOperand widen(Importer *importer, IrOperand count)
{
    return ir_extend(&importer->builder, STORAGE_I64, count, STORAGE_I32, IR_UNSIGNED);
}

IrOperand load_length(Importer *importer, IrOperand array)
{
    return widen(importer, load_header_word(importer, array, offsetof(Array, length)));
}

void import_length(Importer *importer)
{
    IrOperand array = checked_object(importer, pop(importer));
    CilInstruction next;
    if (peek_instruction(importer, &next) && next.op == CIL_CONVERT && next.detail == CIL_I4)
        push_operand(importer, load_header_word(importer, array, offsetof(Array, length)));
    else
        push_operand(importer, load_length(importer, array));
}

static Place place_at(Importer *importer, IrOperand array, size_t data_offset, IrOperand index, Type *element)
{
    IrBuilder *builder = &importer->builder;
    IrOperand address = ir_index(builder, ir_displace(builder, array, (int64_t)data_offset), index, element->size);
    uint32_t alias =
        element->storage == STORAGE_REFERENCE ? ALIAS_REFERENCE_ELEMENT : ALIAS_FIRST_ELEMENT + element->size;
    return (Place){element, address, element->storage == STORAGE_STRUCT ? ALIAS_DATA : alias, false};
}

static Place pop_element_at(Importer *importer, size_t data_offset, Type *element, Value *vector)
{
    IrOperand index = pop_scalar(importer);
    require(importer, !storage_is_float(index.storage));
    *vector = pop(importer);
    IrOperand array = checked_object(importer, *vector);
    bool is_narrow = index.storage == STORAGE_I32;
    IrOperand length =
        is_narrow ? load_header_word(importer, array, offsetof(Array, length)) : load_length(importer, array);
    check(importer, IR_ABOVE_OR_EQUAL, index, length, HELPER_THROW_OUT_OF_RANGE);
    return place_at(importer, array, data_offset, is_narrow ? widen(importer, index) : index, element);
}

static Place pop_vector_element(Importer *importer, Type *element, Value *vector)
{
    return pop_element_at(importer, sizeof(Array), element, vector);
}

bool expand_string_indexer(Importer *importer, Method *method)
{
    Value string;
    take_arguments(importer, method);
    push(importer,
         load_place(importer, pop_element_at(importer, offsetof(String, characters), core.character, &string)));
    return true;
}

static Place pop_bounded_element(Importer *importer, Type *type, Value *array)
{
    IrBuilder *builder = &importer->builder;
    uint32_t rank = type->rank;
    *array = *peek(importer, rank);
    IrOperand object = checked_object(importer, *array), flat = ir_none;
    for (uint32_t dimension = 0; dimension < rank; dimension++) {
        size_t bound = offsetof(Array, bounds) + dimension * sizeof(int32_t);
        IrOperand length = load_header_word(importer, object, bound);
        IrOperand lower = load_header_word(importer, object, bound + rank * sizeof(int32_t));
        IrOperand index = ir_binary(builder, IR_SUBTRACT, peek(importer, rank - 1 - dimension)->operand, lower);
        check(importer, IR_ABOVE_OR_EQUAL, index, length, HELPER_THROW_OUT_OF_RANGE);
        index = widen(importer, index);
        flat = dimension
                   ? ir_binary(builder, IR_ADD, ir_binary(builder, IR_MULTIPLY, flat, widen(importer, length)), index)
                   : index;
    }
    drop(importer, rank + 1);
    return place_at(importer, object, type->base_size - sizeof(ObjectHeader), flat,
                    loaded_type(importer, type->element));
}

static IrOperand load_element_type(Importer *importer, IrOperand array)
{
    IrBuilder *builder = &importer->builder;
    IrOperand field = ir_displace(builder, load_type_of(importer, array), offsetof(Type, element_handle));
    return ir_load(builder, STORAGE_I64, field, ALIAS_RUNTIME);
}

/* The element type that an array of references certainly has, or NULL. */
static Type *exact_element_type(Value array)
{
    if (!array.type || !type_is_array(array.type))
        return NULL;
    Type *element = array.type->element;
    return array.is_exact || exact_type_of(typed_value(element, ir_none)) ? element : NULL;
}

/* Most arrays are of just the type that they are declared with, to which a cast needs no call. */
static void leave_if_fits_declared(Importer *importer, Value array, IrOperand element, IrOperand type, IrBlock *done)
{
    Type *declared = array.type && type_is_array(array.type) ? array.type->element : NULL;
    if (!is_optimizing(importer) || importer->builder.block->is_cold || !declared || declared == core.object ||
        declared->storage != STORAGE_REFERENCE)
        return;
    IrBlock *other = ir_new_cold_block(&importer->builder);
    leave_if(importer, IR_NOT_EQUAL, element, ir_symbol(declared), other);
    branch_on_cast(importer, type, loaded_type(importer, declared), done, other);
    ir_enter_block(&importer->builder, other);
}

static void check_covariant_store(Importer *importer, Value array, Value value)
{
    Type *known = exact_element_type(array);
    if (ir_is_integer(value.operand, 0) || known == core.object ||
        (known && value.type && type_can_cast(value.type, known)))
        return;
    IrBuilder *builder = &importer->builder;
    IrBlock *done = ir_new_block(builder);
    IrOperand element = load_element_type(importer, array.operand);
    leave_if(importer, IR_EQUAL, element, ir_symbol(core.object), done);
    if (!value.is_non_null)
        leave_if(importer, IR_EQUAL, value.operand, ir_null(), done);
    IrOperand type = load_type_of(importer, value.operand);
    leave_if(importer, IR_EQUAL, type, element, done);
    leave_if_fits_declared(importer, array, element, type, done);
    IrOperand fits = IR_CALL_HELPER(builder, HELPER_IS_INSTANCE, STORAGE_I32, type, element);
    if (array.type && type_is_array(array.type) && may_cast_dynamically(importer, array.type->element)) {
        leave_if(importer, IR_NOT_EQUAL, fits, ir_int32(0), done);
        leave_if_cast_dynamically(importer, value.operand, element, false, done);
    }
    check(importer, IR_EQUAL, fits, ir_int32(0), HELPER_THROW_TYPE_MISMATCH);
    join(importer, done);
}

static void store_element(Importer *importer, Value array, Place place, Value value)
{
    if (place.type->storage == STORAGE_REFERENCE) {
        require(importer, value.storage == STORAGE_REFERENCE);
        check_covariant_store(importer, array, value);
    }
    store_place(importer, place, value);
}

/* A byref could store anything of its type, so the array must have just that element type. */
static void push_element_address(Importer *importer, Value array, Place place)
{
    if (place.type->storage == STORAGE_REFERENCE && !importer->frame->prefixes.is_readonly &&
        exact_element_type(array) != place.type)
        check(importer, IR_NOT_EQUAL, load_element_type(importer, array.operand), ir_symbol(place.type),
              HELPER_THROW_TYPE_MISMATCH);
    push_address(importer, place.address);
    peek(importer, 0)->element_alias = (uint8_t)place.alias;
}

void import_load_element(Importer *importer)
{
    Value vector;
    Value element = load_place(importer, pop_vector_element(importer, accessed_type(importer), &vector));
    if (element.type == core.object && vector.type && vector.type->kind == ELEMENT_VECTOR &&
        !vector.type->element->is_value_type)
        element.type = vector.type->element;
    push(importer, element);
}

void import_store_element(Importer *importer)
{
    Value value = pop(importer), vector;
    Place place = pop_vector_element(importer, accessed_type(importer), &vector);
    store_element(importer, vector, place, value);
}

void import_element_address(Importer *importer)
{
    Value vector;
    Place place = pop_vector_element(importer, token_type(importer), &vector);
    push_element_address(importer, vector, place);
}

bool expand_array_accessor(Importer *importer, Method *method)
{
    Type *type = method->owner;
    prepare_arguments(importer, signature_of(importer, method), type);
    Value value = method->kind == METHOD_ARRAY_SET ? pop(importer) : (Value){0}, array;
    Place place = type->kind == ELEMENT_VECTOR
                      ? pop_vector_element(importer, loaded_type(importer, type->element), &array)
                      : pop_bounded_element(importer, type, &array);
    if (method->kind == METHOD_ARRAY_SET)
        store_element(importer, array, place, value);
    else if (method->kind == METHOD_ARRAY_GET)
        push(importer, load_place(importer, place));
    else
        push_element_address(importer, array, place);
    return true;
}

/* GetLength, GetLowerBound and GetUpperBound, where the rank is known. One of rank 1 may turn out to be a vector. */
static bool expand_bound(Importer *importer, Method *method)
{
    IrOperand dimension = peek(importer, 0)->operand;
    const Value *array = peek(importer, 1);
    uint32_t rank = array->type && array->type->kind == ELEMENT_ARRAY ? array->type->rank : 0;
    if (rank < 2 || dimension.kind != OPERAND_INTEGER || (uint64_t)dimension.integer >= rank)
        return false;
    drop(importer, 1);
    IrOperand object = checked_object(importer, pop(importer));
    size_t offset = offsetof(Array, bounds) + dimension.integer * sizeof(int32_t);
    bool is_length = !strcmp(method->name, "GetLength");
    IrOperand bound = load_header_word(importer, object, is_length ? offset : offset + rank * sizeof(int32_t));
    if (!strcmp(method->name, "GetUpperBound")) {
        bound = ir_binary(&importer->builder, IR_ADD, bound, load_header_word(importer, object, offset));
        bound = ir_binary(&importer->builder, IR_SUBTRACT, bound, ir_int32(1));
    }
    push_operand(importer, bound);
    return true;
}

const Intrinsic array_intrinsics[] = {
    {"GetLength", expand_bound}, {"GetLowerBound", expand_bound}, {"GetUpperBound", expand_bound}, {0}};
