/* The managed calling convention, in terms of the scalar calls that back ends know (I3).
 *
 * `this` comes first. A struct of up to 16 bytes travels as one or two scalar pieces. A larger one is passed as the
 * address of a copy that the callee may change, and returned through an address that is the last argument. */
#include "ir/import/importer.h"
#include "types/assembly.h"

#include <string.h>

enum { LARGEST_IN_PIECES = 16, WORD_SIZE = 8 };

/* Fields make better pieces than words do: they keep their storage, and need no packing. */
static bool add_fields(Importer *importer, Type *type, uint32_t offset, Pieces *pieces)
{
    if (type->storage != STORAGE_STRUCT) {
        if (pieces->count == COUNT_OF(pieces->offsets))
            return false;
        pieces->storages[pieces->count] = type->storage;
        pieces->offsets[pieces->count++] = offset;
        return true;
    }
    if (loaded_type(importer, type)->has_opaque_bytes)
        return false;
    FieldList fields = type_fields(type);
    for (Field *field = fields.items; field < fields.items + fields.count; field++)
        if (field->home == FIELD_INSTANCE &&
            !add_fields(importer, sized_type(importer, field_type(field, importer->error)), offset + field->offset,
                        pieces))
            return false;
    return true;
}

static bool lists(OffsetList list, uint32_t offset)
{
    return list.count && (list.offsets[0] == offset || list.offsets[list.count - 1] == offset);
}

static Storage word_storage(const Type *type, uint32_t offset)
{
    if (lists(type->references, offset))
        return STORAGE_REFERENCE;
    if (lists(type->byrefs, offset))
        return STORAGE_BYREF;
    switch (type->size - offset) {
    case 1: return STORAGE_U8;
    case 2: return STORAGE_U16;
    case 4: return STORAGE_I32;
    default: return type->size - offset >= WORD_SIZE ? STORAGE_I64 : STORAGE_VOID;
    }
}

Pieces pieces_of(Importer *importer, Type *type)
{
    Pieces pieces = {0};
    if (type->storage == STORAGE_STRUCT && loaded_type(importer, type)->size > LARGEST_IN_PIECES)
        return pieces;
    if (add_fields(importer, type, 0, &pieces) && pieces.count)
        return pieces;
    for (pieces.count = 0; pieces.count * WORD_SIZE < type->size; pieces.count++) {
        pieces.offsets[pieces.count] = pieces.count * WORD_SIZE;
        pieces.storages[pieces.count] = word_storage(type, pieces.offsets[pieces.count]);
        if (pieces.storages[pieces.count] == STORAGE_VOID)
            return (Pieces){0};
    }
    return pieces;
}

uint32_t load_pieces(Importer *importer, Value value, IrOperand *operands)
{
    IrBuilder *builder = &importer->builder;
    Pieces pieces = pieces_of(importer, value.type);
    for (uint32_t index = 0; index < pieces.count; index++)
        operands[index] = ir_load(builder, pieces.storages[index],
                                  ir_displace(builder, value.operand, pieces.offsets[index]), ALIAS_DATA);
    return pieces.count;
}

/* Converts the arguments where they lie, first to last. Without an owner, `this` is left as it is. */
void prepare_arguments(Importer *importer, const Signature *signature, Type *owner_or_null)
{
    uint32_t count = signature->parameters.count;
    if (signature->convention == CONVENTION_VARARG)
        import_argument_list(importer);
    if (signature->has_this) {
        Value receiver = make_box(importer, *peek(importer, count));
        require(importer, storage_is_word(receiver.storage));
        if (owner_or_null && owner_or_null->is_value_type)
            receiver.storage =
                (receiver.operand = convert_implicitly(importer, receiver.operand, STORAGE_BYREF)).storage;
        *peek(importer, count) = receiver;
    }
    for (uint32_t index = 0; index < count; index++) {
        Value argument = coerce(importer, *peek(importer, count - 1 - index), signature->parameters.items[index]);
        *peek(importer, count - 1 - index) = argument;
    }
}

/* As on CoreCLR, a call takes no number for an object and no object for a number, though a store does. */
void check_arguments(Importer *importer, Method *method)
{
    const Method *caller = importer->frame->method;
    if (caller->owner->assembly->is_framework && !caller->written)
        return;
    TypeList parameters = signature_of(importer, method)->parameters;
    for (uint32_t index = 0; index < parameters.count; index++) {
        Storage wanted = storage_widened(parameters.items[index]->storage);
        Storage given = peek(importer, parameters.count - 1 - index)->storage;
        require(importer, wanted == STORAGE_BYREF || (wanted == STORAGE_REFERENCE) == (given == STORAGE_REFERENCE));
        require(importer, wanted != STORAGE_I32 || given != STORAGE_BYREF);
    }
}

static bool is_qcall_handle(const Type *type)
{
    return type->assembly == core.assembly && !strncmp(type->name, "QCall", strlen("QCall"));
}

static uint32_t flatten(Importer *importer, Value value, const CallTarget *target, IrOperand *operands)
{
    if (value.storage != STORAGE_STRUCT) {
        operands[0] = value.operand;
        return 1;
    }
    uint32_t count = load_pieces(importer, value, operands);
    if (count == 0) {
        operands[0] = address_of_copy(importer, value, value.type);
        return 1;
    }
    if (target->is_foreign && is_qcall_handle(value.type)) {
        operands[0] = operands[1];
        return 1;
    }
    return count;
}

IrInstruction *emit_foreign_call(Importer *importer, CallTarget target, Storage result, const IrOperand *operands,
                                 uint32_t count)
{
    IrBuilder *builder = &importer->builder;
    ForeignCall foreign = {0};
    if (!target.callee) {
        ir_store(builder, STORAGE_I64, ir_host.native_target, target.code, ALIAS_RUNTIME);
        foreign.code = ir_host.bind_native_target(operands, count);
    } else if (!ir_host.bind_foreign(target.callee, operands, count, &foreign, importer->error)) {
        return NULL;
    }
    IrInstruction *call = ir_call(builder, ir_symbol(foreign.code), result, operands, count);
    call->call->is_leaf = foreign.is_leaf;
    return call;
}

static void push_scalar_result(Importer *importer, Type *type, IrVariable *variable, bool is_foreign)
{
    IrOperand result = ir_variable(variable);
    /* C leaves the upper bits of a narrow result undefined. */
    if (is_foreign && type->storage != result.storage)
        result = ir_extend(&importer->builder, result.storage, result, type->storage, 0);
    push(importer, typed_value(type, result));
}

static void store_pieces(Importer *importer, IrInstruction *call, Pieces pieces, Value result)
{
    IrBuilder *builder = &importer->builder;
    if (pieces.count == 2)
        call->call->second_result = ir_new_variable(importer->function, storage_widened(pieces.storages[1]));
    for (uint32_t index = 0; index < pieces.count; index++) {
        IrOperand piece = ir_variable(index ? call->call->second_result : call->result);
        ir_store(builder, pieces.storages[index], ir_displace(builder, result.operand, pieces.offsets[index]), piece,
                 ALIAS_DATA);
    }
}

static void end_after_call(Importer *importer, IrInstruction *call)
{
    call->call->never_returns = true;
    importer->builder.block->is_cold = true;
    ir_emit(&importer->builder, IR_UNREACHABLE, NULL, ir_none, ir_none);
    flow_after_throw(importer);
}

/* Replaces the prepared arguments with the result. */
void make_call(Importer *importer, const Signature *signature, CallTarget target)
{
    if (try_tail_call(importer, signature, target))
        return;
    uint32_t argument_count = signature->parameters.count + signature->has_this, count = 0;
    IrOperand *operands = ARENA_ARRAY(importer->arena, IrOperand, 2 * argument_count + 1);
    for (uint32_t depth = argument_count; depth-- > 0;)
        count += flatten(importer, *peek(importer, depth), &target, operands + count);
    drop(importer, argument_count);

    Type *type = signature->result;
    Pieces pieces = type->storage == STORAGE_VOID ? (Pieces){0} : pieces_of(importer, type);
    Value result = type->storage == STORAGE_STRUCT ? new_struct(importer, type) : (Value){0};
    if (type->storage == STORAGE_STRUCT && pieces.count == 0)
        operands[count++] = result.operand;
    Storage first = storage_widened(pieces.storages[0]);
    IrInstruction *call = target.is_foreign ? emit_foreign_call(importer, target, first, operands, count)
                                            : ir_call(&importer->builder, target.code, first, operands, count);
    if (!call) {
        emit_failure(importer, importer->error);
        push_unreached(importer, type);
        return;
    }
    call->call->callee = target.callee;
    call->call->through_cell = target.through_cell;
    if (target.never_returns)
        end_after_call(importer, call);
    if (type->storage == STORAGE_STRUCT) {
        store_pieces(importer, call, pieces, result);
        push(importer, result);
    } else if (type->storage != STORAGE_VOID) {
        push_scalar_result(importer, type, call->result, target.is_foreign);
    }
}
